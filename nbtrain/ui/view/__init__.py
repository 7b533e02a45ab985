"""One analysis as a widget."""

from nbtrain.ui.view.view import View

__all__ = ["View"]
