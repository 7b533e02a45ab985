"""The point at which a what-if view holds the inputs, and its controls."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Annotated, Any

import numpy as np

from nbtrain.analyses.probing.region import Region
from nbtrain.analyses.result import Choice, Control, Slider
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, number
from nbtrain.data.columns import Column, locate, text
from nbtrain.errors import NbtrainError, unknown
from nbtrain.options import Option

At = Annotated[Mapping[str, Any] | None, Option("The value of each input; else its median, or commonest category.")]
Row = Annotated[int | None, Option("The position, from 0, of a row whose inputs to start from.", 0)]


def input_number(region: Region, name: object) -> int:
    """Return an input's position."""
    if (found := int(locate([str(name)], region.names)[0])) < 0:
        raise unknown("input", name, region.names)
    return found


def point_of(region: Region, at: Mapping[str, Any] | None, row: int | None) -> Floats:
    """Return a row's values, or else typical ones, with those in `at` put in their place."""
    if row is not None and row >= len(region.values):
        raise NbtrainError(f"There is no row {row:,}. Rows are numbered from 0 to {len(region.values) - 1:,}.")
    point = (region.typical if row is None else region.values[row]).copy()
    for name, value in (at or {}).items():
        place = input_number(region, name)
        point[place] = _read(region.columns[place], value)
    return point


def _read(column: Column, value: Any) -> float:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return math.nan
    if column.categories:
        if (found := int(locate([text(value)], column.categories)[0])) < 0:
            raise unknown(f'category of "{column.name}" called', value, column.categories)
        return found
    if not isinstance(value, Real | np.bool_) or math.isinf(value):
        raise NbtrainError(f'"{column.name}" must be a finite number, not {value!r:.60}.')
    return float(value)


def plain(column: Column, value: float) -> float | str | None:
    """Return a value as the user would give it: a number, a category, or None where it is missing."""
    if math.isnan(value):
        return None
    return column.categories[int(value)] if column.categories else float(value)


def spelt(column: Column, value: float) -> str:
    """Write an input and its value for a sentence."""
    shown = plain(column, value)
    return f'"{column.name}" ' + ("missing" if shown is None else shown if isinstance(shown, str) else number(shown))


def axis_of(column: Column) -> Axis:
    """Return the axis on which an input is drawn."""
    return Axis(column.name, categories=column.categories or ())


def sliders(region: Region, point: Floats, inputs: Iterable[int]) -> dict[str, Control]:
    """Return a control for each of some inputs, set to its value at a point."""
    controls: dict[str, Control] = {}
    for place in inputs:
        column, low, high = region.columns[place], float(region.low[place]), float(region.high[place])
        value = float(region.typical[place] if np.isnan(point[place]) else point[place])
        if column.categories:
            controls[column.name] = Choice(column.categories[int(value)], column.categories)
        elif high > low:
            whole = value.is_integer() and not (region.sample[:, place] % 1 > 0).any()
            controls[column.name] = Slider(value, min(low, value), max(high, value), whole)
    return controls
