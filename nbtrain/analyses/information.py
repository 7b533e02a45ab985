"""The full record of a run."""

import platform
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.rivals import rival_outputs
from nbtrain.analyses.common.selection import filled_parts
from nbtrain.analyses.common.wording import joined, sentences
from nbtrain.analyses.epochs.events import changes
from nbtrain.analyses.result import Result
from nbtrain.charts import number
from nbtrain.errors import counted
from nbtrain.options import settings_of
from nbtrain.predictor.decoding import Classes
from nbtrain.training import code
from nbtrain.training.snapshot import Snapshot

_LONGEST_SETTING = 60  # letters; a label for each row would fill the page
_MOST_NAMES = 500
_MOST_SIMULATED = 100_000  # rows

Lines = Iterator[tuple[str, str]]


@analysis("Information", "Network", 90)
def information(snapshot: Snapshot) -> Result:
    """List the full record: data, preparation, network, settings and their changes, state, scores and versions.

    Returns
    -------
    Result
        Its table is indexed by section and item, with the text in ``value``. Its values are ``problem``, ``rows``,
        ``inputs``, ``weights``, ``networks``, ``trainer``, ``epoch``, ``best_epoch``, ``seconds`` and ``seed``.
    """
    sections = {
        "Data": _data(snapshot),
        "Network": _network(snapshot),
        "Settings": _settings(snapshot),
        "State": _state(snapshot),
        "Scores": _scores(snapshot),
        "Record": iter([("seed", str(snapshot.asked.seed)), ("versions in use", _versions())]),
    }
    lines = {(section, item): text for section, items in sections.items() for item, text in items if text}
    table = pd.DataFrame({"value": list(lines.values())}, pd.MultiIndex.from_tuples(lines, names=["section", "item"]))
    weights = sum(member.network.size for member in snapshot.chosen)
    values = {
        "problem": snapshot.problem.name,
        "rows": len(snapshot.data.table),
        "inputs": len(snapshot.data.inputs),
        "weights": weights,
        "networks": len(snapshot.chosen),
        "trainer": snapshot.recipe.algorithm.name,
        "epoch": snapshot.epoch,
        "best_epoch": snapshot.best_epoch,
        "seconds": snapshot.seconds,
        "seed": snapshot.asked.seed,
    }
    size = f"It has {counted(weights, 'weight')} for {counted(len(snapshot.rows('train')), 'training row')}."
    return Result(table, values, sentences(f"{snapshot.title}.", size, snapshot.stop_reason), show_table=True)


def _data(snapshot: Snapshot) -> Lines:
    data, decoding = snapshot.data, snapshot.problem.decoding
    yield "problem", snapshot.problem.name
    yield "rows", joined([f"{len(snapshot.rows(part)):,} {part}" for part in filled_parts(snapshot)])
    yield "rows left out", f"{len(data.left_out):,}" * bool(data.left_out)
    yield "targets", joined(data.targets, _MOST_NAMES)
    yield "classes", joined(decoding.names, _MOST_NAMES) if isinstance(decoding, Classes) else ""
    kinds = [
        f"{each.name} ({len(each.categories)} categories)" if each.categories else each.name for each in data.inputs
    ]
    yield "inputs", joined(kinds, _MOST_NAMES)
    yield "review and preparation", sentences(*data.notes)


def _network(snapshot: Snapshot) -> Lines:
    designs = [f"{member.network} ({counted(member.network.size, 'weight')})" for member in snapshot.chosen]
    counts = {design: designs.count(design) for design in designs}
    yield "design", "; ".join(f"{count} × " * (count > 1) + design for design, count in counts.items())
    yield "output layer", getattr(snapshot.problem, "output_transfer", "")
    decoding = snapshot.problem.decoding
    if isinstance(decoding, Classes) and decoding.threshold is not None:
        yield "threshold", f'"{decoding.names[decoding.positive]}" from a probability of {decoding.threshold:g}'
    yield "chosen for you", sentences(*snapshot.choices)


def _settings(snapshot: Snapshot) -> Lines:
    recipe = snapshot.recipe
    groups = _written(snapshot, recipe)
    yield from ((group.lower(), ", ".join(items)) for group, items in groups.items())
    own = [item for items in _written(snapshot, recipe.algorithm).values() for item in items]
    yield "trainer", ", ".join([recipe.algorithm.title, *own])
    yield "changes", "; ".join(f"at epoch {epoch:,}, {text}" for epoch, text in changes(snapshot))


def _written(snapshot: Snapshot, settings: object) -> dict[str, list[str]]:
    """Return ``name=value`` for every setting that is set and applies, by its group."""
    groups: dict[str, list[str]] = {}
    kind: Any = type(settings)
    for name, setting in settings_of(kind).items():
        value = getattr(settings, name)
        unset = setting.default in (None, ()) and value == setting.default
        if not unset and name not in ("trainer", "target") and setting.option.needs in (None, *snapshot.capabilities):
            text = code.literal(value)
            text = f"({len(value):,} values)" if isinstance(value, tuple) and len(text) > _LONGEST_SETTING else text
            groups.setdefault(setting.option.group, []).append(f"{name}={text}")
    return groups


def _state(snapshot: Snapshot) -> Lines:
    yield "epochs", f"{snapshot.epoch:,}, of which the best was {snapshot.best_epoch:,}"
    yield "status", snapshot.stop_reason
    yield "time training", f"{number(snapshot.seconds)} seconds"
    yield "checkpoints", f"{len(snapshot.checkpoints):,}"
    latest = snapshot.history.iloc[-1].filter(list(snapshot.recipe.algorithm.reports)).dropna()
    yield "trainer", ", ".join(f"{str(name).replace('_', ' ')} {number(value)}" for name, value in latest.items())


def _scores(snapshot: Snapshot) -> Lines:
    long = "time" in snapshot.capabilities and len(snapshot.data.table) > _MOST_SIMULATED
    scores, headline = snapshot.score(snapshot.outputs) if long else snapshot.scores, snapshot.problem.headline
    lines = {str(name): column.to_dict() for name, column in scores.items()}
    for part in filled_parts(snapshot):
        rows = snapshot.rows(part)
        for rival, outputs in rival_outputs(snapshot, rows).items():
            lines.setdefault(f"{headline} of {rival}", {})[part] = snapshot.problem.score(outputs, rows)[headline]
    for name, line in lines.items():
        yield name, ", ".join(f"{part} {number(score, 4)}" for part, score in line.items())
    yield "simulation_rmse", "Slow to work out for so long a series: see run.scores." * long
    yield "caveat", snapshot.data.caveat


@cache
def _versions() -> str:
    packages = [f"{name} {version(name)}" for name in ("nbtrain", "numpy", "pandas", "scipy")]
    return ", ".join([*packages, f"Python {platform.python_version()}"])
