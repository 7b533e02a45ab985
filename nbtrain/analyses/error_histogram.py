"""The distribution of the errors."""

import math
from typing import Annotated

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import round_up
from nbtrain.analyses.common.selection import output_choice, output_number
from nbtrain.analyses.common.wording import row_name, rows_of
from nbtrain.analyses.result import Result, Slider
from nbtrain.analyses.scoring.agreement import outlying, pairs_in, parted
from nbtrain.charts import Axis, Bars, Chart, Mark, Points, Rule, number
from nbtrain.errors import counted
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot


@analysis("Error histogram", "Fit", 52, "numbers")
def error_histogram(
    snapshot: Snapshot,
    *,
    split: Split = "all",
    output: Output = None,
    bins: Annotated[int, Option("The number of bars.", 2, 500)] = 30,
) -> Result:
    """Count the errors, target minus output, by size and part. Outliers are ringed, and can be clicked.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.
    output : str, optional
        The target; the first by default.
    bins : int
        The number of bars.

    Returns
    -------
    Result
        Its table has each part's count in each bin. Its values are the errors' ``mean``, ``median`` and ``std``,
        and the number of ``outliers``.
    """
    picked = output_number(snapshot, output)
    name, pairs = snapshot.problem.decoding.names[picked], pairs_in(snapshot, split, picked)
    errors = pairs.errors
    reach = round_up(float(np.abs(errors).max()) * 1.001 or 1)
    edges, far = np.linspace(-reach, reach, bins + 1), pairs.pick(outlying(errors))
    counts = {part: np.histogram(p.errors, bins, (-reach, reach))[0] for part, p in parted(snapshot, pairs).items()}
    table = pd.DataFrame(counts, pd.IntervalIndex.from_breaks(edges, "left", name="error"))
    centres, width = (edges[1:] + edges[:-1]) / 2, 2 * reach / bins
    marks: list[Mark] = [Bars(centres, each, part, part, width=width, stacked=True) for part, each in counts.items()]
    marks.append(Rule(x=0, color="ink"))
    low, median, high = np.quantile(errors, [0.05, 0.5, 0.95]).tolist()
    reading = (
        f'Of the errors in "{name}" over the {rows_of(split, len(errors))}, the middle 90% lie between {number(low)} '
        f"and {number(high)}."
    )
    if len(far.rows):
        lifted = np.full(len(far.rows), table.to_numpy().sum(axis=1).max() / 20)
        marks.append(Points(far.errors, lifted, "warning", "outlier", ring=True, rows=far.rows))
        worst = np.abs(far.errors).argmax()
        reading += (
            f" {counted(len(far.rows), 'lies', 'lie')} further out than a bell curve would explain, as far as "
            f"{number(far.errors[worst])} in {row_name(snapshot, far.rows[worst])}."
        )
    chart = Chart("Error histogram", marks, Axis(f"error, {name}", limits=(-reach, reach)), Axis("rows", integers=True))
    spread = float(errors.std(ddof=1)) if len(errors) > 1 else math.nan
    values = {"mean": float(errors.mean()), "median": median, "std": spread, "outliers": len(far.rows)}
    controls = {"output": output_choice(snapshot, picked), "bins": Slider(bins, 2, max(bins, 100), whole=True)}
    return Result(table, values, reading, [chart], controls)
