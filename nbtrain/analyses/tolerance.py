"""How many outputs lie within a tolerance of their targets."""

from typing import Annotated

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import round_up
from nbtrain.analyses.common.selection import output_choice, output_number, remembered
from nbtrain.analyses.common.wording import joined, rows_of
from nbtrain.analyses.result import Result, Slider
from nbtrain.analyses.scoring.agreement import pairs_in, parted, target_of
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Chart, Line, Mark, Points, Rule, Sets, number, percent
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot


@analysis("Tolerance", "Fit", 20, "numbers")
def tolerance(
    snapshot: Snapshot,
    *,
    tolerance: Annotated[float | None, Option("The largest error that counts as correct.", 0)] = None,
    split: Split = "all",
    output: Output = None,
) -> Result:
    """Count the outputs that lie within a tolerance of their targets, and plot that share over all tolerances.

    Parameters
    ----------
    tolerance : float, optional
        In the target's units. By default it is the run's: 5% of the training range, unless you set one.
    split : {"all", "train", "validation", "test"}
        The rows to count.
    output : str, optional
        The target; the first by default.

    Returns
    -------
    Result
        Its values are ``tolerance``, ``correct``, ``wrong`` and ``share``. Its table has the last three by part.
    """
    picked = output_number(snapshot, output)
    target = target_of(snapshot, picked)
    limit, name = target.tolerance if tolerance is None else tolerance, target.column.name
    sizes = remembered(snapshot, f"tolerance {split} {picked}", lambda: _sorted_errors(snapshot, split, picked))
    totals = np.array([len(each) for each in sizes.values()])
    correct = np.array([np.searchsorted(each, limit, "right") for each in sizes.values()])
    shares = correct / totals
    table = pd.DataFrame(
        {"correct": correct, "wrong": totals - correct, "share": shares}, pd.Index(sizes, name="split")
    )
    right, total = int(correct.sum()), int(totals.sum())
    values = {"tolerance": limit, "correct": right, "wrong": total - right, "share": right / total}

    reach = round_up(max(target.tolerance, *(float(each[-1]) for each in sizes.values())) or 1)
    steps = np.linspace(0, reach, 401)
    marks: list[Mark] = [Rule(x=limit, color="ink", label="tolerance")]
    for (part, each), share in zip(sizes.items(), shares, strict=True):
        within = np.searchsorted(each, steps, "right") / len(each)
        marks += [
            Line(steps, within, part, part, sets=Sets("tolerance", steps)),
            Points([limit], [share], part, size="large"),
        ]
    x = Axis(f"tolerance, {name}", limits=(0, max(reach, limit)))
    chart = Chart("Share within tolerance", marks, x, Axis("correct", limits=(0, 1.02), percent=True))

    listed = [f"{percent(share)} of {rows_of(part)}" for part, share in zip(sizes, shares, strict=True)]
    last, held = list(sizes.items())[-1]
    spread = remembered(snapshot, f"spread {last} {picked}", lambda: _from_mean(snapshot, last, picked))
    reading = (
        f'"{name}" is within ±{number(limit)} for {joined(listed)}: {right:,} correct and {total - right:,} wrong. '
        f"Of the {rows_of(last)}, always guessing the mean would get "
        f"{percent(np.searchsorted(spread, limit, 'right') / len(spread))}, and to take in 95% it must be "
        f"±{number(held[-(len(held) // 20) - 1])}."
    )
    controls = {"tolerance": Slider(limit, 0, max(reach, limit)), "output": output_choice(snapshot, picked)}
    return Result(table, values, reading, [chart], controls, show_table=True)


def _from_mean(snapshot: Snapshot, split: str, output: int) -> Floats:
    return np.sort(np.abs(pairs_in(snapshot, split, output).targets - target_of(snapshot, output).mean))


def _sorted_errors(snapshot: Snapshot, split: str, output: int) -> dict[str, Floats]:
    parts = parted(snapshot, pairs_in(snapshot, split, output))
    return {part: np.sort(np.abs(pairs.errors)) for part, pairs in parts.items()}
