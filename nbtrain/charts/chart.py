"""A chart: marks on a pair of axes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from nbtrain.charts.marks import Mark


@dataclass(frozen=True)
class Axis:
    """One axis of a chart.

    Attributes
    ----------
    label : str
        The user's column name or the quantity, with its unit.
    log : bool
        Whether the scale is logarithmic.
    limits : pair of float or None
        The ends. One that is None is fitted to the marks.
    categories : sequence of str
        Names for the positions 0, 1, 2... On a y axis the first is at the top.
    dates : bool
        Whether the marks give ``datetime64`` values.
    integers : bool
        Whether ticks stand at whole numbers only, as for epochs, lags and counts.
    percent : bool
        Whether ticks show shares as percentages: 0.5 reads 50%.
    hidden : bool
        Whether to draw no line, tick or label, as for a diagram or a map.
    """

    label: str = ""
    _: KW_ONLY
    log: bool = False
    limits: tuple[float | None, float | None] = (None, None)
    categories: Sequence[str] = ()
    dates: bool = False
    integers: bool = False
    percent: bool = False
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    """What to draw, as plain data. The live figure, the static picture and the report all draw this.

    Attributes
    ----------
    title : str
        A few words.
    marks : sequence of Mark
        Later marks lie over earlier ones.
    x, y : Axis
        The axes.
    width : float
        1 for a chart that shares its row with another, 2 for a row of its own, 0.5 for small multiples.
    height : float
        A multiple of the usual height.
    equal : bool
        Whether a unit is as long on one axis as on the other, as a map needs.
    note : str
        Small print under the chart. On a chart with no marks, it says why there are none.
    """

    title: str
    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    _: KW_ONLY
    width: float = 1.0
    height: float = 1.0
    equal: bool = False
    note: str = ""
