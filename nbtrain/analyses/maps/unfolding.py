"""Prototypes drawn over the data, in a plane that holds still while they move."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from nbtrain.analyses.common.axes import widened
from nbtrain.analyses.common.selection import sampled
from nbtrain.analyses.maps.overlay import MOST_COLORS, Labels
from nbtrain.analyses.maps.tiles import Tiles
from nbtrain.arrays import Floats, Mask
from nbtrain.charts import Axis, Chart, Color, Mark, Points, Segments, percent
from nbtrain.problems.problem import Problem

_MOST_ROWS = 2000


class _Plane(NamedTuple):
    centre: Floats
    axes: Floats
    shares: Floats


_planes: WeakKeyDictionary[Problem, _Plane] = WeakKeyDictionary()


def unfolding(tiles: Tiles, labels: Labels | None) -> Chart:
    """Draw the rows and the net of prototypes: on the inputs if there are two, and else on principal components."""
    rows, note = sampled(tiles.rows, _MOST_ROWS)
    inputs = tiles.snapshot.data.inputs
    if len(inputs) == 2 and not any(column.categories for column in inputs):
        points, nodes = tiles.snapshot.data.values[rows], tiles.problem.unprepared(tiles.prototypes).to_numpy()
        names = [column.name for column in inputs]
    else:
        plane = _plane(tiles)
        points, nodes = ((each - plane.centre) @ plane.axes for each in (tiles.problem.points(rows), tiles.prototypes))
        names = [f"component {place + 1}, {percent(share)} of the variance" for place, share in enumerate(plane.shares)]
    groups: list[tuple[Mask, Color, str]] = [(np.ones(len(rows), bool), "muted", "rows")]
    if labels and 0 < len(labels.names) <= MOST_COLORS:
        kinds = labels.values[rows]
        groups = [(np.isnan(kinds), "muted", ""), *((kinds == n, n, name) for n, name in enumerate(labels.names))]
    elif not tiles.network.topology and tiles.network.nodes <= MOST_COLORS:
        groups = [(tiles.snapshot.outputs[rows, 0] == node, node, f"node {node}") for node in tiles.index]
    marks: list[Mark] = [
        Points(points[these, 0], points[these, 1], color, name, size="small", rows=rows[these])
        for these, color, name in groups
    ]
    (first, second), (across, up) = tiles.links, nodes.T
    marks.append(Segments(across[first], up[first], across[second], up[second], "ink"))
    marks.append(Points(across, up, "ink", "prototypes", size="small" if tiles.network.topology else "large"))
    ends = zip(np.fmin.reduce(points).tolist(), np.fmax.reduce(points).tolist(), strict=True)
    x, y = (Axis(name, limits=widened(*each, *each)) for name, each in zip(names, ends, strict=True))
    return Chart("Prototypes over the data", marks, x, y, note=note)


def _plane(tiles: Tiles) -> _Plane:
    if tiles.problem not in _planes:
        points = tiles.problem.points(sampled(tiles.snapshot.rows("train"), _MOST_ROWS)[0])
        centre = points.mean(axis=0)
        _, lengths, axes = np.linalg.svd(points - centre, full_matrices=False)
        lacking = max(2 - len(lengths), 0)  # one input has one component
        shares = np.pad(lengths**2 / ((lengths**2).sum() or 1), (0, lacking))
        _planes[tiles.problem] = _Plane(centre, np.pad(axes[:2].T, ((0, 0), (0, lacking))), shares[:2])
    return _planes[tiles.problem]
