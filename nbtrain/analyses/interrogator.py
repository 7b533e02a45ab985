"""Which inputs move each output."""

from typing import Annotated

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, analysis
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.probing.probe import Probe
from nbtrain.analyses.probing.rankings import ranking
from nbtrain.analyses.probing.region import Region, region_of
from nbtrain.analyses.probing.subjects import outputs_shown, subject, unmoved
from nbtrain.analyses.result import Result
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Cells, Chart, number, percent
from nbtrain.data.timeline import Timeline
from nbtrain.errors import listing
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

_WORK = 5e7  # activations
_FEWEST_ROWS = 30
_CORRELATED = 0.8
_SLIGHT = 0.1  # of the largest share
_MOST_SIDE_BY_SIDE = 4


@analysis("Input interrogator", "Inputs", 0, "layers")
def interrogator(
    snapshot: Snapshot,
    *,
    output: Output = None,
    points: Annotated[int, Option("The steps in each input's sweep.", 2, 101)] = 11,
) -> Result:
    """Show how much each input matters to each output.

    For every training row, each input in turn is swept over its training range, or through its categories, while
    the others stay as they are. The output's swing, averaged over the rows, is scaled to sum to 100 over the inputs.
    The sweep treats inputs as independent, so the shares of strongly correlated inputs can mislead.

    Parameters
    ----------
    output : str, optional
        The target or class to draw and describe. The table always has them all.
    points : int
        The steps in each input's sweep.

    Returns
    -------
    Result
        The table has a row for each input and a column for each output. The values are ``importance`` (by input),
        ``swing`` (the same in the output's units), ``strongest``, ``correlated`` (pairs and their r), ``rows`` (how
        many were swept) and, for a time series, ``by_source``.
    """
    region, (shown, control) = region_of(snapshot), outputs_shown(snapshot, output)
    if (key := f"interrogator {points}") not in snapshot.memo:
        snapshot.memo[key] = _swings(Probe.of(snapshot), region, points)
    swings, rows = snapshot.memo[key]
    swings = pd.DataFrame(swings, pd.Index(region.names, name="input"), list(snapshot.problem.decoding.names))
    still = {n: why for n in range(swings.shape[1]) if (why := unmoved(snapshot, n, swings.iloc[:, n].sum()))}
    table = 100 * swings / swings.sum()
    table.iloc[:, list(still)] = np.nan
    moving, pairs = [n for n in shown if n not in still], _correlated(region)
    shares = table.iloc[:, moving].mean(axis=1)
    values = {
        "importance": shares.to_dict(),
        "swing": swings.iloc[:, shown].mean(axis=1).to_dict(),
        "strongest": shares.idxmax() if moving else None,
        "correlated": pairs,
        "rows": rows,
    }
    if not moving:
        empty = Chart("Importance of each input", [], note=still[shown[0]], width=2)
        return Result(table, values, f"{still[shown[0]]} No input matters more than another.", [empty], control)
    timeline, name = snapshot.data.timeline, subject(snapshot, moving)
    drawn = table.iloc[:, moving] if len(moving) <= _MOST_SIDE_BY_SIDE else shares.to_frame()
    title = "Importance of each input" + " (mean over outputs)" * (len(moving) > _MOST_SIDE_BY_SIDE)
    width = 1 if timeline else 2
    charts = [ranking(title, drawn, "share of the swing (%)", write=lambda share: f"{share:.1f}", width=width)]
    said = [_leaders(shares, name, swings.iloc[:, moving[0]] if len(moving) == 1 else None)]
    if timeline:
        by_source = shares.groupby([timeline.sources[tap.source].name for tap in timeline.taps]).sum()
        values["by_source"] = by_source.to_dict()
        charts.append(_by_lag(timeline, shares))
        if len(by_source) > 1:
            said.append(f'Over all its lags, "{by_source.idxmax()}" has {percent(by_source.max() / 100)}.')
    said += [_warning(pairs), *(still[n] for n in shown if n in still)]
    if rows < len(region.rows):
        said.append(f"From a sample of {rows:,} of the {len(region.rows):,} training rows.")
    return Result(table, values, sentences(*said), charts, control)


def _swings(probe: Probe, region: Region, points: int) -> tuple[Floats, int]:
    """Return the mean swing of each output by input, and the number of rows behind it."""
    spans = [region.span(place, points) for place in range(len(region.columns))]
    rows = region.rows[: max(int(_WORK / probe.cost / sum(map(len, spans))), _FEWEST_ROWS)]
    variations = probe.about(region.values[rows])
    longest = max(map(len, spans))
    settings = probe.scaled(np.column_stack([np.resize(span, longest) for span in spans]))
    swings = np.empty((len(spans), probe.outputs))
    for place, span in enumerate(spans):
        highest, lowest = np.full((probe.outputs, len(rows)), -np.inf), np.full((probe.outputs, len(rows)), np.inf)
        for outputs in variations.outputs(probe.scaled.columns_of(place), settings[: len(span)]):
            np.maximum(highest, outputs.max(axis=1), out=highest)
            np.minimum(lowest, outputs.min(axis=1), out=lowest)
        swings[place] = (highest - lowest).mean(axis=1)
    return swings, len(rows)


def _correlated(region: Region) -> list[tuple[str, str, float]]:
    """Return the pairs of numeric inputs that move together, the closest first."""
    names, sample = np.array(region.names)[region.numeric].tolist(), region.sample[:, region.numeric]
    if len(names) < 2 or len(sample) < 8:
        return []
    if np.isnan(sample).any():
        matrix = pd.DataFrame(sample[: 200_000 // len(names)]).corr(min_periods=8).to_numpy()
    else:
        matrix = np.corrcoef(sample.T)
    pairs = np.argwhere(np.triu(np.abs(matrix) >= _CORRELATED, 1))
    return sorted(((names[a], names[b], float(matrix[a, b])) for a, b in pairs), key=lambda pair: -abs(pair[2]))


def _leaders(shares: "pd.Series[float]", name: str, swings: "pd.Series[float] | None") -> str:
    ranked = shares.sort_values(ascending=False, kind="stable") / 100
    first = ranked.index[0]
    effect = "" if swings is None else f" Over its range it moves {name} by {number(swings[first])} on average."
    if len(ranked) == 1:
        return f'"{first}" is the only input.{effect}'
    sentence = (
        f'"{first}" matters most{f" to {name}" * (not effect)}, with {percent(ranked.iloc[0])} of the swing.{effect} '
        f'Next is "{ranked.index[1]}", with {percent(ranked.iloc[1])}'
    )
    slight = ranked.iloc[2:][ranked.iloc[2:] < _SLIGHT * ranked.iloc[0]]
    if len(slight):
        have = "has only" if len(slight) == 1 else "together have"
        return f"{sentence}; {listing(slight.index, 3)} {have} {percent(slight.sum())}."
    return f"{sentence}."


def _warning(pairs: list[tuple[str, str, float]]) -> str:
    if not pairs:
        return ""
    first, second, r = pairs[0]
    more = {0: "", 1: ", as is one more pair"}.get(len(pairs) - 1, f", as are {len(pairs) - 1:,} more pairs")
    return f'"{first}" and "{second}" are strongly correlated (r = {r:.2f}){more}, so their shares can mislead.'


def _by_lag(timeline: Timeline, shares: "pd.Series[float]") -> Chart:
    sources, lags = (sorted(set(each)) for each in zip(*timeline.taps, strict=True))
    cells = Cells(
        [lags.index(tap.delay) for tap in timeline.taps],
        [sources.index(tap.source) for tap in timeline.taps],
        shares.to_numpy(),
        "share (%)",
        limits=(0, shares.max()),
        texts=[f"{share:.0f}" for share in shares],
    )
    across = Axis("lag", categories=list(map(str, lags)))
    return Chart("By input and lag", [cells], across, Axis(categories=[timeline.sources[n].name for n in sources]))
