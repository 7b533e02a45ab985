"""Read a column's distinct cells as dates, settling whether the day or the month comes first."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from nbtrain.data.reading.cells import DATE
from nbtrain.data.reading.job import Job
from nbtrain.errors import NbtrainError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ZONED = r":\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"


def parse_dates(name: str, cells: pd.Index, job: Job) -> tuple[pd.DatetimeIndex, list[str]]:
    """Return each cell's date or NaT, and the notes to make if the column is taken as dates."""
    notes = []
    if cells[:100].str.contains(_ZONED).any():
        notes.append(f'Column "{name}" has time zones, and was converted to UTC.')
    # pandas would also take "2024" and "now" for ISO dates.
    dates = _from_iso(cells.where(cells.str.len() >= len("2024-01")))
    rest = dates.isna()
    if not rest.any():
        return dates, notes

    spelled = cells[rest]
    matches = [DATE.fullmatch(cell) for cell in spelled]
    by_day, by_month = (_from_iso(pd.Index([_to_iso(each, first) for each in matches])) for first in (True, False))
    dayfirst = job.dayfirst
    if not by_day.equals(by_month):
        if dayfirst is None:
            dayfirst = _day_comes_first(name, spelled, by_day, by_month)
        notes.append(f'Dates in column "{name}" have the {"day" if dayfirst else "month"} first.')
    merged = dates.to_numpy(copy=True)
    merged[rest] = by_day if dayfirst else by_month
    return pd.DatetimeIndex(merged), notes


def _from_iso(cells: pd.Index) -> pd.DatetimeIndex:
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True, cache=False)
    return dates.tz_localize(None).as_unit("us")


def _day_comes_first(name: str, cells: pd.Index, by_day: pd.DatetimeIndex, by_month: pd.DatetimeIndex) -> bool:
    day, month = np.asarray(by_day.notna()), np.asarray(by_month.notna())
    only_day, only_month = cells[day & ~month], cells[month & ~day]
    if len(only_day) and len(only_month):
        cause = f'Column "{name}" has both "{only_day[0]}" and "{only_month[0]}".'
    elif len(only_day) or len(only_month):
        return bool(len(only_day))
    else:
        example = cells[day & (by_day != by_month)][0]
        if re.match(r"\d\d?\.", example):  # no country writes the month first with points
            return True
        cause = f'"{example}" in column "{name}" may have the day or the month first.'
    raise NbtrainError(f"{cause} Say which comes first with dayfirst=True or dayfirst=False.")


def _to_iso(found: re.Match[str] | None, dayfirst: bool) -> str:
    if not found:
        return ""
    day = _iso_day(found["day"], dayfirst)
    if not found["hour"]:
        return day
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    rest = found["rest"][:4].replace(".", ":") + found["rest"][4:].replace(",", ".")
    zone = found["zone"] or ""
    return f"{day}T{hour:02}{rest}{'' if zone.isalpha() else zone}"


@lru_cache(maxsize=4096)  # a log has many times in each day
def _iso_day(text: str, dayfirst: bool) -> str:
    parts = re.findall(r"\d+", text)
    month_name = re.search("|".join(_MONTHS), text.lower())
    if month_name:
        year, month, day = parts[-1], _MONTHS.index(month_name[0]) + 1, parts[0] if len(parts) > 1 else 1
    elif len(parts[0]) == 4:
        year, month, day = [*parts, 1][:3]
    elif len(parts) == 2:
        year, month, day = parts[1], parts[0], 1
    else:
        day, month, year = parts if dayfirst else (parts[1], parts[0], parts[2])
    century = "" if len(year) == 4 else "19" if int(year) >= 69 else "20"  # as strptime does
    return f"{century}{year}-{int(month):02}-{int(day):02}"
