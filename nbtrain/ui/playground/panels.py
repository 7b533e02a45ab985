"""The playground's controls."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, get_args
from urllib.parse import quote

from nbtrain.analyses.result import Choice
from nbtrain.charts.palette import paint
from nbtrain.errors import counted
from nbtrain.options import settings_of
from nbtrain.ui.controls import Field, Menu, button, control
from nbtrain.ui.playground.choices import MOST_LAYERS, MOST_NEURONS, Choices
from nbtrain.ui.playground.experiment import Experiment
from nbtrain.ui.playground.shapes import CLASSES, REACH, ShapeName, scatter
from nbtrain.ui.style import box, html, styled
from nbtrain.ui.workbench.parts import put

_MAIN = {
    "training": {"description": "Pause", "icon": "pause", "tooltip": "Pause at the last whole epoch."},
    "paused": {"description": "Resume", "icon": "play", "tooltip": "Go on from this epoch."},
}
_TRAIN = {"description": "Train", "icon": "play", "tooltip": "Train the network."}
_MENUS = {
    "noise": (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5),
    "learning_rate": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "pace": (2, 5, 20, 60, 200),
}
_SHAPES = {
    "circle": "A disc inside a ring. How few neurons can fence it in?",
    "xor": "Opposite corners match, so no straight line will do.",
    "blobs": "Two clouds, which a straight line divides.",
    "spirals": "Two arms wound together: a job for a larger network.",
    "blank": "An empty square, for points of your own.",
}
_PENS = {"blue": "Draw blue points.", "orange": "Draw orange points.", "erase": "Rub points out."}


class Toolbar:
    """Train, Step and Reset, the epoch, and how to train."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._main = styled(button("Train", "", self._toggle, primary=True), "nbp-main")
        self._buttons = [
            self._main,
            button("Step", "Train for one epoch.", experiment.step, "step-forward"),
            button("Reset", "Start again, from other initial weights.", experiment.reset, "undo"),
        ]
        self._epoch = html("nbp-epoch")
        self._fields = {name: _field(experiment, name) for name in ("transfer", "trainer", "learning_rate", "pace")}
        fields = box("nbtrain-options", *(field.widget for field in self._fields.values()))
        self.widget = box("nbp-toolbar", *self._buttons, self._epoch, fields)

    def draw(self) -> None:
        experiment = self._experiment
        put(self._main, **_MAIN.get(experiment.state, _TRAIN))
        for each in self._buttons:
            each.disabled = experiment.player is None
        for name, field in self._fields.items():
            field.show(getattr(experiment.choices, name))
        self._fields["learning_rate"].disabled = not experiment.choices.takes_a_rate

    def show_epoch(self, epoch: int) -> None:
        self._epoch.value = f"epoch <b>{epoch:,}</b>"

    def _toggle(self) -> None:
        (self._experiment.pause if self._experiment.state == "training" else self._experiment.start)()


class DataPanel:
    """The shapes, their noise, and the pen.

    Attributes
    ----------
    pen : str
        The class that the mouse draws, or "erase".
    """

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self.pen = experiment, CLASSES[0]
        self._shapes = {
            name: styled(button(name, tooltip, partial(experiment.change, shape=name)), f"nbp-shape-{name}")
            for name, tooltip in _SHAPES.items()
        }
        self._pens = {
            name: styled(button(name, tooltip, partial(self._take, name)), f"nbp-pen-{name}")
            for name, tooltip in _PENS.items()
        }
        self._noise = _field(experiment, "noise")
        self.widget = box(
            "nbp-data",
            html("nbp-heading", "Shape"),
            box("nbp-shapes", *self._shapes.values()),
            self._noise.widget,
            html("nbp-heading", "Pen"),
            box("nbp-pens", *self._pens.values()),
        )

    def draw(self) -> None:
        choices = self._experiment.choices
        for name, each in (self._shapes | self._pens).items():
            (each.add_class if name in (choices.shape, self.pen) else each.remove_class)("nbp-chosen")
        self._noise.show(choices.noise)
        self._noise.disabled = choices.shape == "blank"

    def _take(self, pen: str) -> None:
        self.pen = pen
        self._experiment.listener()


class LayersPanel:
    """Buttons for more and fewer layers, and for each layer's neurons above its column of the diagram."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._layers = _Counter("hidden layer", 0, MOST_LAYERS, self._add_layers)
        self._neurons = [_Counter("neuron", 1, MOST_NEURONS, partial(self._add_neurons, n)) for n in range(MOST_LAYERS)]
        self._columns = box("nbp-columns", *(counter.widget for counter in self._neurons))
        self.widget = box("nbp-layers", self._layers.widget, self._columns)

    def draw(self) -> None:
        hidden = self._experiment.choices.hidden
        self._layers.show(len(hidden))
        for depth, counter in enumerate(self._neurons):
            counter.show(hidden[depth] if depth < len(hidden) else None)

    def _add_layers(self, change: int) -> None:
        hidden = self._experiment.choices.hidden
        longer = (*hidden, hidden[-1] if hidden else 3)
        self._experiment.change(hidden=longer[:MOST_LAYERS] if change > 0 else hidden[:-1])

    def _add_neurons(self, depth: int, change: int) -> None:
        hidden = enumerate(self._experiment.choices.hidden)
        self._experiment.change(hidden=[min(max(n + change * (at == depth), 1), MOST_NEURONS) for at, n in hidden])


class _Counter:
    def __init__(self, noun: str, least: int, most: int, add: Callable[[int], None]) -> None:
        self._noun, self._least, self._most = noun, least, most
        self._fewer = button("−", f"Remove a {noun}.", partial(add, -1))
        self._more = button("+", f"Add a {noun}.", partial(add, 1))
        self._count = html("nbp-count")
        self.widget = box("nbp-counter", self._fewer, self._count, self._more)

    def show(self, count: int | None) -> None:
        self.widget.layout.display = "none" if count is None else None
        self._count.value = counted(count or 0, self._noun)
        self._fewer.disabled, self._more.disabled = count == self._least, count == self._most


@cache
def thumbnails_css() -> str:
    """Give each shape's button a picture of its points."""
    rules = []
    for shape in get_args(ShapeName):
        table, paths = scatter(shape, 0, 0), ""
        for series, name in enumerate(CLASSES):
            dots = "".join(f"M{x:.2f} {-y:.2f}h0" for x, y in table.loc[table["class"] == name, ["x", "y"]].to_numpy())
            paths += f'<path d="{dots}" stroke="{paint(series)}" stroke-width=".17" stroke-linecap="round"/>'
        square = f"{-REACH} {-REACH} {2 * REACH} {2 * REACH}"
        picture = quote(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{square}">{paths}</svg>', safe=" ")
        rules.append(f'.nbp-shape-{shape}::before {{ background-image: url("data:image/svg+xml,{picture}"); }}')
    return "\n".join(rules)


def _field(experiment: Experiment, name: str) -> Field:
    def change(value: Any) -> None:
        experiment.change(**{name: value})

    setting, value = settings_of(Choices)[name], getattr(experiment.choices, name)
    if name in _MENUS:
        return Menu(name.replace("_", " "), setting.option.help, change, Choice(value, _MENUS[name]))
    return control(setting, value, change)
