"""One input by row order, to scan for bad data."""

from typing import Annotated

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Split, analysis
from nbtrain.analyses.common.axes import row_axis
from nbtrain.analyses.common.measured import measured_inputs
from nbtrain.analyses.common.selection import by_part, choice, position_of, remembered, rows_in
from nbtrain.analyses.common.wording import joined, row_name, rows_of, sentences
from nbtrain.analyses.result import Action, Result
from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.charts import Axis, Chart, Mark, Points, number
from nbtrain.data.columns import Column
from nbtrain.data.splitting import TEST
from nbtrain.errors import counted
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

_FENCE = 1.0  # times the width of the usual values, beyond their ends
_JUMP = 1.5  # times as far from the middle as the value before
_MOST_CATEGORIES = 25


@analysis("Input values", "Inputs", 60)
def inputs(
    snapshot: Snapshot,
    *,
    input: Annotated[str | None, Option("The input to plot.", columns=True)] = None,
    split: Split = "all",
) -> Result:
    """Plot one input by row order, ringing suspect values, to scan the table for bad data.

    A number is suspect when it lies far outside the usual values, beyond a clear gap. So is a category that one
    row alone has among common ones. Only you can tell a typing slip from a rare case.

    Parameters
    ----------
    input : str, optional
        By default, the one with the most suspect values.
    split : {"all", "train", "validation", "test"}
        The rows to use.

    Returns
    -------
    Result
        Its table has each input's ``least`` and ``most``, and its counts of ``missing`` and ``suspect`` values.
        Its values are those counts for the ``input`` shown, and ``suspect_rows``, their labels.
    """
    columns, rows = measured_inputs(snapshot), rows_in(snapshot, split)
    table, suspects = remembered(snapshot, f"inputs {split}", lambda: _scan(snapshot, columns, rows))
    names = [column.name for column in columns]
    picked = position_of("input", input, names, int(np.argmax([len(each) for each in suspects])))
    column, odd = list(columns)[picked], suspects[picked]
    cells = columns[column]
    values = {
        "input": column.name,
        "missing": int(table["missing"].iloc[picked]),
        "suspect": len(odd),
        "suspect_rows": snapshot.data.table.index[odd].tolist(),
    }
    others = [f'"{name}"' for name, each in zip(names, suspects, strict=True) if len(each) and name != column.name]
    elsewhere = f"There are suspect values in {joined(others)}{' too' * bool(len(odd))}."
    reading = sentences(
        _reading(snapshot, column, cells, rows, odd, split),
        elsewhere if others else "No other input has a suspect value." * (len(names) > 1),
    )
    actions = []
    if learnt := odd[snapshot.data.parts[odd] < TEST].tolist():
        keywords = {"leave_out": (*snapshot.data.left_out, *learnt)}
        label = f"Leave out {counted(len(learnt), 'suspect row')} and retrain"
        actions.append(Action(label, "retrain", keywords, "Test rows stay, so that the scores can be compared."))
    chart = _chart(snapshot, column, cells, rows, odd)
    return Result(table.copy(deep=False), values, reading, [chart], {"input": choice(names, picked)}, actions)


def far_out(values: Floats, usual: Floats) -> Mask:
    """Tell which values lie far outside the usual ones, and beyond a gap, which a merely long tail lacks."""
    levels = np.unique(usual[~np.isnan(usual)])
    found = np.zeros(len(values), bool)
    if len(levels) < 5:
        return found
    trim = max(len(levels) // 20, 1)
    low, high = levels[trim], levels[-1 - trim]
    middle, fence = (low + high) / 2, (high - low) * (0.5 + _FENCE)
    for distances in (values - middle, middle - values):
        if (beyond := distances > fence).any():
            steps = np.append(np.fmax.reduce(distances[~beyond], initial=0), np.sort(distances[beyond]))
            if (jumps := steps[1:] > _JUMP * steps[:-1]).any():
                found |= distances > steps[jumps.argmax()]
    return found


def _lone(values: Floats) -> Mask:
    """Tell which rows are alone in their category, where the usual category is common."""
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=1)
    return np.isin(values, np.flatnonzero(counts == 1) if np.median(counts[counts > 1].tolist() or 0) >= 20 else [])


def _scan(snapshot: Snapshot, columns: dict[Column, Floats], rows: Integers) -> tuple[pd.DataFrame, list[Integers]]:
    """Summarise every input, and find its suspect rows. What is usual is learnt without the test rows."""
    known = np.flatnonzero(snapshot.data.parts < TEST)
    known = known[:: len(known) // 20_000 + 1]
    lines, suspects = [], []
    for column, cells in columns.items():
        values = cells[rows]
        suspects.append(rows[_lone(cells)[rows] if column.categories else far_out(values, cells[known])])
        ends = (np.nan, np.nan) if column.categories else (np.fmin.reduce(values), np.fmax.reduce(values))
        lines.append((*ends, int(np.isnan(values).sum()), len(suspects[-1])))
    index = pd.Index([column.name for column in columns], name="input")
    return pd.DataFrame(lines, index, ["least", "most", "missing", "suspect"]), suspects


def _reading(snapshot: Snapshot, column: Column, cells: Floats, rows: Integers, odd: Integers, split: str) -> str:
    plain = cells[np.setdiff1d(rows, odd, assume_unique=True)]
    missing, plain = int(np.isnan(plain).sum()), plain[~np.isnan(plain)]
    if not len(plain):
        return f'"{column.name}" has no usual value in the {rows_of(split)}: {missing:,} are missing.'
    gaps = f" It is missing in {rows_of(split, missing)}." * bool(missing)
    if column.categories:
        usual = f"has {counted(len(np.unique(plain)), 'category', 'categories')}"
        listed = [f'"{column.categories[int(cells[row])]}" in {row_name(snapshot, row)}' for row in odd[:3]]
    else:
        usual = f"runs from {number(plain.min())} to {number(plain.max())}"
        worst = odd[np.argsort(-np.abs(cells[odd] - plain.mean()))[:3]]
        listed = [f"{number(cells[row])} in {row_name(snapshot, row)}" for row in worst]
    if not len(odd):
        return f'"{column.name}" {usual}, with no suspect value.{gaps}'
    found = counted(len(odd), "suspect value") + (", such as" if len(odd) > len(listed) else ":")
    return f'"{column.name}" {usual}, but for {found} {joined(listed)}.{gaps}'


def _chart(snapshot: Snapshot, column: Column, cells: Floats, rows: Integers, odd: Integers) -> Chart:
    places, x = row_axis(snapshot)
    marks: list[Mark] = [
        Points(places[rows[within]], cells[rows[within]], part, part, size="small", rows=rows[within])
        for part, within in by_part(snapshot, rows)
    ]
    if len(odd):
        marks.append(Points(places[odd], cells[odd], "warning", "suspect", ring=True, rows=odd))
    named = [*column.categories] if column.categories and len(column.categories) <= _MOST_CATEGORIES else []
    if len(missing := rows[np.isnan(cells[rows])]):
        low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
        foot = np.full(len(missing), len(named) if named else np.nan_to_num(low - (high - low) / 12))
        marks.append(Points(places[missing], foot, "muted", "missing, at the foot", size="small", rows=missing))
        named += ["(missing)"] * bool(named)
    label = column.name + ", category number" * bool(column.categories and not named)
    return Chart(f'"{column.name}" in order', marks, x, Axis(label, categories=named), width=2)
