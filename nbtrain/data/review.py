"""The data review: which columns are fit to learn from, and what they hold."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats
from nbtrain.data.columns import Column, dates, is_numeric, numbers, text
from nbtrain.data.limits import MOST_CATEGORIES
from nbtrain.errors import NbtrainError, listing

_CUSTOMARY_CODES = -200, -999, -9999, -99999, 999, 9999, 99999
_IDENTIFIER_NAME = re.compile(r"(?i:^|[\W_])(?i:id|uuid)$|[a-z]I[dD]$|(?i:^id[\W_]|^(row|index|unnamed: 0)$)")
_FEW = 20  # rows or values: with fewer, a pattern may be chance


def flaw(cells: "pd.Series[Any]", table_rows: int) -> str | None:
    """Say why a column is no use as an input, given some of the cells of a table of `table_rows` rows."""
    present = cells.dropna()
    if present.empty:
        return "is empty"
    if dates(present) is not None or pd.api.types.infer_dtype(present) == "time":
        return "holds dates or times"
    if is_numeric(present):
        values = numbers(present)
        if values.min() == values.max() and len(present) == len(cells):
            return "is constant"
        return "is an identifier" if _identifies(str(cells.name), values, table_rows) else None
    distinct = present.astype(str).nunique()
    if distinct == 1 and len(present) == len(cells):
        return "is constant"
    if distinct > max(_FEW, len(present) / 2) and not (_stray_words(present) or _all_numbers(present)):
        return "is free text or an identifier"
    return None


def _identifies(name: str, values: Floats, table_rows: int) -> bool:
    if (values[:1000] % 1).any():
        return False
    distinct = len(pd.unique(values))
    if _IDENTIFIER_NAME.search(name.strip()):
        return distinct > len(values) / 2  # a few repeated values, as in an inner diameter "ID", identify no row
    in_range = values.min() >= 0 and values.max() <= table_rows and np.ptp(values) < table_rows
    return bool(in_range and distinct == len(values) and (distinct >= _FEW / 2 and (np.diff(values) > 0).all()))


def copies(cells: "pd.Series[Any]", target: "pd.Series[Any]", classes: bool) -> bool:
    """Tell whether a column repeats the target: the same numbers, or the same classes under other names."""
    both = (cells.notna() & target.notna()).to_numpy()
    for rows in (np.flatnonzero(both[:1000]), np.flatnonzero(both)):  # most columns fail on the first few
        ours, theirs = cells.iloc[rows], target.iloc[rows]
        if classes and both.sum() >= _FEW:
            same = np.array_equal(pd.factorize(ours.astype(str))[0], pd.factorize(theirs)[0])
        else:
            same = is_numeric(ours) and is_numeric(theirs) and np.array_equal(numbers(ours), numbers(theirs))
        if not same:
            return False
    return bool(both.any())


def describe(cells: "pd.Series[Any]", as_category: bool, missing: Sequence[float] | None) -> Column:
    """Work out how to read a column. With `missing` None, customary codes for missing values are looked for."""
    name = str(cells.name)
    if is_numeric(cells) and not as_category:
        return Column(name, missing=missing_codes(numbers(cells)) if missing is None else tuple(missing))
    if dates(cells) is not None and not as_category:
        raise NbtrainError(f'"{name}" holds dates. Leave it out, or make a number from it, such as the month.')
    if not as_category and (words := _stray_words(cells.dropna())):
        raise NbtrainError(
            f'"{name}" holds numbers, but also {listing(words)}. Correct those cells or empty them, '
            f'or pass categories="{name}" if it holds categories.'
        )
    if not as_category and _all_numbers(cells.dropna()):
        return Column(name, missing=missing_codes(numbers(cells)) if missing is None else tuple(missing))
    categories = tuple(dict.fromkeys(map(text, ordered_values(cells))))
    if len(categories) > MOST_CATEGORIES:
        raise NbtrainError(
            f'"{name}" has {len(categories):,} categories, and the limit is {MOST_CATEGORIES:,}. '
            "Merge the rare ones, or leave the column out of inputs."
        )
    return Column(name, categories)


def ordered_values(cells: "pd.Series[Any]") -> list[Any]:
    """Return a column's distinct values, in their own order where they have one."""
    try:
        distinct = cells.dropna().drop_duplicates()
        set(distinct)
    except TypeError as error:
        raise NbtrainError(f'"{cells.name}" holds lists or other collections. Put one value in each cell.') from error
    try:
        return distinct.sort_values().tolist()
    except TypeError:
        return sorted(distinct.tolist(), key=str)


def _words(cells: "pd.Series[Any]") -> tuple[list[str], int]:
    """Return the distinct cells that are not numbers, and how many distinct numbers there are."""
    distinct = cells.astype(str).drop_duplicates()
    words = distinct[pd.to_numeric(distinct, errors="coerce").isna()].tolist()
    return words, len(distinct) - len(words)


def _stray_words(cells: "pd.Series[Any]") -> list[str]:
    words, count = _words(cells)
    return words if count > max(_FEW, 4 * len(words)) else []


def _all_numbers(cells: "pd.Series[Any]") -> bool:
    words, count = _words(cells)
    return not words and count > _FEW and not isinstance(cells.dtype, pd.CategoricalDtype)


def missing_codes(values: Floats) -> tuple[float, ...]:
    """Find customary codes for a missing value that repeat far outside the rest of a column."""
    values = values[~np.isnan(values)]
    for code in (values.min(), values.max()) if values.size else ():
        if code not in _CUSTOMARY_CODES or (values == code).sum() < 2:
            continue
        rest = values[values != code]
        levels = np.unique(rest)
        if len(levels) < 2:
            continue
        gap = np.abs(levels - code).min()
        impossible_sign = code < 0 <= levels[0] and len(levels) > 2 and gap > 5 * np.median(np.diff(levels))
        # A dose of 0, 10, 100 or 999 is a ladder, so a positive code must be further off than that.
        if impossible_sign or gap > np.ptp(levels) * (1 if code < 0 or len(levels) > _FEW else 10):
            return tuple(sorted([float(code), *missing_codes(rest)]))
    return ()
