"""Runs side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.analyses.common.paired_test import PairedTest, paired_test
from nbtrain.analyses.common.wording import chance_text, rows_of, sentences
from nbtrain.analyses.epochs.measures import label_of
from nbtrain.analyses.result import Result
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Bars, Chart, Line, number, percent
from nbtrain.data.splitting import PARTS
from nbtrain.options import settings_of
from nbtrain.recipe import Recipe
from nbtrain.threads import one_thread
from nbtrain.training.code import literal
from nbtrain.training.snapshot import Snapshot

_LEVEL = 0.05
_LONGEST_SETTING = 40  # letters


def compare(*snapshots: Snapshot, names: Sequence[str] = ()) -> Result:
    """Set runs side by side, and test each against the first on the held-out rows that they share.

    Classes get McNemar's exact test, and numbers a paired t-test of squared errors, taken over whole groups or
    blocks of time where rows are not independent. Holm's correction allows for the number of tests.

    Parameters
    ----------
    *snapshots : Snapshot
        Two or more runs.
    names : sequence of str, optional
        What to call them; "run 1", "run 2" and so on by default.

    Returns
    -------
    Result
        Its table has a row for each run: its scores, such as ``test_rmse``, the ``difference`` of its error from
        the first run's, that difference's ``p_value``, and the settings that differ. Its values are ``same_rows``
        and, for the strongest rival of the first run, ``difference``, ``p_value``, ``significant`` and ``better``
        (a run's name, or None).
    """
    names = list(names) or [f"run {place + 1}" for place in range(len(snapshots))]
    with one_thread(), np.errstate(all="ignore"):
        tests = [paired_test(snapshots[0], other) for other in snapshots[1:]]
        scores = pd.DataFrame([_scores(each) for each in snapshots], pd.Index(names, name="run"))
    chances = _holm(np.array([test.p_value for test in tests]))
    differences = np.array([test.errors[1] - test.errors[0] for test in tests])
    table = scores.assign(difference=[math.nan, *differences], p_value=[math.nan, *chances], **_differing(snapshots))
    ranked = np.argsort(differences, kind="stable").tolist()
    rival, significant = ranked[0], bool(chances[ranked[0]] < _LEVEL)
    values = {
        "same_rows": all(test.same_rows for test in tests),
        "difference": float(differences[rival]),
        "p_value": float(chances[rival]),
        "significant": significant,
        "better": (names[rival + 1] if differences[rival] < 0 else names[0]) if significant else None,
    }
    verdicts = [_verdict(tests[each], chances[each], names[0], names[each + 1]) for each in ranked[:3]]
    caveats = [f"{name}: {each.data.caveat}" for name, each in zip(names, snapshots, strict=True) if each.data.caveat]
    reading = sentences(*verdicts, "The table has the other runs." * (len(tests) > 3), *caveats)
    return Result(table, values, reading, [_curves(snapshots, names), _bars(snapshots, names)], show_table=True)


def _scores(snapshot: Snapshot) -> dict[str, float]:
    shown = snapshot.scores.filter([snapshot.problem.headline, "simulation_rmse"])
    return {f"{part}_{name}": score for name, scores in shown.items() for part, score in scores.items()}


def _holm(chances: Floats) -> Floats:
    """Adjust p-values so that the chance of any false finding among them is the level asked for."""
    order = np.argsort(chances)[: np.count_nonzero(~np.isnan(chances))]
    adjusted = chances.copy()
    adjusted[order] = np.minimum(np.maximum.accumulate(chances[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _differing(snapshots: Sequence[Snapshot]) -> dict[str, list[str]]:
    """Write, for each run, every setting in which the runs are not all alike."""
    settings = [_settings(each) for each in snapshots]
    columns = {name: [each[name] for each in settings] for name in settings[0]}
    return {
        name: [_written(value) for value in values]
        for name, values in columns.items()
        if any(value != values[0] for value in values)
    }


def _settings(snapshot: Snapshot) -> dict[str, Any]:
    recipe = snapshot.recipe
    settings = {name: getattr(recipe, name) for name in settings_of(Recipe)}
    settings["inputs"] = tuple(column.name for column in snapshot.data.inputs)
    settings["split_seed"] = recipe.split_seed if recipe.shares else None
    settings["threshold"] = getattr(snapshot.problem.decoding, "threshold", None)
    return settings | {"epochs": snapshot.epoch, "members": len({member.seat for member in snapshot.chosen})}


def _written(value: Any) -> str:
    text = value if isinstance(value, str) else literal(value).removeprefix("nt.").strip("'")
    return f"{len(value):,} values" if isinstance(value, tuple) and len(text) > _LONGEST_SETTING else text


def _verdict(test: PairedTest, chance: float, first: str, second: str) -> str:
    if test.obstacle:
        return f"No test can tell {second} from {first}: {test.obstacle}. Their scores are only listed."
    write = percent if test.measure == "error rate" else number
    where = f"On the same {rows_of(test.part, test.rows)}"
    if not test.same_rows:
        where = f"The rows differ between {first} and {second}. On the {rows_of(test.part, test.rows)} they share"
    outcome = f"the difference could be chance ({chance_text(chance)})"
    if chance < _LEVEL:
        better = second if test.errors[1] < test.errors[0] else first
        outcome = f"{better} is better by more than chance ({chance_text(chance)})"
    elif math.isnan(chance):
        outcome = "neither is usable"
    scores = f"the {test.measure} is {write(test.errors[0])} for {first} and {write(test.errors[1])} for {second}"
    tuned = " Validation rows also steer training, so they flatter both." * (test.part == "validation")
    return f"{where}, {scores}: {outcome}.{tuned}"


def _curves(snapshots: Sequence[Snapshot], names: Sequence[str]) -> Chart:
    wanted = [
        f"{part}_{name}" for name in ("cross_entropy", "rmse", "quantization_error") for part in ("validation", "train")
    ]
    column = next((name for name in wanted if all(name in each.history for each in snapshots)), None)
    if column is None:
        return Chart("Learning curves", [], note="These runs record no score in common.")
    lines = [  # in other colours than the parts' bars beside them
        Line(each.history.index, each.history[column], color + len(PARTS), name)
        for color, (each, name) in enumerate(zip(snapshots, names, strict=True))
    ]
    part, _, measure = column.partition("_")
    lengths = [each.epoch + 1 for each in snapshots]
    x = Axis("epoch", integers=True, log=max(lengths) > 20 * min(lengths))
    return Chart("Learning curves", lines, x, Axis(f"{part} {label_of(measure)}", log=True))


def _bars(snapshots: Sequence[Snapshot], names: Sequence[str]) -> Chart:
    headline = snapshots[0].problem.headline
    scores = pd.DataFrame([each.scores.get(headline, pd.Series()).reindex(PARTS) for each in snapshots])
    write = percent if headline == "accuracy" else number
    bars = [
        Bars(np.arange(len(names)), each, str(part), str(part), horizontal=True, texts=[write(score) for score in each])
        for part, each in scores.dropna(axis=1, how="all").items()
    ]
    return Chart("Scores", bars, Axis(label_of(headline), percent=headline == "accuracy"), Axis(categories=names))
