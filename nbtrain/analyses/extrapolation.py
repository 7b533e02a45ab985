"""Which rows lie outside the training data."""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Split, analysis
from nbtrain.analyses.probing.region import Region, region_of
from nbtrain.analyses.result import Result
from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.charts import Axis, Chart, Mark, Points, Rule, Span, number, percent
from nbtrain.data.columns import positions_of, read_columns
from nbtrain.data.table import as_table
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

FAR = "far from every training row"
_FEWEST_COMPARED = 5


@analysis("Extrapolation", "Diagnosis", 1)
def extrapolation(
    snapshot: Snapshot,
    *,
    split: Split = "test",
    rows: Annotated[Any | None, Option("New rows to check, in place of the run's own.")] = None,
) -> Result:
    """Find the rows that lie outside the training data, where the model can only guess.

    A row is outside if an input is beyond its training range or has a category that training never saw, or if it is
    inside every range but farther from all training rows than they are from each other.

    Parameters
    ----------
    split : {"test", "validation", "train", "all"}
        The run's rows to check.
    rows : DataFrame, optional
        New rows to check in their place. They need no target.

    Returns
    -------
    Result
        The table has the rows' index, and the columns ``outside``, ``reason``, ``distance`` (to the nearest training
        row, in standard deviations) and ``beyond`` (how far past a range, as a share of it). The values are
        ``rows``, ``outside``, ``out_of_range`` and ``far`` (counts), ``share``, ``reach`` (the distance that counts
        as far) and ``region`` (in words, where most of them lie).
    """
    region = region_of(snapshot)
    if rows is None:
        positions, kind = snapshot.rows(split), "rows" if split == "all" else f"{split} rows"
        values, index = region.values[positions], snapshot.data.table.index[positions]
        unseen = _unseen(snapshot, snapshot.data.table, values, positions)
    else:
        given = as_table(rows)
        timeline, positions, kind, index = snapshot.data.timeline, None, "new rows", given.index
        values = timeline.delayed(given) if timeline else read_columns(region.columns, given)
        unseen = _unseen(snapshot, given, values, np.arange(len(given)))
    table = _judged(region, values, unseen).set_axis(index)
    if snapshot.data.timeline:
        table.loc[~snapshot.data.timeline.filled(values), list(table)] = False, "", np.nan, np.nan
    outside, far = table["outside"].to_numpy(), int((table["reason"] == FAR).sum())
    count = int(outside.sum())
    where = place_of(region, values[outside], table[outside]) if count else ""
    found = {"rows": len(table), "outside": count, "out_of_range": count - far, "far": far}
    headlines = found | {"share": count / len(table) if len(table) else np.nan, "reach": region.reach, "region": where}
    if table.empty:
        reading = f"There are no {kind} to check."
        return Result(table, headlines, reading, [Chart("Distance", [], note=reading, width=2)], {"rows": None})
    reading = _reading(region, table, kind, where)
    if positions is not None and min(count, len(table) - count) >= _FEWEST_COMPARED:
        reading += _comparison(snapshot, positions, outside)
    if len(region.sample) < len(region.rows):
        reading += f" The scale of near and far comes from a sample of {len(region.sample):,} training rows."
    return Result(table, headlines, reading, _charts(region, values, table, positions, kind), {"rows": None})


def _unseen(snapshot: Snapshot, table: pd.DataFrame, values: Floats, rows: Integers) -> Mask:
    """Tell which cells hold a category that training never saw."""
    unseen = np.zeros(values.shape, bool)
    for place, column in enumerate(() if snapshot.data.timeline else snapshot.data.inputs):
        if column.categories:
            cells = table.iloc[rows, int(positions_of([column.name], table)[0])]
            unseen[:, place] = np.isnan(values[:, place]) & cells.notna().to_numpy()
    return unseen


def _judged(region: Region, values: Floats, unseen: Mask) -> pd.DataFrame:
    beyond = region.beyond(values)
    worst = np.abs(beyond).argmax(axis=1)
    excess = beyond[np.arange(len(values)), worst]
    distances = region.distances(values) if len(values) else np.empty(0)
    sides = [f'"{name}" {side} {number(ends[n], 4)}' for n, name in enumerate(region.names) for side, ends in
             (("below", region.low), ("above", region.high))]  # fmt: skip
    reasons = np.array(["", FAR, *sides, *(f'a new category of "{name}"' for name in region.names)], object)
    causes = np.select(
        [unseen.any(axis=1), excess != 0, distances > region.reach],
        [2 + len(sides) + unseen.argmax(axis=1), 2 + 2 * worst + (excess > 0), 1],
    )
    return pd.DataFrame(
        {"outside": causes > 0, "reason": reasons[causes], "distance": distances, "beyond": np.abs(excess)}
    )


def place_of(region: Region, values: Floats, judged: pd.DataFrame) -> str:
    """Say where most of some outside rows lie."""
    reasons = judged["reason"].value_counts()
    if reasons.index[0] != FAR:
        return " or ".join(reasons.index[(reasons >= reasons.iloc[0] / 2) & (reasons.index != FAR)][:2])
    far = pd.DataFrame(values[judged["reason"].to_numpy() == FAR])
    lows, highs = far.quantile([0.05, 0.95]).to_numpy()
    within = (region.sample >= lows) & (region.sample <= highs)
    phrases: list[str] = []
    left = np.ones(len(within), bool)
    while len(phrases) < min(3, region.numeric.sum()) and left.mean() > 0.02:  # narrow down to few training rows
        counts = np.where(region.numeric & ~np.isnan(lows), within[left].sum(axis=0), np.inf)
        if counts[place := int(counts.argmin())] >= left.sum():
            break
        ends = dict.fromkeys([number(lows[place]), number(highs[place])])
        phrases.append(f'"{region.names[place]}" {"from" if len(ends) > 1 else "near"} {" to ".join(ends)}')
        left &= within[:, place]
    return " with ".join(phrases) or "combinations of inputs that training lacks"


def _reading(region: Region, table: pd.DataFrame, kind: str, where: str) -> str:
    count, far = int(table["outside"].sum()), int((table["reason"] == FAR).sum())
    if len(table) == 1:
        return f"This row is outside the training data: {table['reason'].iloc[0]}." if count else (
            f"This row is inside the training data, {number(table['distance'].iloc[0])} standard deviations from the "
            "nearest training row."
        )  # fmt: skip
    if not count:
        return f"All {len(table):,} {kind} lie within every input's training range, and near a training row."
    ways = [f"{count - far:,} beyond an input's range", f"{far:,} {FAR}"]
    if far in (0, count):
        ways = [ways[bool(far)].partition(" ")[2]]
    reading = (
        f"{count:,} of the {len(table):,} {kind} ({percent(count / len(table))}) {'lies' if count == 1 else 'lie'} "
        f"outside the training data, {' and '.join(ways)}{', most often' * (count > 1)} at {where}."
    )
    if not far and 0 < table["beyond"].max() < 0.05 and table["beyond"][table["outside"]].all():
        reading += f" That is at most {percent(table['beyond'].max())} of a range past its end."
    return reading


def _comparison(snapshot: Snapshot, rows: Integers, outside: Mask) -> str:
    """Set the score of the rows outside beside that of the rest."""
    if "layers" not in snapshot.capabilities:
        return ""
    problem = snapshot.problem
    there, elsewhere = (problem.score(snapshot.outputs_at(each), each) for each in (rows[outside], rows[~outside]))
    name, write = ("Accuracy", percent) if problem.headline == "accuracy" else ("RMSE", number)
    return f" {name} is {write(there[problem.headline])} outside and {write(elsewhere[problem.headline])} inside."


def _charts(region: Region, values: Floats, table: pd.DataFrame, rows: Integers | None, kind: str) -> list[Chart]:
    outside, distances = table["outside"].to_numpy(), table["distance"].to_numpy()

    def dots(across: Any) -> list[Mark]:
        return [
            Points(across[are], distances[are], color, label, rows=None if rows is None else rows[are])
            for are, color, label in ((~outside, "accent", "inside"), (outside, "warning", "outside"))
            if are.any()
        ]

    up = Axis("distance (standard deviations)", limits=(0, None))
    limit = Rule(y=region.reach, label="far from here up")
    order = np.arange(len(table)) if rows is None else rows
    title = f"{kind.capitalize()}: distance to the nearest training row"
    if not region.numeric.any():
        return [Chart(title, [limit, *dots(order)], Axis("row", integers=True), up, width=2)]
    strays = values[outside if outside.any() else ~outside][:5000]
    unusual = np.nansum(np.abs(strays - region.typical), axis=0) / np.maximum(region.high - region.low, 1e-300)
    place = int(np.lexsort((unusual, np.abs(region.beyond(strays)).sum(axis=0), region.numeric))[-1])
    known = Span(region.low[place], region.high[place], label="training range")
    return [
        Chart(title, [limit, *dots(order)], Axis("row", integers=True), up),
        Chart(f"By {region.names[place]}", [known, limit, *dots(values[:, place])], Axis(region.names[place]), up),
    ]
