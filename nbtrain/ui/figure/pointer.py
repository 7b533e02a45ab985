"""Following presses and drags on a plot."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bqplot.interacts import BrushSelector

from nbtrain.charts.scene import Scene


class Touch(NamedTuple):
    """The pointer, held down at a place from 0 to 1 across a scene. ``scene.x.value(x)`` is the number there."""

    scene: Scene
    x: float
    y: float
    dragged: bool


class Pointer:
    """Reports the pointer while its button is down.

    bqplot reports no pointer position, but an invisible brush reports its box. That starts as the point pressed,
    and from then on the pointer is at the corner across from it.
    """

    def __init__(self, scales: dict[str, Any], on_move: Callable[[float, float, bool], None]) -> None:
        self.brush = BrushSelector(x_scale=scales["x"], y_scale=scales["y"])
        self._on_move = on_move
        self._pressed = self._last = (-1.0, -1.0)
        self.brush.observe(self._moved, ["selected_x", "selected_y", "brushing"])

    def _moved(self, _: object) -> None:
        across, up = self.brush.selected_x, self.brush.selected_y
        if across is None or up is None:
            self._pressed = self._last = (-1.0, -1.0)
            return
        sides = (across.tolist(), up.tolist())
        dragged = all(min(abs(end - at) for end in ends) < 1e-6 for ends, at in zip(sides, self._pressed, strict=True))
        if not dragged:
            self._pressed = (sides[0][0], sides[1][0])
        x, y = (low + high - at for (low, high), at in zip(sides, self._pressed, strict=True))
        if (x, y) != self._last:
            self._last = (x, y)
            self._on_move(x, y, dragged)
