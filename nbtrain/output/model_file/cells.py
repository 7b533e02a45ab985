"""Single values that JSON has no word for, such as dates and decimals, as text or numbers and back."""

import datetime
import decimal
import fractions
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd


class Cell(NamedTuple):
    """A type, a function that lists its parts, and one that takes them as arguments."""

    kind: type
    parts: Callable[[Any], tuple[Any, ...]]
    join: Callable[..., Any]


def zone_name(zone: datetime.tzinfo | None) -> str | None:
    """Return a name by which pandas finds a time zone again, or else "UTC", which keeps the instants."""
    if zone is None:
        return None
    try:
        pd.Timestamp(0, tz=str(zone))
    except (ValueError, LookupError, TypeError):
        return "UTC"
    return str(zone)


def _timestamp(instant: Any, zone: str | None) -> Any:
    return pd.Timestamp(instant) if zone is None else pd.Timestamp(instant).tz_localize("UTC").tz_convert(zone)


def _spelt(kind: type) -> Cell:
    return Cell(kind, lambda value: (str(value),), kind)


def _iso(kind: Any) -> Cell:
    return Cell(kind, lambda value: (value.isoformat(),), kind.fromisoformat)


CELLS = {
    "float": _spelt(float),  # for NaN and the infinities
    "complex": _spelt(complex),
    "decimal": _spelt(decimal.Decimal),
    "fraction": Cell(fractions.Fraction, fractions.Fraction.as_integer_ratio, fractions.Fraction),
    "uuid": _spelt(uuid.UUID),
    "bytes": Cell(bytes, lambda value: (value.hex(),), bytes.fromhex),
    "list": Cell(list, tuple, lambda *items: list(items)),
    "set": Cell(set, tuple, lambda *items: set(items)),
    "frozenset": Cell(frozenset, tuple, lambda *items: frozenset(items)),
    "mapping": Cell(dict, lambda value: tuple(value.items()), lambda *pairs: dict(pairs)),
    "date": _iso(datetime.date),
    "time": _iso(datetime.time),
    "datetime": Cell(
        datetime.datetime,
        lambda value: (value.isoformat(), value.fold),
        lambda text, fold: datetime.datetime.fromisoformat(text).replace(fold=fold),
    ),
    "duration": Cell(
        datetime.timedelta, lambda value: (value.days, value.seconds, value.microseconds), datetime.timedelta
    ),
    "na": Cell(type(pd.NA), lambda _: (), lambda: pd.NA),
    "nat": Cell(type(pd.NaT), lambda _: (), lambda: pd.NaT),
    "timestamp": Cell(pd.Timestamp, lambda value: (value.asm8, zone_name(value.tzinfo)), _timestamp),
    "timedelta": Cell(pd.Timedelta, lambda value: (value.asm8,), pd.Timedelta),
    "period": Cell(
        pd.Period, lambda value: (value.ordinal, value.freqstr), lambda at, freq: pd.Period(ordinal=at, freq=freq)
    ),
    "interval": Cell(pd.Interval, lambda value: (value.left, value.right, value.closed), pd.Interval),
}
CELL_TAGS = {cell.kind: tag for tag, cell in CELLS.items()}
