"""Errors by row order, and by the size of the target."""

import numpy as np

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import round_up, row_axis
from nbtrain.analyses.common.selection import output_choice, output_number
from nbtrain.analyses.common.wording import row_name, sentences
from nbtrain.analyses.probing.region import region_of
from nbtrain.analyses.result import Result
from nbtrain.analyses.scoring.agreement import Pairs, outlying, paired, pairs_in, parted, rms, tabulated
from nbtrain.charts import Axis, Chart, Mark, Points, Rule, number, percent
from nbtrain.training.snapshot import Snapshot

_LEAST_ROWS = 20
_TELLING_RATIO = 1.4


@analysis("Errors", "Fit", 51, "numbers")
def errors(snapshot: Snapshot, *, split: Split = "all", output: Output = None) -> Result:
    """Plot each row's error, target minus output, by row order and by its target.

    A good model leaves a shapeless band around zero. A drift, a wave or a funnel is something that it missed.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.
    output : str, optional
        The target; the first by default.

    Returns
    -------
    Result
        Its table has each row's ``split``, ``target``, ``output`` and ``error``. Its values are ``rmse`` and
        ``max_error``.
    """
    picked = output_number(snapshot, output)
    name, pairs = snapshot.problem.decoding.names[picked], pairs_in(snapshot, split, picked)
    (places, x), parts = row_axis(snapshot), parted(snapshot, pairs)
    worst = int(np.abs(pairs.errors).argmax())
    largest = float(pairs.errors[worst])
    reach = round_up(abs(largest) * 1.03 or 1)
    y = Axis(f"error, {name}", limits=(-reach, reach))
    in_order: list[Mark] = [Points(places[p.rows], p.errors, part, part, rows=p.rows) for part, p in parts.items()]
    by_target: list[Mark] = [Points(p.targets, p.errors, part, part, rows=p.rows) for part, p in parts.items()]
    charts = [
        Chart("Errors in order", [*in_order, Rule(y=0, color="ink")], x, y),
        Chart("Errors by target", [*by_target, Rule(y=0, color="ink")], Axis(f"target, {name}"), y),
    ]
    reading = sentences(
        f'The largest error in "{name}" is {number(largest)}, in {row_name(snapshot, pairs.rows[worst])}, against an '
        f"RMS error of {number(rms(pairs.errors))}.",
        _why_outlying(snapshot, int(pairs.rows[worst])) if outlying(pairs.errors)[worst] else "",
        _where_larger(pairs, paired(snapshot, snapshot.rows("train"), picked), name),
        _whether_alike(pairs.pick(np.argsort(places[pairs.rows], kind="stable"))),
    )
    values = {"rmse": rms(pairs.errors), "max_error": abs(largest)}
    return Result(tabulated(snapshot, pairs), values, reading, charts, {"output": output_choice(snapshot, picked)})


def _why_outlying(snapshot: Snapshot, row: int) -> str:
    """Say whether an outlier lies far from the training rows, or is more likely a bad value."""
    if snapshot.data.fitted(snapshot.recipe)[row]:
        return "It is an outlier although the model learnt from it, so check its values."
    region, values = region_of(snapshot), snapshot.data.values[[row]]
    if region.distances(values)[0] > region.reach:
        return "That outlier lies far from every training row: collect more rows like it."
    return "That outlier lies among training rows, so check its values."


def _where_larger(pairs: Pairs, training: Pairs, name: str) -> str:
    """Say which end of the target's range has clearly larger errors than the rest, if either has."""
    found, sizes = [], pairs.errors
    for place, value in enumerate(np.quantile(pairs.targets, [0.1, 0.25, 0.75, 0.9])):
        cut, side = float(value), 1 if place > 1 else -1
        rounded = float(f"{cut:.3g}")
        cut = rounded if abs(rounded - cut) < 0.01 * np.ptp(pairs.targets) else cut
        beyond = side * pairs.targets > side * cut
        if _LEAST_ROWS <= beyond.sum() <= len(beyond) - _LEAST_ROWS and (elsewhere := rms(sizes[~beyond])):
            found.append((rms(sizes[beyond]) / elsewhere, cut, side))
    ratio, cut, side = max(found, default=(0, 0, 0))
    if ratio < _TELLING_RATIO:
        return ""
    share = float((side * training.targets > side * cut).mean())
    return (
        f'Where "{name}" is {"above" if side > 0 else "below"} {cut:,.8g}, errors are {number(ratio, 2)} times as '
        f"large as elsewhere, and {'only ' * (share < 0.15)}{percent(share)} of the training rows are there."
    )


def _whether_alike(pairs: Pairs) -> str:
    """Say whether each error clearly resembles the one before."""
    centred = pairs.errors - pairs.errors.mean()
    likeness = centred[1:] @ centred[:-1] / (centred @ centred)
    if not likeness > max(0.3, 4 / np.sqrt(len(centred))):
        return ""
    return f"Neighbouring rows have like errors (correlation {number(likeness, 2)}), so their order holds information."
