"""Live figures: widgets that are given chart after chart."""

from nbtrain.ui.figure.figure import Figure, Figures
from nbtrain.ui.figure.pointer import Touch

__all__ = ["Figure", "Figures", "Touch"]
