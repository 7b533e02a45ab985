"""One output over two inputs."""

from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, analysis
from nbtrain.analyses.common.selection import by_part, sampled
from nbtrain.analyses.common.wording import row_name, sentences
from nbtrain.analyses.probing.probe import Probe
from nbtrain.analyses.probing.region import Region, nearest_distances, reach_of, region_of
from nbtrain.analyses.probing.subjects import output_label, output_shown, subject, unmoved
from nbtrain.analyses.probing.what_if import At, Row, axis_of, input_number, plain, point_of, sliders, spelt
from nbtrain.analyses.result import Choice, Result
from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.charts import Axis, Chart, Grid, Line, Mark, Points, number, percent
from nbtrain.errors import NbtrainError
from nbtrain.options import Option
from nbtrain.problems.supervised import Supervised
from nbtrain.training.snapshot import Snapshot

_WORK = 6e7  # activations, for an averaged surface
_FEWEST_ROWS = 20
_DRAWN_ROWS = 600
_NEIGHBOURS = 600
_CATEGORY_WIDTH = 9  # columns of the picture


class _Plane(NamedTuple):
    """What stays the same while the sliders move."""

    inputs: list[int]
    spans: list[Floats]
    values: Floats  # a row for each point of the grid, with the first input running fastest
    moved: Mask  # the scaled columns of `inputs`
    places: Floats  # of the grid, in those columns
    gaps: Floats  # from each point to the training rows in those columns alone, in reaches


@analysis("Contours", "Inputs", 1, "layers")
def contours(
    snapshot: Snapshot,
    *,
    x: Annotated[str | None, Option("The input across.", columns=True)] = None,
    y: Annotated[str | None, Option("The input upwards.", columns=True)] = None,
    output: Output = None,
    average: Annotated[bool, Option("Average over the training rows, in place of holding the other inputs.")] = False,
    at: At = None,
    row: Row = None,
    points: Annotated[int, Option("The steps along each axis.", 2, 200)] = 50,
) -> Result:
    """Show one output, or the probability of one class, in colour over two inputs.

    The other inputs are held at their sliders, or the output is averaged over the training rows (partial
    dependence). Where the picture is faded, no training row is near, and the colour is a guess.

    Parameters
    ----------
    x, y : str, optional
        The inputs on the axes. By default, the two that alone explain most of the target.
    output : str, optional
        The target or class.
    average : bool
        Whether to average over the training rows.
    at : mapping, optional
        Values for the other inputs. The default is each one's median, or commonest category.
    row : int, optional
        The position of a row whose values replace those defaults.
    points : int
        The steps along each axis.

    Returns
    -------
    Result
        The table is the surface, with `y` down its index and `x` along its columns. The values are ``x``, ``y``,
        ``at``, ``lowest``, ``highest``, ``faded`` (the share of the surface that is far from training rows) and
        ``rows`` (how many were averaged).
    """
    region, (shown, controls) = region_of(snapshot), output_shown(snapshot, output)
    point = point_of(region, at, row)
    inputs = _axes(snapshot, region, shown, x, y)
    if (key := ("contours", *inputs, points)) != snapshot.memo.get("contours", [None])[0]:
        snapshot.memo["contours"] = key, _plane(region, inputs, points)
    plane: _Plane = snapshot.memo["contours"][1]
    others = [place for place in range(len(point)) if place not in inputs]
    average = average and bool(others)
    if average:
        surface, rows = _averaged(Probe.of(snapshot), region, plane)
        gaps, of = plane.gaps, f"a sample of {rows:,} of " * (rows < len(region.rows))
        setting = f"Averaged over {of}the {len(region.rows):,} training rows, "
    else:
        values = plane.values.copy()
        values[:, others] = point[others]
        surface, rows = snapshot.predictor.evaluate(values).T, 0
        gaps = np.maximum(plane.gaps, _gaps_at(region, plane, point)) if others else plane.gaps
        held = "as set" if at else "at typical values" if row is None else f"as in {row_name(snapshot, row)}"
        setting = f"With the other inputs {held}, " if others else ""
    heights, far = surface[shown], gaps > 1
    columns = [region.columns[place] for place in inputs]
    labels = [pd.Index([plain(c, v) for v in span], name=c.name) for c, span in zip(columns, plane.spans, strict=True)]
    if len(inputs) == 2:
        table = pd.DataFrame(heights.reshape(len(labels[1]), -1), labels[1], labels[0])
        chart = _surface(snapshot, region, plane, shown, heights, gaps)
    else:
        table = pd.DataFrame({snapshot.problem.decoding.names[shown]: heights}, labels[0])
        marks = [(Points if columns[0].categories else Line)(plane.spans[0], heights)]
        chart = Chart("Response", marks, axis_of(columns[0]), Axis(output_label(snapshot, shown)), width=2)
    names = [column.name for column in columns]
    found: dict[str, Any] = {
        "x": names[0],
        "y": names[1] if len(names) > 1 else None,
        "at": {} if average else {region.names[n]: plain(region.columns[n], point[n]) for n in others},
        "lowest": float(heights.min()),
        "highest": float(heights.max()),
        "faded": float(far.mean()),
        "rows": rows,
    }
    controls |= {
        "x": Choice(found["x"], region.names),
        "y": Choice(found["y"], region.names) if len(names) > 1 else None,
        "at": None if average or not others else sliders(region, point, others),
        "row": None,
        "points": None,
    }
    if not others:
        controls["average"] = None
    reading = unmoved(snapshot, shown, np.ptp(heights), " here") or _reading(
        setting + subject(snapshot, [shown]), region, plane, heights, far
    )
    return Result(
        table, found, sentences(reading, _unheard_of(snapshot, region, shown, heights[~far])), [chart], controls
    )


def _axes(snapshot: Snapshot, region: Region, output: int, x: str | None, y: str | None) -> list[int]:
    """Return the inputs on the axes. The default follows from the data, so it stays put while the weights move."""
    given = [None if name is None else input_number(region, name) for name in (x, y)]
    if len(region.columns) == 1:
        return [0]
    if given[0] is not None and given[0] == given[1]:
        raise NbtrainError(f'x and y are both "{x}". Choose two different inputs.')
    if (key := f"contours order {output}") not in snapshot.memo:
        assert isinstance(snapshot.problem, Supervised)
        sample = region.sample[:1000]
        targets = snapshot.problem.targets[region.rows[: len(sample)], output]
        explained = [_explained(column, targets) for column in sample.T]
        snapshot.memo[key] = np.lexsort((np.negative(explained), ~region.numeric, region.high == region.low)).tolist()
    if given == [None, None]:
        return sorted(snapshot.memo[key][:2])
    spare = (place for place in snapshot.memo[key] if place not in given)
    return [next(spare) if place is None else place for place in given]


def _explained(column: Floats, targets: Floats) -> float:
    """Return the targets' sum of squares that lies between eight bins of an input."""
    known = ~np.isnan(column + targets)
    if not known.any():
        return 0.0
    bins = 8 * np.searchsorted(np.sort(column[known]), column[known]) // known.sum()
    return float(np.nansum(np.bincount(bins, targets[known] - targets[known].mean()) ** 2 / np.bincount(bins)))


def _plane(region: Region, inputs: list[int], points: int) -> _Plane:
    spans = [region.span(place, points) for place in inputs]
    mesh = np.column_stack([each.ravel() for each in np.meshgrid(*spans)])
    values = np.empty((len(mesh), len(region.columns)), order="F")
    values[:], values[:, inputs] = region.typical, mesh
    moved = region.scaled.columns_of(*inputs)
    places, landmarks = region.places(values)[:, moved], region.landmarks[:, moved]
    return _Plane(inputs, spans, values, moved, places, nearest_distances(places, landmarks) / reach_of(landmarks))


def _averaged(probe: Probe, region: Region, plane: _Plane) -> tuple[Floats, int]:
    rows = region.rows[: max(int(_WORK / probe.cost / len(plane.values)), _FEWEST_ROWS)]
    chunks = probe.about(region.values[rows]).outputs(plane.moved, probe.scaled(plane.values))
    return np.hstack([outputs.mean(axis=2) for outputs in chunks]), len(rows)


def _gaps_at(region: Region, plane: _Plane, point: Floats) -> Floats:
    """Return the distance, in reaches, from each point of one slice to the training rows."""
    apart = np.linalg.norm((region.landmarks - region.places(point[None]))[:, ~plane.moved], axis=1)
    nearest = np.argsort(apart)[:_NEIGHBOURS]
    landmarks = np.column_stack([region.landmarks[nearest][:, plane.moved], apart[nearest]])
    return nearest_distances(np.pad(plane.places, [(0, 0), (0, 1)]), landmarks) / region.reach


def _surface(snapshot: Snapshot, region: Region, plane: _Plane, output: int, heights: Floats, gaps: Floats) -> Chart:
    columns = [region.columns[place] for place in plane.inputs]
    (xs, across), (ys, up) = map(_stretched, plane.spans, [bool(column.categories) for column in columns])
    cells = up[:, None] * len(plane.spans[0]) + across
    chance = "classes" in snapshot.capabilities
    label = output_label(snapshot, output)
    grid = Grid(
        xs,
        ys,
        heights[cells],
        label,
        limits=(0, 1) if chance else None,
        faded=np.clip(1.2 * gaps[cells] - 0.9, 0, 1),
        contours=not any(column.categories for column in columns),
    )
    marks: list[Mark] = [grid, *_dots(snapshot, region, plane.inputs, output)]
    note = "Faded: far from the training rows." if (gaps > 1).any() else ""
    if (count := int(snapshot.problem.usable.sum())) > _DRAWN_ROWS:
        note += f" Dots: a sample of the {count:,} rows."
    title = f"{label[0].upper() + label[1:] if chance else label} over {columns[0].name} and {columns[1].name}"
    return Chart(title, marks, axis_of(columns[0]), axis_of(columns[1]), width=2, height=1.3, note=note.strip())


def _stretched(span: Floats, categorical: bool) -> tuple[Floats, Integers]:
    """Return even steps to draw, and which of `span` each shows. A category or a constant is a band one unit wide."""
    if len(span) > 1 and not categorical:
        return span, np.arange(len(span))
    steps = np.arange(len(span) * _CATEGORY_WIDTH)
    return span[0] - 0.5 + (steps + 0.5) / _CATEGORY_WIDTH, steps // _CATEGORY_WIDTH


def _dots(snapshot: Snapshot, region: Region, inputs: list[int], output: int) -> list[Points]:
    """Return a sample of the rows: by part or, for classes, by whether they belong to the class shown."""
    problem = snapshot.problem
    if "contours rows" not in snapshot.memo:
        snapshot.memo["contours rows"] = sampled(snapshot.rows(), _DRAWN_ROWS)[0]
    rows = snapshot.memo["contours rows"]
    rows = rows[~region.beyond(region.values[rows])[:, inputs].any(axis=1)]  # others would lie off the surface
    kinds = [(within, name, name) for name, within in by_part(snapshot, rows)]
    if "classes" in snapshot.capabilities and isinstance(problem, Supervised):
        names, own = problem.decoding.names, problem.targets[rows, output] > 0.5
        kinds = [
            (~own, "ink", names[1 - output] if len(names) == 2 else "other classes"),
            (own, "warning", names[output]),
        ]
    x, y = region.values[rows][:, inputs].T
    return [Points(x[are], y[are], *look, size="small", rows=rows[are]) for are, *look in kinds if are.any()]


def _reading(opening: str, region: Region, plane: _Plane, heights: Floats, far: Mask) -> str:
    among = np.flatnonzero(~far | far.all())
    ends = []
    for end in among[heights[among].argmin()], among[heights[among].argmax()]:
        where = ", ".join(spelt(region.columns[place], plane.values[end, place]) for place in plane.inputs)
        ends.append(f"{number(heights[end])} ({where})")
    sentence = f"{opening[0].upper()}{opening[1:]} runs from {ends[0]} to {ends[1]}"
    if far.all():
        return f"{sentence}. No training row is near this slice, so all of it is a guess."
    if far.any():
        return f"{sentence} near the training rows. The faded {percent(far.mean())} of the picture is a guess."
    return f"{sentence}."


def _unheard_of(snapshot: Snapshot, region: Region, output: int, heights: Floats) -> str:
    """Warn where the unfaded surface goes well past every target."""
    assert isinstance(snapshot.problem, Supervised)
    if (key := f"contours targets {output}") not in snapshot.memo:
        targets = snapshot.problem.targets[region.rows, output]
        snapshot.memo[key] = np.nanmin(targets), np.nanmax(targets)
    low, high = snapshot.memo[key]
    if low == high or not (np.abs(heights - np.clip(heights, low, high)) > 0.1 * (high - low)).any():
        return ""
    return f"Training targets run only from {number(low)} to {number(high)}, so doubt what lies beyond that."
