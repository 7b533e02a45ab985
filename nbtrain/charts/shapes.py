"""The few shapes that every mark comes down to, and that a drawer must know.

Coordinates run from 0 to 1 across the plot, from the bottom left. Sizes are in pixels. A `paint` is a hex
code, or the palette's `INK` or `PAPER`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nbtrain.arrays import Floats


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through points, broken at NaN."""

    x: Floats
    y: Floats
    paint: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Dots:
    """Markers `size` across: "circle", "square", "triangle", "diamond" or a hollow "ring"."""

    x: Floats
    y: Floats
    paint: str
    size: float
    marker: str = "circle"
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Polygons:
    """Filled outlines, one in each row of `x` and `y`, with one paint and opacity for all, or one each."""

    x: Floats
    y: Floats
    paints: Sequence[str]
    opacities: Sequence[float]


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels, bottom row first, stretched smoothly between two `x` and two `y`."""

    x: Floats
    y: Floats
    rgba: NDArray[np.uint8]


@dataclass(frozen=True)
class Label:
    """A text, shown if the plot has `room`: so many pixels of width and of height."""

    x: float
    y: float
    text: str
    paint: str
    align: str = "middle"
    room: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class Crossing:
    """A thin line across the whole plot, `upright` or level."""

    at: float
    upright: bool
    paint: str
    dashed: bool


Shape: TypeAlias = Stroke | Crossing | Dots | Polygons | Picture | Label
