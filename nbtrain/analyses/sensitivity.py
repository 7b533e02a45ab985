"""The slope of the outputs by each input, and which inputs could go."""

from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.selection import rows_in, sampled, tuning_part
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.probing.derivatives import derivatives
from nbtrain.analyses.probing.probe import Probe
from nbtrain.analyses.probing.rankings import ranking
from nbtrain.analyses.probing.region import Region, region_of
from nbtrain.analyses.probing.subjects import outputs_shown, subject, unmoved
from nbtrain.analyses.result import Action, Result, Slider
from nbtrain.arrays import Floats
from nbtrain.charts import Chart, number, percent
from nbtrain.errors import NbtrainError, counted, listing
from nbtrain.networks.multilayer import Multilayer
from nbtrain.options import Option
from nbtrain.problems.fitting import Fitting
from nbtrain.problems.supervised import Supervised
from nbtrain.trainers.bayes import BayesState
from nbtrain.training.snapshot import Snapshot

_WORK = 6e6  # derivatives
_FEWEST_ROWS = 100
_WEAK = 0.15  # of the strongest input's effect
_MOST_LOST = 1e-4, 0.05  # of an output's variance; between these, twice its mean squared error


class _Slopes(NamedTuple):
    """Mean squares over rows, by scaled column."""

    responses: Floats  # outputs by columns, in the outputs' own units
    errors: Floats  # of each output's squared error
    joint_error: Floats  # of the squared error of all outputs, in scaled units
    variances: Floats  # of each output
    misses: Floats  # each output's own error
    rows: int


@analysis("Sensitivity", "Inputs", 3, "layers")
def sensitivity(
    snapshot: Snapshot,
    *,
    split: Split = "train",
    output: Output = None,
    drop: Annotated[int | None, Option("How many of the weakest inputs to offer to drop.", 0)] = None,
) -> Result:
    """Show how steeply the output, and the squared error, depend on each input.

    These are exact derivatives by each scaled input, as root mean squares over the rows. An input whose slope is
    far below the steepest can often be dropped: the button retrains without the weak ones, for comparison. Several
    targets are taken together in units of their standard deviations, and a category over the columns of its code.

    Parameters
    ----------
    split : {"train", "validation", "test", "all"}
        The rows to average over. The weak inputs are always chosen on the training rows, and for all outputs.
    output : str, optional
        One target or class, in place of all.
    drop : int, optional
        How many inputs to offer to drop. By default, those with under 15% of the strongest effect, as long as
        together they move the output by little more than its error.

    Returns
    -------
    Result
        The table has a row for each input, and the columns ``response``, ``error``, ``weak`` and, after Bayesian
        regularization with relevance, ``relevance``. The values are ``strongest``, ``weak``, ``keep`` and ``rows``.
    """
    region, (shown, control) = region_of(snapshot), outputs_shown(snapshot, output)
    table = pd.DataFrame(np.nan, pd.Index(region.names, name="input"), ["response", "error"]).assign(weak=False)
    sources, droppable = _sources(snapshot, region)
    values: dict[str, Any] = {"strongest": None, "weak": [], "keep": droppable, "rows": 0}
    count = len(rows_in(snapshot, split))
    slopes = _slopes(snapshot, region, split)
    units = _units(snapshot) if len(shown) > 1 else np.ones(len(slopes.responses))
    squares = (slopes.responses / units[:, None] ** 2)[shown].mean(axis=0)
    owners, measured = region.scaled.owners, ~region.scaled.flags
    for name, each in (
        ("response", squares),
        ("error", slopes.errors[shown[0]] if len(shown) == 1 else slopes.joint_error),
    ):
        table[name] = np.sqrt(np.bincount(owners, each * measured) / np.bincount(owners, measured))
    if all(stills := [unmoved(snapshot, n, np.sqrt(slopes.responses[n].sum())) for n in shown]):
        empty = Chart("Sensitivity", [], note=stills[0], width=2)
        return Result(table, values, f"{stills[0]} No input stands out.", [empty], control | {"drop": None})
    weak, most = _weakest(snapshot, region, sources, droppable, drop)
    keep = [name for name in droppable if name not in weak]
    table["weak"] = np.isin(sources, weak)
    values = {"strongest": table["response"].idxmax(), "weak": weak, "keep": keep, "rows": slopes.rows}
    looks: dict[str, Any] = {"order": table["response"], "muted": (list(table.index[table["weak"]]), "to drop")}
    charts = [
        ranking("Slope of the response", table[["response"]], "RMS derivative", **looks),
        ranking("Slope of the squared error", table[["error"]], "RMS derivative", **looks),
    ]
    said = [_steepest(table["response"], subject(snapshot, shown)), _advice(weak, drop, most)]
    if (relevance := _relevance(snapshot, region)) is not None:
        table["relevance"] = relevance
        charts.append(ranking("Bayesian relevance", table[["relevance"]], "share (%)", muted=looks["muted"]))
        said.append(f'Bayesian relevance ranks "{table["relevance"].idxmax()}" first.')
    if snapshot.asked.vote and snapshot.is_committee:
        said.append("Votes have no slope, so these are the slopes of the members' mean probability.")
    if slopes.rows < count:
        said.append(f"From a sample of {slopes.rows:,} of {count:,} rows.")
    controls = control | {"drop": Slider(len(weak), 0, most, whole=True) if most else None}
    actions = [_pruning(snapshot, region, weak, keep)] if weak else []
    return Result(table, values, sentences(*said), charts, controls, actions)


def _units(snapshot: Snapshot) -> Floats:
    problem = snapshot.problem
    return problem.error_units if isinstance(problem, Fitting) else np.ones(len(problem.decoding.names))


def _slopes(snapshot: Snapshot, region: Region, split: str) -> _Slopes:
    if (key := f"sensitivity {split}") not in snapshot.memo:
        assert isinstance(snapshot.problem, Supervised)
        probe, rows = Probe.of(snapshot), snapshot.rows(split)
        cost = probe.outputs * (probe.cost + len(probe.scaled.owners) * len(probe.branches))
        rows = sampled(rows, max(int(_WORK / cost), _FEWEST_ROWS))[0]
        outputs, slopes = derivatives(probe, region.values[rows])
        errors = (snapshot.problem.targets[rows] - outputs).T
        known = np.maximum((~np.isnan(errors)).sum(axis=1), 1)[:, None]
        of_errors = -2 * np.nan_to_num(errors)[:, :, None] * slopes
        joint = np.tensordot(_units(snapshot) ** -2, of_errors, 1)
        means = np.mean(slopes**2, axis=1), np.sum(of_errors**2, axis=1) / known, np.mean(joint**2, axis=0)
        snapshot.memo[key] = _Slopes(*means, outputs.var(axis=0), np.nansum(errors**2, axis=1) / known[:, 0], len(rows))
    found: _Slopes = snapshot.memo[key]
    return found


def _sources(snapshot: Snapshot, region: Region) -> tuple[list[str], list[str]]:
    """Return the table's column behind each input, and the columns that ``inputs=`` can name."""
    timeline = snapshot.data.timeline
    sources = [timeline.sources[tap.source].name for tap in timeline.taps] if timeline else region.names
    return sources, [name for name in dict.fromkeys(sources) if name not in snapshot.data.targets]


def _weakest(
    snapshot: Snapshot, region: Region, sources: list[str], droppable: list[str], count: int | None
) -> tuple[list[str], int]:
    """Return the columns to drop, and the most that could be.

    A column's effect is its slope times its spread, so that scaling does not count and flags and categories do.
    """
    slopes = _slopes(snapshot, region, "train")
    squares = slopes.responses * region.scaled(region.sample).var(axis=0)
    effects = pd.DataFrame(squares.T).groupby(np.array(sources)[region.scaled.owners]).sum()
    relative = (effects / effects.max()).max(axis=1)[droppable].sort_values(kind="stable")
    most = min(len(droppable), len(effects) - 1)
    if count is None:
        misses = _slopes(snapshot, region, tuning_part(snapshot)).misses
        lost = effects.loc[relative.index].cumsum() / np.clip(2 * misses, *np.outer(_MOST_LOST, slopes.variances))
        count = int(((relative < _WEAK**2) & (lost.max(axis=1) < 1)).sum())
    if count > most:
        raise NbtrainError(f"drop must be at most {most}, not {count}: the network needs an input.")
    return list(relative.index[:count]), most


def _relevance(snapshot: Snapshot, region: Region) -> Floats | None:
    """Return each input's percent share of the spread that the evidence allows its weights, where that is known."""
    shares = []
    for member in snapshot.chosen:
        state, network = member.state, member.network
        if isinstance(state, BayesState) and isinstance(network, Multilayer) and not region.scaled.rotation:
            decays = network.layers(state.decays)[0].links[:, 0]
            if np.ptp(decays) > 0:
                spreads = np.sqrt(np.bincount(region.scaled.owners, 1 / decays))
                shares.append(100 * spreads / spreads.sum())
    return np.mean(shares, axis=0) if shares else None


def _steepest(responses: "pd.Series[float]", name: str) -> str:
    first, last = responses.idxmax(), responses.idxmin()
    slope = f"{number(responses.max())} for each scaled unit"
    if len(responses) == 1:
        return f'"{first}" is the only input, and moves {name} by {slope}.'
    least = percent(responses.min() / responses.max())
    return f'"{first}" has the steepest effect on {name}, {slope}; "{last}" has the least, {least} of that.'


def _advice(weak: list[str], asked: int | None, most: int) -> str:
    if not weak:
        return "No input is weak enough to drop." if most and asked is None else ""
    them = "it" if len(weak) == 1 else "them"
    if asked is not None:
        return f"Retraining without {listing(weak, 4)} shows whether the model needs {them}."
    has = "has" if len(weak) == 1 else "each have"
    return f"{listing(weak, 4)} {has} under {percent(_WEAK)} of the strongest effect, so try the model without {them}."


def _pruning(snapshot: Snapshot, region: Region, weak: list[str], keep: list[str]) -> Action:
    keywords: dict[str, Any] = {"inputs": keep}
    if (components := snapshot.asked.components or 0) > 1:
        kept = ~np.isin(_sources(snapshot, region)[0], weak)[region.scaled.owners]
        keywords["components"] = min(components, int(kept.sum()))
    label = f"Drop {counted(len(weak), 'weak input')} and retrain"
    return Action(label, "retrain", keywords, f"Train anew without {listing(weak)}, on the same rows.")
