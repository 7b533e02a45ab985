"""The entries of a chart's legend."""

from collections.abc import Iterable
from dataclasses import dataclass

from nbtrain.charts.marks import Band, Bars, Line, Mark, Points, Rule, Segments, Span
from nbtrain.charts.palette import marker, paint

MOST_KEYS = 16


@dataclass(frozen=True)
class Key:
    """One entry. Its `symbol` is a marker's name, "line", "dashes", "block", or "none"."""

    label: str
    paint: str
    symbol: str
    opacity: float = 1.0


def legend(marks: Iterable[Mark]) -> list[Key]:
    """List one key for each label, in the order of the marks, with rules and spans last."""
    keys: dict[str, Key] = {}
    for mark in sorted(marks, key=lambda mark: isinstance(mark, Rule | Span)):
        for key in _keys(mark):
            if key.label:
                keys.setdefault(key.label, key)
    listed = list(keys.values())
    if len(listed) > MOST_KEYS:
        return [*listed[: MOST_KEYS - 1], Key(f"and {len(listed) - MOST_KEYS + 1} more", paint("muted"), "none")]
    return listed


def _keys(mark: Mark) -> list[Key]:
    match mark:
        case Segments(weights=weights) if weights is not None:
            return [Key("positive weight", paint(1), "line"), Key("negative weight", paint(0), "line")]
        case Line(dashed=True) | Rule(dashed=True):
            symbol, opacity = "dashes", 1.0
        case Line(faint=True):
            symbol, opacity = "line", 0.45
        case Line() | Rule() | Segments():
            symbol, opacity = "line", 1.0
        case Points():
            symbol, opacity = "ring" if mark.ring else marker(mark.color), 1.0
        case Bars():
            symbol, opacity = "block", 0.55 if mark.overlaid else 0.9
        case Band() | Span():
            symbol, opacity = "block", 0.25
        case _:
            return []
    return [Key(str(mark.label), paint(mark.color), symbol, opacity)]
