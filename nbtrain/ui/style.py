"""The look that all widgets share. It follows the notebook's theme, light or dark."""

from functools import cache
from html import escape
from importlib import resources
from typing import Any

import ipywidgets as widgets

from nbtrain.charts.palette import INK, PAPER, ROLES
from nbtrain.charts.tables import TABLE_CSS


def stylesheet() -> widgets.HTML:
    """Make the invisible widget that styles everything inside a widget of the class ``nbtrain``."""
    return styled(widgets.HTML(f"<style>{_css()}</style>"), "nbtrain-hidden")


def styled(widget: Any, *classes: str) -> Any:
    """Give a widget CSS classes, and return it."""
    widget._dom_classes = (*widget._dom_classes, *classes)  # one message, where add_class sends one each
    return widget


def box(css_class: str, *children: widgets.Widget) -> widgets.Box:
    """Make a box that the stylesheet lays out."""
    return widgets.Box(children, _dom_classes=(css_class,))


def html(css_class: str, value: str = "") -> widgets.HTML:
    """Make an HTML widget of a CSS class. It takes no room while it is empty."""
    return widgets.HTML(value, _dom_classes=("nbtrain-html", css_class))


def text(value: object) -> str:
    """Write anything as HTML that shows just that text: neither markup nor mathematics."""
    # MathJax pairs no delimiters across elements, and ipywidgets looks for them before it decodes entities.
    return escape(str(value)).replace("$", "<span>&#36;</span>").replace("\\", "<span>&#92;</span>")


def css_color(paint: str) -> str:
    """Turn a paint of the palette into a CSS colour."""
    return f"var(--nbtrain-{paint})" if paint in (INK, PAPER) else paint


@cache
def _css() -> str:
    colors = "".join(f"--nbtrain-{role}: {code};" for role, code in ROLES.items() if role != INK)
    package = resources.files("nbtrain.ui")
    sheets = [(package / name).read_text(encoding="utf-8") for name in ("style.css", "figure/figure.css")]
    return "\n".join([f".nbtrain {{ {colors} }}", TABLE_CSS, *sheets])
