"""Turn a column of cells into numbers, dates, booleans or categories."""

import re

import numpy as np
import pandas as pd

from nbtrain.arrays import Integers, Mask
from nbtrain.data.reading.cells import DATE, is_missing, number
from nbtrain.data.reading.dates import parse_dates
from nbtrain.data.reading.job import Job
from nbtrain.data.reading.numbers import parse_numbers
from nbtrain.data.reading.trimming import is_parsed
from nbtrain.data.reading.words import tidy_words
from nbtrain.errors import counted, listing

_PROBE = 500  # distinct cells tried before a whole column is parsed
_MANY = 10  # more distinct values than this are measurements, and not codes
_DATE_NAME = re.compile(r"(?<![a-z])(?:date|datetime|datum|timestamp)(?![a-z])", re.IGNORECASE)
_SERIALS = 18_264, 73_051  # 1950 and 2100, in days from 1900


def convert(name: str, column: pd.Series, decimal: str | None, job: Job) -> pd.Series:
    """Give a column its type. Each distinct cell is parsed once; a column of numbers or dates is left as it is."""
    if name in job.text:
        text = column.astype("str").str.strip()
        return text.where(text != "")
    if is_parsed(column):
        _report_serial_dates(name, column, job)
        return column.dt.as_unit("us") if column.dtype.kind == "M" else column
    codes, distinct = column.factorize()
    counts = np.bincount(codes, minlength=len(distinct))
    cells = pd.Index(distinct).astype("str").str.strip()
    probe = [cell for cell in cells[:: len(cells) // _PROBE + 1] if not is_missing(cell)]

    values: pd.Index | None = None
    if not probe and not any(cell.isalpha() and len(cell) > 3 for cell in cells):
        values = pd.Index(np.full(len(cells), np.nan))
    elif 3 * sum(bool(number(cell)) for cell in probe) >= len(probe):
        mixed = [text if isinstance(cell, str) else cell for cell, text in zip(distinct, cells, strict=True)]
        numbers, notes = parse_numbers(name, mixed, decimal, job)
        # Digits too many for a float to hold are an identifier.
        if not any(isinstance(each, int) and abs(each) > 2**53 for each in numbers):
            parsed = pd.Index([np.nan if each is None else each for each in numbers])
            values = _accept(name, "numbers", parsed, notes, cells, counts, job)
    elif 2 * sum(bool(DATE.fullmatch(cell)) for cell in probe) >= len(probe):
        values = _accept(name, "dates", *parse_dates(name, cells, job), cells, counts, job)
    if values is None:
        values = tidy_words(name, cells, counts, job)
        if values.isin(["True", "False"]).all():
            values = pd.Index(values == "True")
    return pd.Series(values.take(codes), index=column.index)


def _report_serial_dates(name: str, column: pd.Series, job: Job) -> None:
    """Point out dates that have lost their format. They stay numbers, since other counts of days look the same."""
    if (
        column.dtype.kind != "M"
        and _DATE_NAME.search(name)
        and _SERIALS[0] <= column.min() <= column.max() < _SERIALS[1]
    ):
        job.warnings.append(
            f'Column "{name}" was read as numbers, such as {column.min():g}, that may be a spreadsheet\'s dates. '
            "If they are, format the column as dates and save the file again."
        )


def _accept(
    name: str, what: str, values: pd.Index, notes: list[str], cells: pd.Index, counts: Integers, job: Job
) -> pd.Index | None:
    """Return the parsed values, unless so many cells are something else that the column is text."""
    read = np.asarray(values.notna())
    stray = ~read
    stray[stray] = [not is_missing(cell) for cell in cells[stray]]
    if not read.any():
        return None
    if not stray.any():
        job.notes += notes
        return values
    words = f"{counted(int(counts[stray].sum()), 'other cell')} ({listing(cells[stray].str[:40], 3)})"
    if _are_strays(read, stray, counts):
        job.notes += notes
        job.warnings.append(
            f'Column "{name}" holds {what}, apart from {words}, read as missing. '
            f'To keep the column as text, use text=["{name}"].'
        )
        return values
    if read.sum() > _MANY and counts[read].sum() > counts[stray].sum():
        job.warnings.append(
            f'Column "{name}" holds mostly {what}, but was read as text because of {words}. '
            f"If it should be {what}, correct those cells."
        )
    return None


def _are_strays(read: Mask, stray: Mask, counts: Integers) -> bool:
    """Tell remarks among measurements ("broken", "<0.1") from categories such as 2, 4 and "more"."""
    share = counts[stray].sum() / counts[read | stray].sum()
    if read.sum() > _MANY:
        return bool(share <= 0.2 or stray.sum() * _MANY <= read.sum())
    return bool(share <= 0.01 or (counts[stray].sum() <= 2 and share <= 0.25))
