"""Small widgets that the workbench's panes share."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, Protocol

import ipywidgets as widgets

from nbtrain.charts.tables import NO_MATH
from nbtrain.errors import NbtrainError
from nbtrain.ui.closing import close_all


class Pane(Protocol):
    """A part of the screen, which brings itself up to date with the controller."""

    widget: Any

    def draw(self) -> None:
        """Show what has changed. Called on the event loop, for every frame, while the pane can be seen."""


def box(kind: str, *children: Any) -> Any:
    """Return a box with CSS classes: "row wrap" gives ``nbw-row nbw-wrap``."""
    return widgets.Box(children, _dom_classes=_classes(kind))


def html(kind: str = "", value: str = "") -> Any:
    """Return a piece of HTML in which no mathematics is typeset."""
    return widgets.HTML(value, _dom_classes=[*_classes(f"text {kind}"), *NO_MATH.split()])


def button(label: str, tooltip: str, action: Callable[[], object], kind: str = "", icon: str = "") -> Any:
    """Return a button."""
    made = widgets.Button(description=label, tooltip=tooltip, icon=icon, _dom_classes=_classes(f"button {kind}"))
    made.on_click(lambda _: action())
    return made


def on_value(widget: Any, action: Callable[[Any], object]) -> Any:
    """Call back when the user, and not the code, changes a widget's value. Return the widget."""
    widget.observe(lambda change: getattr(widget, "quiet", False) or action(change["new"]), "value")
    return widget


def put(widget: Any, **traits: Any) -> None:
    """Set a widget's traits, in order and in one message, without calling back."""
    if all(getattr(widget, name) == value for name, value in traits.items()):
        return
    widget.quiet = True
    try:
        with widget.hold_sync():
            for name, value in traits.items():
                setattr(widget, name, value)
    finally:
        widget.quiet = False


def flag(widget: Any, kind: str, on: object) -> None:
    """Give a widget a CSS class, or take it away."""
    (widget.add_class if on else widget.remove_class)(f"nbw-{kind}")


def show(widget: Any, shown: object) -> None:
    """Show a widget, or hide it."""
    flag(widget, "hidden", not shown)


def refill(container: Any, children: Iterable[Any]) -> None:
    """Give a box other children, and close those that it had."""
    old, container.children = container.children, tuple(children)
    close_all([child for child in old if child not in container.children])


def sentences(texts: Iterable[str], kind: str = "") -> str:
    """Write sentences as the items of a list."""
    return "".join(f'<li class="nbw-{kind or "fact"}">{escape(text)}</li>' for text in texts)


def note(text: str, kind: str = "hint") -> str:
    """Write a sentence as a hint, a warning or an error."""
    return f'<p class="nbw-{kind}">{escape(text)}</p>' if text else ""


def explain(error: BaseException) -> str:
    """Return an error as a sentence for the panel."""
    return str(error) if isinstance(error, NbtrainError) else f"{type(error).__name__}: {error}"


def words(name: str) -> str:
    """Turn the name of a score or a setting into words."""
    return " ".join({"rmse": "RMSE", "r2": "R²"}.get(word, word) for word in name.split("_"))


def _classes(kind: str) -> list[str]:
    return [f"nbw-{word}" for word in kind.split()]
