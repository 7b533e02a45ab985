"""The order of a time series, its unbroken stretches, and its delay lines."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.data.columns import Column, dates, is_numeric, locate, numbers, positions_of, read_columns
from nbtrain.errors import NbtrainError

_TIME_NAME = re.compile(r"t$|(?i:time|timestamp|year|step|sample)([\W_]|$)")
_GAP = 1.5  # usual steps; months and leap years differ by less


class Tap(NamedTuple):
    """One input of the network: a source column, so many rows ago."""

    source: int
    delay: int


class Order(NamedTuple):
    """A table's rows in time order.

    Attributes
    ----------
    rows : ndarray
        Positions in the table, by experiment and then by time.
    ages : ndarray
        For each of those, how many rows came before it with no gap.
    """

    rows: Integers
    ages: Integers

    def within(self, wanted: Mask) -> "Order":
        """Keep some of the table's rows. Wherever one is passed over, a new stretch begins."""
        places = np.flatnonzero(wanted[self.rows])
        return Order(self.rows[places], _ages((np.diff(places, prepend=-2) > 1) | (self.ages[places] == 0)))

    def paths(self, origins: Integers, length: int) -> Integers:
        """Return the rows that follow from some places in this order, padded with -1 past their stretch's end."""
        places = origins[:, None] + np.arange(length)
        last = np.minimum(places, len(self.rows) - 1)
        unbroken = (places == last) & (self.ages[last] == self.ages[origins, None] + np.arange(length))
        return np.where(unbroken, self.rows[last], -1)


def _counts_time(cells: "pd.Series[Any]") -> bool:
    """Tell whether a column climbs in even steps. As an input it would be extrapolated by every forecast."""
    if cells.dtype.kind not in "fiu" or len(cells) < 10:
        return False
    steps = np.diff(cells.to_numpy(float, na_value=np.nan))
    return bool(0 < steps.min() <= steps.max() < 1.01 * steps.min())


def _ages(begins: Mask) -> Integers:
    places = np.arange(len(begins))
    return places - np.maximum.accumulate(np.where(begins, places, 0))


@dataclass(frozen=True)
class Clock:
    """What puts rows in time order.

    Attributes
    ----------
    column : str, optional
        The column of times. Without one, a date index serves, or else the rows' own order.
    groups : str, optional
        The column that tells experiments apart.
    step : float, optional
        The usual time between rows: seconds for dates, and days for `working_days`.
    working_days : bool
        Whether weekends do not count, and a holiday or two is no gap.
    """

    column: str | None = None
    groups: str | None = None
    step: float | None = None
    working_days: bool = False

    @classmethod
    def find(cls, table: pd.DataFrame, column: str | None, groups: str | None) -> "Clock":
        """Find a table's times and their usual step."""
        if column is None and dates(table.index.to_series()) is None:
            dated = [name for name in table.columns if name != groups and dates(table[name]) is not None]
            named = [name for name in table.columns if _TIME_NAME.match(name) and is_numeric(table[name])]
            named = [name for name in named if not table.duplicated([name, groups or name]).any()]
            named += [name for name in table.columns if _counts_time(table[name])]
            column = max(dated, key=lambda name: table[name].nunique(), default=next(iter(named), None))
        clock = cls(column, groups)
        times = clock.times(table)
        if times is None:
            return clock
        if times.dtype.kind == "M" and len(times) > 10:
            whole_days = (times == times.dt.normalize()).all() and times.dt.day_of_week.max() == 4
            if whole_days and times.dt.day_of_week.nunique() == 5 and np.median(clock._steps(table)[1]) == 86400:
                return cls(column, groups, 1.0, working_days=True)
        steps = clock._steps(table)[1]
        steps = steps[np.isfinite(steps)]
        return cls(column, groups, float(np.median(steps)) if steps.size else None)

    def times(self, table: pd.DataFrame) -> "pd.Series[Any] | None":
        """Return each row's time, or None where rows have none."""
        if self.column is None or (self.column not in table and self.column == table.index.name):
            return dates(table.index.to_series())
        if self.column not in table and locate([self.column], list(map(str, table.columns)))[0] < 0:
            return None  # new rows may come without times, in order
        cells = table.iloc[:, int(positions_of([self.column], table)[0])]
        times = cells if is_numeric(cells) else dates(cells)
        if times is None:
            raise NbtrainError(f'"{self.column}" holds neither dates nor numbers, so it cannot give the time order.')
        return times

    def order(self, table: pd.DataFrame) -> Order:
        """Sort the rows, and find the gaps."""
        rows, steps = self._steps(table)
        longest = np.finfo(float).max if self.step is None else self.step * (3 if self.working_days else _GAP)
        return Order(rows, _ages(np.append(True, steps > longest)[: len(rows)]))

    def _steps(self, table: pd.DataFrame) -> tuple[Integers, Floats]:
        """Return the rows in order and the time between them, which is infinite between experiments."""
        grouped = self.groups is not None and self.groups in table
        groups = pd.factorize(table[self.groups], use_na_sentinel=False)[0] if grouped else np.zeros(len(table), int)
        times = self.times(table)
        ticks = np.arange(len(table), dtype=float) if times is None else self._ticks(times)
        rows = np.lexsort((ticks, groups))
        steps = np.where(np.diff(groups[rows]) == 0, np.diff(ticks[rows]), np.inf)
        if times is None:
            return rows, np.where(np.isfinite(steps), 0, steps)
        if (repeated := steps == 0).any():
            raise NbtrainError(
                f"More than one row has the time {times.iloc[rows[repeated.argmax()]]}. Keep one row for each time, "
                "name a finer column with time=, or name the column that tells experiments apart with groups=."
            )
        return rows, steps

    def _ticks(self, times: "pd.Series[Any]") -> Floats:
        if (missing := times.isna()).any():
            raise NbtrainError(f"Row {times.index[int(missing.argmax())]} has no time. Give it one, or drop the row.")
        if times.dtype.kind not in "Mm":
            return numbers(times)
        if self.working_days:
            days = times.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
            weekend = np.maximum(times.dt.day_of_week.to_numpy() - 4, 0)  # stray weekend rows keep their order
            counted: Floats = np.busday_count(np.datetime64("1970-01-01"), days) - (3 - weekend) % 3 / 3
            return counted
        seconds: Floats = (times - times.min()).dt.total_seconds().to_numpy()
        return seconds

    def after(self, table: pd.DataFrame, count: int) -> "pd.Index[Any]":
        """Continue the times of a table that is in order or, where it has none, its index."""
        times, ahead = self.times(table), np.arange(1, count + 1)
        if times is None:
            return pd.Index(ahead + (table.index[-1] if table.index.dtype.kind in "iu" else len(table) - 1))
        if self.column is None and isinstance(table.index, pd.PeriodIndex):
            return pd.period_range(table.index[-1] + 1, periods=count, name=table.index.name)
        last = times.iloc[-1]
        if times.dtype.kind not in "Mm":
            step = self.step or 1
            numbered: pd.Index[Any] = pd.Index(
                last + ahead * (int(step) if times.dtype.kind in "iu" else step), name=times.name
            )
            return numbered
        step = self.step or 86400
        months = round(step / 86400 / 30.44)
        offset: Any = pd.offsets.BDay() if self.working_days else pd.Timedelta(seconds=step)
        if times.dtype.kind == "M" and step >= 28 * 86400 and times.dt.is_month_end.all():
            offset = pd.offsets.MonthEnd(months)
        elif times.dtype.kind == "M" and step >= 28 * 86400 and times.dt.day.nunique() == 1:
            offset = pd.DateOffset(months=months)
        elif times.dtype.kind == "M" and step % 86400 == 0 and not self.working_days:
            offset = pd.DateOffset(days=int(step // 86400))  # by the calendar, whatever the clocks do
        span: Any = pd.date_range if times.dtype.kind == "M" else pd.timedelta_range
        index: pd.Index[Any] = span(last, periods=count + 1, freq=offset, name=times.name)[1:]
        return index


@dataclass(frozen=True)
class Timeline:
    """How a time series becomes rows of delayed values.

    Attributes
    ----------
    sources : tuple of Column
        The targets, then the inputs.
    targets : int
        How many of the sources are targets.
    taps : tuple of Tap
        The network's inputs.
    """

    clock: Clock
    sources: tuple[Column, ...]
    targets: int
    taps: tuple[Tap, ...]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """A column for each tap, named like ``level[t-2]``."""
        named = [(self.sources[source], f"[t-{delay}]" if delay else "[t]") for source, delay in self.taps]
        return tuple(Column(source.name + suffix, source.categories, source.missing) for source, suffix in named)

    @property
    def depth(self) -> int:
        """How many rows fill the delay line."""
        return max(tap.delay for tap in self.taps)

    @property
    def feedback(self) -> list[int]:
        """The positions of the taps on targets."""
        return [position for position, tap in enumerate(self.taps) if tap.source < self.targets]

    def delayed(self, table: pd.DataFrame, warn: bool = False, within: Mask | None = None) -> Floats:
        """Return each row's delayed values. A missing value repeats the last one seen, never a later one."""
        order = self.clock.order(table)
        if len(table) and order.ages.max() < self.depth:
            raise NbtrainError(
                f"The series is too short for its delays: it needs more than {self.depth} rows in a row, and has "
                f"{order.ages.max() + 1}. Give more rows, or use shorter delays."
            )
        order = order if within is None else order.within(within)
        used = sorted({tap.source for tap in self.taps})
        series = read_columns([self.sources[source] for source in used], table, warn)[order.rows]
        places = np.arange(len(order.rows))
        known = ~np.isnan(series) | (order.ages == 0)[:, None]
        series = np.take_along_axis(series, np.maximum.accumulate(np.where(known, places[:, None], 0)), 0)
        values = np.full((len(table), len(self.taps)), np.nan, order="F")
        ready = places[order.ages >= self.depth]
        for column, (source, delay) in zip(values.T, self.taps, strict=True):
            column[order.rows[ready]] = series[ready - delay, used.index(source)]
        return values

    @staticmethod
    def filled(values: Floats) -> Mask:
        """Tell which rows of delayed values have a full delay line."""
        return np.asarray(~np.isnan(values).any(axis=1))
