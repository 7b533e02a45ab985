"""Following presses and drags on a plot."""

from collections.abc import Callable
from typing import NamedTuple

import ipywidgets as widgets

from nbtrain.charts.scene import Scene
from nbtrain.ui.style import box, html

# Types the time and place of the press, and the place now, into the text field beside the pad.
_REPORT = """
const box = this.getBoundingClientRect(), field = this.closest('.nbtrain-pointer').querySelector('input');
const at = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
if (event.type == 'pointerdown' && !event.button) {
  this.setPointerCapture(event.pointerId);
  this.press = [event.timeStamp, ...at];
}
if (this.hasPointerCapture(event.pointerId)) {
  field.value = [...this.press, ...at].join(' ');
  field.dispatchEvent(new Event('input', {bubbles: true}));
}"""


class Touch(NamedTuple):
    """The pointer, held down at a place from 0 to 1 across a scene. ``scene.x.value(x)`` is the number there."""

    scene: Scene
    x: float
    y: float
    dragged: bool


class Pointer:
    """A clear pad over a plot, which reports the pointer while its button is down.

    bqplot can report where a click is or where a drag is, but not both on one plot. The browser sends only the
    latest value of a field while the kernel is busy, so a fast drag builds no queue.
    """

    def __init__(self, on_move: Callable[[float, float, bool], None]) -> None:
        self._on_move = on_move
        self._press: float | None = None
        self._field = widgets.Text(_dom_classes=("nbtrain-hidden",))
        self._field.observe(self._moved, "value")
        pad = html("nbtrain-pad", f'<div onpointerdown="{_REPORT}" onpointermove="{_REPORT}"></div>')
        self.widget = box("nbtrain-pointer", pad, self._field)

    def _moved(self, _: object) -> None:
        press, first_x, first_y, x, y = map(float, self._field.value.split())
        if press != self._press:
            self._press = press
            self._on_move(first_x, first_y, False)
        if (x, y) != (first_x, first_y):
            self._on_move(min(max(x, 0), 1), min(max(y, 0), 1), True)
