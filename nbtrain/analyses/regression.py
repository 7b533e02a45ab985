"""Outputs against targets."""

import math

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import widened
from nbtrain.analyses.common.selection import choice, position_of, rows_in
from nbtrain.analyses.common.wording import ALL_TARGETS, joined, row_name, rows_of, score_text, sentences
from nbtrain.analyses.result import Result
from nbtrain.analyses.scoring.agreement import (
    Agreement,
    Pairs,
    agreement,
    outlying,
    paired,
    pairs_in,
    parted,
    target_of,
)
from nbtrain.arrays import Integers
from nbtrain.charts import Axis, Chart, Line, Mark, Points, number
from nbtrain.data.splitting import PARTS
from nbtrain.errors import counted
from nbtrain.problems.fitting import Fitting
from nbtrain.training.snapshot import Snapshot

_MOST_RINGS = 20


@analysis("Outputs against targets", "Fit", 0, "numbers")
def regression(snapshot: Snapshot, *, split: Split = "all", output: Output = None) -> Result:
    """Plot outputs against targets. A perfect model puts every point on the line X = Y.

    Ringed points are outliers: check those rows for bad data, or collect more rows like them.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.
    output : str, optional
        The target. By default several targets share one plot, each in standard deviations from its mean.

    Returns
    -------
    Result
        Its values are ``slope``, ``offset``, ``r``, ``r_squared`` (the square of r), ``r2`` (1 - SSE/SST) and
        ``rmse``. Its table lists the outliers, worst first.
    """
    names = snapshot.problem.decoding.names
    offered = (*names, ALL_TARGETS) if len(names) > 1 else names
    picked = position_of("target", output, offered, len(offered) - 1)
    together = picked == len(names)
    if together:
        pairs, outputs = _scaled_together(snapshot, split)
    else:
        pairs = pairs_in(snapshot, split, picked)
        outputs = np.broadcast_to(picked, len(pairs.rows))
    fit, errors = agreement(pairs), pairs.errors
    far = np.flatnonzero(outlying(errors))
    far = far[np.argsort(-np.abs(errors[far]))]
    parts = parted(snapshot, pairs)
    table = _listed(snapshot, pairs.rows[far], outputs[far])
    subject = f"the {len(names)} scaled targets" if together else f'"{names[picked]}"'
    reading = sentences(
        _fit_reading(subject, split, pairs, fit, parts), _outlier_reading(snapshot, pairs.rows[far], outputs[far])
    )
    chart = _chart("in standard deviations" if together else names[picked], pairs, fit, parts, far)
    values = fit._asdict() | {"r_squared": fit.r**2, "outliers": len(far)}
    return Result(table, values, reading, [chart], {"output": choice(offered, picked)})


def _scaled_together(snapshot: Snapshot, split: str) -> tuple[Pairs, Integers]:
    """Return every target's pairs on one scale, and the target of each pair."""
    rows, each = rows_in(snapshot, split), []
    for output in range(len(snapshot.problem.decoding.names)):
        (known, *values), target = paired(snapshot, rows, output), target_of(snapshot, output)
        each.append((known, *((cells - target.mean) / target.deviation for cells in values)))
    counts = [len(known) for known, *_ in each]
    if not any(counts):
        pairs_in(snapshot, split, 0)  # says why
    return Pairs(*map(np.concatenate, zip(*each, strict=True))), np.repeat(np.arange(len(each)), counts)


def _listed(snapshot: Snapshot, rows: Integers, outputs: Integers) -> pd.DataFrame:
    assert isinstance(snapshot.problem, Fitting)
    targets, predicted = snapshot.problem.targets[rows, outputs], snapshot.outputs[rows, outputs]
    columns = {
        "split": np.array(PARTS)[snapshot.data.parts[rows]],
        "column": np.array(snapshot.problem.decoding.names)[outputs],
        "target": targets,
        "output": predicted,
        "error": targets - predicted,
    }
    return pd.DataFrame(columns, snapshot.data.table.index[rows], copy=False)


def _chart(unit: str, pairs: Pairs, fit: Agreement, parts: dict[str, Pairs], far: Integers) -> Chart:
    low, high = float(pairs.targets.min()), float(pairs.targets.max())
    across = np.array(widened(low, high, low, high))
    ringed = pairs.pick(far[:_MOST_RINGS])
    marks: list[Mark] = [Points(each.targets, each.outputs, part, part, rows=each.rows) for part, each in parts.items()]
    marks += [
        Line(across, across, "muted", "X = Y", dashed=True),
        Line(across, fit.slope * across + fit.offset, "ink", "fit"),
        Points(ringed.targets, ringed.outputs, "warning", ring=True, rows=ringed.rows),
    ]
    upwards = widened(low, high, float(pairs.outputs.min()), float(pairs.outputs.max()))
    x, y = Axis(f"target, {unit}", limits=(across[0], across[1])), Axis(f"output, {unit}", limits=upwards)
    return Chart("Outputs against targets", marks, x, y)


def _fit_reading(subject: str, split: str, pairs: Pairs, fit: Agreement, parts: dict[str, Pairs]) -> str:
    where = rows_of(split, len(pairs.rows))
    if math.isnan(fit.r2):
        return (
            f"The target for {subject} is {number(pairs.targets[0])} throughout the {where}, so there is no line "
            f"to fit and no R². The RMS error is {number(fit.rmse)}."
        )
    if math.isnan(fit.r):
        return f"The output for {subject} is {number(pairs.outputs[0])} in all {where}, whatever the target."
    scores = {part: fit.r2 if len(parts) == 1 else agreement(each).r2 for part, each in parts.items()}
    listed = [f"{score_text(r2)} on {rows_of(part)}" for part, r2 in scores.items() if not math.isnan(r2)]
    remark = ""
    if fit.r2 <= 0:
        remark = "That is no better than always guessing the mean."
    elif fit.slope < 0.8:
        remark = f"The fitted slope is {number(fit.slope, 2)}: high targets get outputs too low, and low ones too high."
    return sentences(f"R² for {subject} is {joined(listed) or score_text(fit.r2)}.", remark)


def _outlier_reading(snapshot: Snapshot, rows: Integers, outputs: Integers) -> str:
    if not len(rows):
        return ""
    row, name = int(rows[0]), snapshot.problem.decoding.names[outputs[0]]
    _, (target,), (predicted,) = paired(snapshot, rows[:1], int(outputs[0]))
    which = "is an outlier:" if len(rows) == 1 else "are outliers; the worst is"
    lacking = [f'"{snapshot.data.inputs[place].name}"' for place in np.flatnonzero(np.isnan(snapshot.data.values[row]))]
    return sentences(
        f'{counted(len(rows), "point")} {which} {row_name(snapshot, row)}, where "{name}" is {number(target)} and '
        f"the output is {number(abs(target - predicted))} too {'low' if predicted < target else 'high'}.",
        f"That row lacks {joined(lacking)}." * bool(lacking),
    )
