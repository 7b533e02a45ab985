"""What if: the output along each input through one point, and the point that meets a goal."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, analysis
from nbtrain.analyses.common.wording import joined, row_name
from nbtrain.analyses.probing.goal_seek import seek
from nbtrain.analyses.probing.region import Region, nearest_distances, region_of
from nbtrain.analyses.probing.subjects import output_label, output_shown, subject, unmoved
from nbtrain.analyses.probing.what_if import At, Row, axis_of, input_number, plain, point_of, sliders, spelt
from nbtrain.analyses.result import Choice, Result
from nbtrain.arrays import Floats, Mask
from nbtrain.charts import Axis, Chart, Line, Mark, Points, Rule, Sets, number
from nbtrain.errors import NbtrainError, listing
from nbtrain.options import Option
from nbtrain.problems.supervised import Supervised
from nbtrain.training.snapshot import Snapshot

_POINTS = 41
_MOST_CURVES = 24
_REACHED = 1e-3  # of the output's standard deviation
_HOMING = 0.02


class _Curve(NamedTuple):
    place: int
    steps: Floats
    outputs: Floats
    inside: Mask


@analysis("Profiler", "Inputs", 2, "layers")
def profiler(
    snapshot: Snapshot,
    *,
    output: Output = None,
    at: At = None,
    row: Row = None,
    goal: Annotated[
        float | Literal["highest", "lowest"] | None, Option("The output to find inputs for: a value, or an extreme.")
    ] = None,
    hold: Annotated[tuple[str, ...], Option("The inputs that goal seek must leave as they are.", columns=True)] = (),
    inputs: Annotated[tuple[str, ...] | None, Option("The inputs to draw; else up to 24.", columns=True)] = None,
) -> Result:
    """Ask what if: move any input, and see the output and the curve of every other input move with it.

    Each curve is the output along one input, with the others held. It is dashed where no training row is near.
    Goal seek finds inputs, among the training rows, that give a wanted, the highest or the lowest output.

    Parameters
    ----------
    output : str, optional
        The target or class.
    at : mapping, optional
        Values of the inputs. The default is each one's median, or commonest category.
    row : int, optional
        The position of a row whose values replace those defaults.
    goal : float, "highest" or "lowest", optional
        The output to seek. Of the answers for a value, one near the starting point is preferred.
    hold : str or list of str
        The inputs that goal seek may not change.
    inputs : list of str, optional
        The inputs to draw. By default all, or the 24 that move the output most.

    Returns
    -------
    Result
        The table holds the curves, in the columns ``input``, ``value``, ``output`` and ``inside``. The values are
        ``at`` (every input, after any goal seek), ``prediction``, ``outputs`` (all of them), ``inside`` and, with a
        goal, ``reached``.
    """
    region, (shown, controls) = region_of(snapshot), output_shown(snapshot, output)
    point, held = point_of(region, at, row), [input_number(region, name) for name in hold]
    free = ~np.isin(np.arange(len(point)), held)
    spread = float(np.nanstd(snapshot.predictor.evaluate(region.sample[:500])[:, shown])) or 1.0
    if goal is not None:
        point = _sought(snapshot, region, shown, point, free, goal, spread)
    drawn = [input_number(region, name) for name in inputs] if inputs else _drawn(snapshot, region, shown)
    curves = _curves(snapshot, region, shown, point, drawn)
    outputs = snapshot.predictor.evaluate(point[None])[0]
    prediction, inside = float(outputs[shown]), bool(_inside(region, point[None])[0])
    table = pd.DataFrame(
        [
            (region.names[curve.place], plain(region.columns[curve.place], step), height, near)
            for curve in curves
            for step, height, near in zip(*(each.tolist() for each in curve[1:]), strict=True)
        ],
        columns=["input", "value", "output", "inside"],
    )
    values: dict[str, Any] = {
        "at": {column.name: plain(column, value) for column, value in zip(region.columns, point, strict=True)},
        "prediction": prediction,
        "outputs": dict(zip(snapshot.problem.decoding.names, outputs.tolist(), strict=True)),
        "inside": inside,
    }
    name = subject(snapshot, [shown])
    if goal is None:
        sentences = [f"{_origin(snapshot, shown, bool(at), row)} {name} is {number(prediction, 4)}."]
        swing = max(float(np.ptp(curve.outputs)) for curve in curves)
        sentences.append(unmoved(snapshot, shown, swing, " here") or _strongest(region, curves))
    else:
        values["reached"] = inside and (isinstance(goal, str) or abs(prediction - goal) <= _REACHED * spread)
        sentences = [_outcome(region, name, goal, values, point, free)]
    if not inside:
        sentences.append("This point is outside the training data, so the output is a guess.")
    if len(drawn) < len(point) and not inputs:
        sentences.append(f"The curves are those of the {len(drawn)} of {len(point):,} inputs that matter most.")
    movable = drawn if goal is None else held
    y = _heights(snapshot, region, shown, curves, prediction)
    charts = [_chart(region, curve, point, prediction, y, curve.place in movable, goal) for curve in curves]
    controls |= {"at": sliders(region, point, movable), "inputs": None}
    controls["hold"] = None if goal is None else Choice(tuple(region.names[n] for n in held), region.names)
    return Result(table, values, " ".join(sentences), charts, controls)


def _sought(
    snapshot: Snapshot, region: Region, output: int, start: Floats, free: Mask, goal: float | str, spread: float
) -> Floats:
    if not free.any():
        raise NbtrainError("Every input is held, so goal seek has nothing to change. Take one out of hold.")

    def miss(points: Floats) -> Floats:
        outputs = snapshot.predictor.evaluate(points)[:, output]
        misses: Floats = (
            np.abs(outputs - goal) if isinstance(goal, float) else outputs if goal == "lowest" else -outputs
        )
        return misses / spread

    if isinstance(goal, str):
        return seek(region, start, free, miss)
    near = seek(region, start, free, miss, _HOMING)
    return near if miss(near[None])[0] <= _REACHED else seek(region, start, free, miss)


def _inside(region: Region, points: Floats) -> Mask:
    near = nearest_distances(region.places(points), region.landmarks) <= region.reach
    inside: Mask = near & ~region.beyond(points).any(axis=1)
    return inside


def _along(point: Floats, place: int, steps: Floats) -> Floats:
    points = np.tile(point, (len(steps), 1))
    points[:, place] = steps
    return points


def _drawn(snapshot: Snapshot, region: Region, output: int) -> list[int]:
    """Return the inputs that move the output most at the typical point, which does not move with the sliders."""
    places = range(len(region.columns))
    if len(places) <= _MOST_CURVES:
        return list(places)
    if (key := f"profiler {output}") not in snapshot.memo:
        lines = [_along(region.typical, place, region.span(place, 7)) for place in places]
        outputs = snapshot.predictor.evaluate(np.vstack(lines))[:, output]
        swings = [-np.ptp(each) for each in np.split(outputs, np.cumsum(list(map(len, lines)))[:-1])]
        snapshot.memo[key] = sorted(np.argsort(swings, kind="stable")[:_MOST_CURVES].tolist())
    return list(snapshot.memo[key])


def _curves(snapshot: Snapshot, region: Region, output: int, point: Floats, drawn: list[int]) -> list[_Curve]:
    spans = [region.span(place, _POINTS) for place in drawn]
    points = np.vstack([_along(point, place, steps) for place, steps in zip(drawn, spans, strict=True)])
    ends = np.cumsum(list(map(len, spans)))[:-1]
    outputs, inside = snapshot.predictor.evaluate(points)[:, output], _inside(region, points)
    return list(map(_Curve, drawn, spans, np.split(outputs, ends), np.split(inside, ends)))


def _heights(snapshot: Snapshot, region: Region, output: int, curves: list[_Curve], prediction: float) -> Axis:
    """Return one axis for all the curves. It spans the targets, so that it seldom moves with the sliders."""
    assert isinstance(snapshot.problem, Supervised)
    targets = snapshot.problem.targets[region.rows[: len(region.sample)], output]
    heights = np.concatenate([targets, [prediction], *(curve.outputs for curve in curves)])
    low, high = np.percentile(heights[np.isfinite(heights)], [0, 100]).tolist()
    margin = 0.04 * (high - low) or 1
    label = "probability" if "classes" in snapshot.capabilities else output_label(snapshot, output)
    return Axis(label, limits=(low - margin, high + margin))


def _chart(
    region: Region, curve: _Curve, point: Floats, prediction: float, y: Axis, movable: bool, goal: float | str | None
) -> Chart:
    column, value = region.columns[curve.place], point[curve.place]
    sets = Sets("at", column.categories or curve.steps, key=column.name) if movable else None
    marks: list[Mark] = [Rule(y=goal if isinstance(goal, float) else prediction)]
    if column.categories:
        marks += [
            Points(curve.steps, curve.outputs, "muted", sets=sets),
            Points(curve.steps[curve.inside], curve.outputs[curve.inside]),
        ]
    else:
        known = np.where(curve.inside, curve.outputs, np.nan)
        marks += [Line(curve.steps, curve.outputs, dashed=True, faint=True, sets=sets), Line(curve.steps, known)]
    marks.append(Points([value], [prediction], "warning", size="large"))
    shown = plain(column, value)
    title = "missing" if shown is None else shown if isinstance(shown, str) else f"at {number(shown)}"
    return Chart(title, marks, axis_of(column), y, width=0.5, height=0.65)


def _origin(snapshot: Snapshot, output: int, moved: bool, row: int | None) -> str:
    if moved or row is None:
        return "At these inputs," if moved else "At typical inputs,"
    assert isinstance(snapshot.problem, Supervised)
    targets, label = snapshot.problem.targets[row], row_name(snapshot, row)
    if np.isnan(targets[output]) or ("classes" in snapshot.capabilities and not targets.any()):
        return f"For {label},"
    if "classes" in snapshot.capabilities:
        return f'For {label}, whose class is "{snapshot.problem.decoding.names[targets.argmax()]}",'
    return f"For {label}, whose target is {number(targets[output], 4)},"


def _strongest(region: Region, curves: list[_Curve]) -> str:
    known = [curve._replace(outputs=curve.outputs[curve.inside]) for curve in curves if curve.inside.sum() > 1]
    curve = max(known or curves, key=lambda curve: np.ptp(curve.outputs))
    return (
        f'From here "{region.names[curve.place]}" alone can move it furthest{" among training rows" * bool(known)}, '
        f"between {number(curve.outputs.min())} and {number(curve.outputs.max())}."
    )


def _outcome(region: Region, name: str, goal: float | str, values: dict[str, Any], point: Floats, free: Mask) -> str:
    places = np.flatnonzero(free)
    where = joined((spelt(region.columns[place], point[place]) for place in places), 10)
    held = f", with {listing(np.array(region.names)[~free], 4)} held" * bool((~free).any())
    found = number(values["prediction"], 4)
    if not values["inside"]:
        return f"No point among the training rows was found{held}. At the nearest, {name} is {found}: {where}."
    if isinstance(goal, str):
        return f"Within the training region{held}, the {goal} found for {name} is {found}, at {where}."
    if values["reached"]:
        return f"Goal reached{held}: {name} is {found} at {where}."
    return f"{number(goal, 4)} is out of reach in the training region{held}. The nearest is {found}, at {where}."
