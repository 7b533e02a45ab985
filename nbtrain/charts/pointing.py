"""What it means to point at a place in a scene, given from 0 to 1 across the plot."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from nbtrain.arrays import Floats, Integers
from nbtrain.charts.chart import Chart
from nbtrain.charts.marks import Cells, Grid, Line, Points, Sets
from nbtrain.charts.scene import Scene

_REACH = 0.06  # of the plot's height


class Choice(NamedTuple):
    """A value for an option, or for the entry `key` of an option that is a mapping."""

    option: str
    key: str | None
    value: Any


def responds(chart: Chart) -> bool:
    """Tell whether pointing at a chart can mean anything."""
    return any(getattr(mark, name, None) is not None for mark in chart.marks for name in ("rows", "sets"))


def rows_at(scene: Scene, x: float, y: float) -> Integers | None:
    """Find the rows of the point or cell at a place: none on a miss, and None if the chart has no rows."""
    found: list[tuple[float, Integers]] = []
    for mark in scene.chart.marks:
        if isinstance(mark, Points) and mark.rows is not None:
            shown = scene.shown[mark]
            across, up = scene.x.place(np.ravel(mark.x)[shown]), scene.y.place(np.ravel(mark.y)[shown])
            distance, index = _nearest(np.hypot((across - x) * scene.aspect, up - y))
            found.append((distance / _REACH, np.ravel(mark.rows)[shown[index : index + 1]]))
        elif isinstance(mark, Cells) and mark.rows is not None:
            across, up = np.ravel(mark.x) - scene.x.value(x), np.ravel(mark.y) - scene.y.value(y)
            distance, index = _nearest(np.hypot(across, up))
            found.append((distance / 0.71, np.asarray(mark.rows[index], dtype=np.intp)))
    if not found:
        return None
    miss, rows = min(found, key=lambda candidate: candidate[0])
    return rows if miss <= 1 else rows[:0]


def choices_at(scene: Scene, x: float, y: float) -> list[Choice]:
    """Find the value that each option takes from the nearest point that sets it."""
    best: dict[tuple[str, str | None], tuple[float, Any]] = {}
    for sets, distances in _candidates(scene, x, y):
        distance, index = _nearest(distances)
        if distance < best.get((sets.option, sets.key), (np.inf, None))[0]:
            best[sets.option, sets.key] = distance, np.ravel(sets.values)[index : index + 1].tolist()[0]
    return [Choice(option, key, value) for (option, key), (_, value) in best.items()]


def _candidates(scene: Scene, x: float, y: float) -> Iterator[tuple[Sets, Floats]]:
    for mark in scene.chart.marks:
        if isinstance(mark, Line | Points | Grid) and mark.sets is not None:
            across, up = np.abs(scene.x.place(mark.x) - x), np.abs(scene.y.place(mark.y) - y)
            if isinstance(mark.sets, tuple):
                yield from zip(mark.sets, (across, up), strict=True)
            else:
                yield mark.sets, across if mark.sets.nearest == "x" else np.hypot(across * scene.aspect, up)


def _nearest(distances: Floats) -> tuple[float, int]:
    if np.isnan(distances).all():
        return np.inf, 0
    index = int(np.nanargmin(distances))
    return float(distances[index]), index
