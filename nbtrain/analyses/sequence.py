"""Targets and outputs by row order."""

import numpy as np

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import row_axis
from nbtrain.analyses.common.selection import output_choice, output_number
from nbtrain.analyses.common.wording import row_name, rows_of
from nbtrain.analyses.result import Result
from nbtrain.analyses.scoring.agreement import Pairs, pairs_in, parted, rms, tabulated
from nbtrain.charts import Axis, Chart, Line, Mark, Points, number
from nbtrain.training.snapshot import Snapshot

_STRETCHES, _LEAST_ROWS = 10, 20


@analysis("Sequence", "Fit", 50, "numbers")
def sequence(snapshot: Snapshot, *, split: Split = "all", output: Output = None) -> Result:
    """Plot targets and outputs by row order, or by time, to see where in the table the model follows its targets.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.
    output : str, optional
        The target; the first by default.

    Returns
    -------
    Result
        Its table has each row's ``split``, ``target``, ``output`` and ``error``. Its one value is ``rmse``.
    """
    picked = output_number(snapshot, output)
    name, pairs = snapshot.problem.decoding.names[picked], pairs_in(snapshot, split, picked)
    places, x = row_axis(snapshot)
    ordered = pairs.pick(np.argsort(places[pairs.rows], kind="stable"))
    marks: list[Mark] = [Line(places[ordered.rows], ordered.targets, "muted", "target")]
    marks += [
        Points(places[each.rows], each.outputs, part, f"{part} output", size="small", rows=each.rows)
        for part, each in parted(snapshot, pairs).items()
    ]
    chart = Chart("Targets and outputs in order", marks, x, Axis(name), width=2)
    reading, controls = _reading(snapshot, ordered, name, split), {"output": output_choice(snapshot, picked)}
    return Result(tabulated(snapshot, pairs), {"rmse": rms(pairs.errors)}, reading, [chart], controls)


def _reading(snapshot: Snapshot, pairs: Pairs, name: str, split: str) -> str:
    errors = pairs.errors
    overall = f'The RMS error of "{name}" is {number(rms(errors))} over the {rows_of(split, len(errors))}.'
    count = min(_STRETCHES, len(errors) // _LEAST_ROWS)
    if count < 2 or not errors.any():
        return overall
    sizes = [rms(each) for each in np.array_split(errors, count)]
    first, last = np.array_split(pairs.rows, count)[int(np.argmax(sizes))][[0, -1]]
    return (
        f"{overall} Cut into {count} stretches, it runs from {number(min(sizes))} to {number(max(sizes))}, and is "
        f"largest from {row_name(snapshot, first)} to {row_name(snapshot, last)}."
    )
