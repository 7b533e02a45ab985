"""Whether the parts cover the same ground."""

import math
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.measured import measured_inputs, measured_targets
from nbtrain.analyses.common.selection import NothingToShow, choice, filled_parts, position_of, remembered, sampled
from nbtrain.analyses.common.wording import joined, rows_of, sentences
from nbtrain.analyses.result import Result
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Bars, Chart, Line, Mark, Points, Segments, number, percent
from nbtrain.data.columns import Column
from nbtrain.errors import counted
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

_MOST_ROWS, _MOST_DRAWN, _BINS = 30_000, 12, 15
_LEVEL = 0.01  # for all the tests together
_LEAST_DISTANCE = 0.1  # with many rows, a smaller one is real and still does not matter

Samples = dict[str, Floats]
"""One column's sorted values in each part."""


class _Difference(NamedTuple):
    distance: float
    p_value: float
    outside: float


@analysis("Split review", "Diagnosis", 40)
def split_review(
    snapshot: Snapshot, *, column: Annotated[str | None, Option("The column to look at closely.", columns=True)] = None
) -> Result:
    """Check that the validation and test rows cover the same region of each column as the training rows.

    Where they do not, their scores measure another problem than the one that was trained on.

    Parameters
    ----------
    column : str, optional
        The input or target whose distribution is drawn. By default, the one that differs most.

    Returns
    -------
    Result
        Its table is indexed by column and split. ``distance`` from the training rows runs from 0 to 1
        (Kolmogorov-Smirnov's; total variation for categories), ``p_value`` is its chance under a random split,
        ``outside`` is the share of values beyond the training range, and ``differs`` is the verdict. Its values
        are ``differing``, a list of columns, and ``largest_distance``.
    """
    if len(filled_parts(snapshot)) < 2:
        raise NothingToShow("Every row is a training row, so there are no parts to compare.")
    samples, table, note = remembered(snapshot, "split review", lambda: _review(snapshot))
    columns, names = list(samples), [each.name for each in samples]
    worst_first = table.sort_values(["differs", "distance"], ascending=False)
    ranked = [names.index(name) for name in worst_first.index.unique("column")]
    picked = position_of("column", column, names, ranked[0])
    differing = worst_first.index[worst_first["differs"]].unique("column").tolist()
    numeric = {columns[each]: samples[columns[each]] for each in ranked if not columns[each].categories}
    charts = [_ranges(numeric)] if numeric else []
    charts.append(_distribution(columns[picked], samples[columns[picked]]))
    reading = sentences(_reading(snapshot, worst_first, columns[ranked[0]], samples, differing), note)
    values = {"differing": differing, "largest_distance": float(table["distance"].max())}
    return Result(table.copy(deep=False), values, reading, charts, {"column": choice(names, picked)})


def _review(snapshot: Snapshot) -> tuple[dict[Column, Samples], pd.DataFrame, str]:
    rows = {part: sampled(snapshot.rows(part), _MOST_ROWS) for part in filled_parts(snapshot)}
    training, samples, lines = snapshot.rows("train"), {}, {}
    for column, cells in (measured_targets(snapshot) | measured_inputs(snapshot)).items():
        parts = {part: np.sort((values := cells[picked])[~np.isnan(values)]) for part, (picked, _) in rows.items()}
        samples[column], trained = parts, cells[training]
        for part in list(parts)[1:]:
            lines[column.name, part] = _difference(column, parts["train"], parts[part], trained)
    table = pd.DataFrame(list(lines.values()), pd.MultiIndex.from_tuples(lines, names=["column", "split"]))
    table["differs"] = (table["p_value"] < _LEVEL / len(table)) & (table["distance"] >= _LEAST_DISTANCE)
    cut = any(note for _, note in rows.values())
    return samples, table, f"Based on at most {_MOST_ROWS:,} random rows of each part." * cut


def _difference(column: Column, train: Floats, other: Floats, trained: Floats) -> _Difference:
    """Compare sorted samples. `trained` has the value of every training row, for the range."""
    from scipy.special import chdtrc, kolmogorov

    if not (len(train) and len(other)):
        return _Difference(math.nan, math.nan, math.nan)
    size = len(train) * len(other) / (len(train) + len(other))
    if column.categories:
        first, second = (_shares(each, len(column.categories)) for each in (train, other))
        pooled = (first * len(train) + second * len(other)) / (len(train) + len(other))
        statistic = size * (np.square(first - second)[pooled > 0] / pooled[pooled > 0]).sum()
        chance = chdtrc(max(np.count_nonzero(pooled) - 1, 1), statistic)
        return _Difference(np.abs(first - second).sum() / 2, float(chance), 1 - np.isin(other, trained).mean())
    both = np.concatenate([train, other])
    below = [np.searchsorted(each, both, "right") / len(each) for each in (train, other)]
    distance = float(np.abs(below[0] - below[1]).max())
    chance = kolmogorov((math.sqrt(size) + 0.12 + 0.11 / math.sqrt(size)) * distance)  # Stephens' correction
    outside = (other < np.fmin.reduce(trained)) | (other > np.fmax.reduce(trained))
    return _Difference(distance, float(chance), float(outside.mean()))


def _shares(values: Floats, categories: int) -> Floats:
    shares: Floats = np.bincount(values.astype(int), minlength=categories) / len(values)
    return shares


def _reading(
    snapshot: Snapshot, worst_first: pd.DataFrame, column: Column, samples: dict[Column, Samples], differing: list[str]
) -> str:
    if not differing:
        name, part = worst_first.index[int(worst_first["outside"].fillna(0).argmax())]
        share = worst_first["outside"].max()
        outside = f'At worst, {percent(share)} of the {rows_of(part)} lie outside the training range, in "{name}".'
        return sentences(
            f"In {counted(len(samples), 'column')}, no part differs clearly from the training rows.",
            outside if share > 0 else "None goes outside their range.",
        )
    part, outside = worst_first.index[0][1], worst_first["outside"].iloc[0]
    train, other = samples[column]["train"], samples[column][part]
    if column.categories:
        first, second = (_shares(each, len(column.categories)) for each in (train, other))
        most = int(np.abs(first - second).argmax())
        how = f'"{column.categories[most]}" is {percent(second[most])} of them, against {percent(first[most])}'
    else:
        there, here = (" to ".join(map(number, np.quantile(each, [0.25, 0.75]))) for each in (other, train))
        how = f"their middle half runs from {there}, against {here}"
        how += f", and {percent(outside)} lie outside the training range" * bool(outside)
    rest = [f'"{name}"' for name in differing[1:]]
    return sentences(
        f'The {rows_of(part)} differ from the training rows in "{column.name}": {how}.',
        f"The parts also differ in {joined(rest)}." * bool(rest),
    )


def _ranges(samples: dict[Column, Samples]) -> Chart:
    """Draw each part's range and median in each column, on a scale that spans the training rows."""
    shown = [(each.name, parts) for each, parts in samples.items() if len(parts["train"])][:_MOST_DRAWN]
    names = list(next(iter(samples.values())))
    marks: list[Mark] = []
    for order, part in enumerate(names):
        ends = np.full((len(shown), 3), np.nan)
        for line, (_, parts) in zip(ends, shown, strict=True):
            if len(values := parts[part]):
                line[:] = (values[[0, len(values) // 2, -1]] - parts["train"][0]) / (np.ptp(parts["train"]) or 1)
        y = np.arange(len(shown)) + (order - (len(names) - 1) / 2) / 4
        marks += [Segments(ends[:, 0], y, ends[:, 2], y, part), Points(ends[:, 1], y, part, part)]
    note = f"The {len(shown)} of {len(samples)} numeric columns that differ most." * (len(samples) > len(shown))
    x, y_axis = Axis("place in the training range", percent=True), Axis(categories=[name for name, _ in shown])
    return Chart("Ranges and medians", marks, x, y_axis, note=note)


def _distribution(column: Column, parts: Samples) -> Chart:
    parts = {part: values for part, values in parts.items() if len(values)}
    title, y = f'"{column.name}" in each part', Axis("share of the part", limits=(0, None), percent=True)
    if column.categories:
        shares = {part: _shares(values, len(column.categories)) for part, values in parts.items()}
        common = np.sort(np.argsort(-np.sum(list(shares.values()), axis=0), kind="stable")[:_MOST_DRAWN])
        bars = [Bars(np.arange(len(common)), each[common], part, part) for part, each in shares.items()]
        note = f"The {len(common)} commonest of {len(column.categories):,}." * (len(column.categories) > len(common))
        return Chart(
            title, bars, Axis(column.name, categories=[column.categories[each] for each in common]), y, note=note
        )
    edges = np.histogram_bin_edges(np.concatenate([[], *parts.values()]), _BINS)
    lines = [
        Line(np.repeat(edges, 2), np.pad(np.repeat(np.histogram(values, edges)[0] / len(values), 2), 1), part, part)
        for part, values in parts.items()
    ]
    return Chart(title, lines, Axis(column.name), y)
