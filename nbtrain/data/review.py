"""The data review: which columns are fit to learn from, and what they hold."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats, Mask
from nbtrain.data.columns import Column, dates, is_numeric, text
from nbtrain.data.limits import MOST_CATEGORIES
from nbtrain.errors import NbtrainError, listing

_CUSTOMARY_CODES = -200, -999, -9999, -99999, 999, 9999, 99999
_IDENTIFIER_NAME = re.compile(r"(?i:^|[\W_])(?i:id|uuid)$|[a-z]I[dD]$|(?i:^id[\W_]|^(row|index|unnamed: 0)$)")
_FEW = 20  # rows or values: with fewer, a pattern may be chance
_GLANCE = 1000  # rows, which settle most questions


class Cells(NamedTuple):
    """Some cells of a column, in a form that is quick to examine.

    Attributes
    ----------
    values : ndarray
        The numbers, or else positions in `distinct`. NaN where missing or infinite.
    distinct : Series, optional
        The different values of a column that does not hold numbers.
    """

    name: str
    values: Floats
    distinct: "pd.Series[Any] | None"

    @classmethod
    def of(cls, column: "pd.Series[Any]", rows: Mask | slice = slice(None)) -> "Cells":
        """Take some rows of a column."""
        name = str(column.name)
        if column.dtype.kind not in "fiub" and not is_numeric(column := column[rows]):
            try:
                codes, distinct = pd.factorize(column)
            except TypeError:  # lists, which are no more use than free text
                return cls(name, np.arange(float(len(column))), column)
            return cls(name, np.where(codes < 0, np.nan, codes), pd.Series(distinct, name=name))
        values = column.to_numpy(float, na_value=np.nan)
        values = values if column.dtype.kind not in "fiub" else values[rows]
        infinite = np.isinf(values)
        return cls(name, np.where(infinite, np.nan, values) if infinite.any() else values, None)

    @property
    def present(self) -> Floats:
        """The values that are not missing."""
        present: Floats = self.values[~np.isnan(self.values)]
        return present


def flaw(cells: Cells, table_rows: int) -> str | None:
    """Say why a column is no use as an input, given some of the cells of a table of `table_rows` rows."""
    present, distinct = cells.present, cells.distinct
    if not present.size:
        return "is empty"
    if distinct is not None and (dates(distinct) is not None or pd.api.types.infer_dtype(distinct) == "time"):
        return "holds dates or times"
    if present.min() == present.max() and len(present) == len(cells.values):
        return "is constant"
    if distinct is None:
        return "is an identifier" if _identifies(cells.name, present, table_rows) else None
    if len(distinct) > max(_FEW, len(present) / 2) and _stray_words(distinct) is None:
        return "is free text or an identifier"
    return None


def _identifies(name: str, values: Floats, table_rows: int) -> bool:
    if not np.array_equal(values[:_GLANCE], np.rint(values[:_GLANCE])):
        return False
    if _IDENTIFIER_NAME.search(name.strip()):
        return len(pd.unique(values)) > len(values) / 2  # a few repeated values, as in a diameter "ID", name no row
    in_range = values[0] >= 0 and values[-1] <= table_rows and values[-1] - values[0] < table_rows
    return bool(in_range and len(values) >= _FEW / 2 and (np.diff(values) > 0).all())


def _together(first: Cells, second: Cells, rows: int | None) -> tuple[Floats, Floats]:
    ours, theirs = first.values[:rows], second.values[:rows]
    both = ~(np.isnan(ours) | np.isnan(theirs))
    return ours[both], theirs[both]


def copies(cells: Cells, target: Cells, classes: bool) -> bool:
    """Tell whether a column repeats the target: the same numbers, or the same classes under other names."""
    renamed = classes and len(cells.values) >= _FEW
    if not renamed and (cells.distinct is not None or target.distinct is not None):
        return False
    for rows in _GLANCE // 10, None:
        ours, theirs = _together(cells, target, rows)
        if not (np.array_equal(pd.factorize(ours)[0], pd.factorize(theirs)[0]) if renamed else (ours == theirs).all()):
            return False
    # A column that is filled in for one class alone says something, but does not repeat the target.
    return bool(ours.size and ours.min() < ours.max())


def mirrors(cells: Cells, target: Cells) -> bool:
    """Tell whether a column follows a numeric target so closely that it may have been worked out from it."""
    ours, theirs = _together(cells, target, _GLANCE)
    if cells.distinct is not None or target.distinct is not None or len(ours) < _FEW:
        return False
    with np.errstate(all="ignore"):
        ours, theirs = ours - ours.mean(), theirs - theirs.mean()
        return bool(abs(ours @ theirs) > 0.995 * np.sqrt(ours @ ours) * np.sqrt(theirs @ theirs))


def describe(cells: Cells, as_category: bool, missing: Sequence[float] | None) -> Column:
    """Work out how to read a column. With `missing` None, customary codes for missing values are looked for."""
    name, values, distinct = cells
    if distinct is not None and not as_category:
        if dates(distinct) is not None:
            raise NbtrainError(f'"{name}" holds dates. Leave it out, or make a number from it, such as the month.')
        if words := _stray_words(distinct):
            raise NbtrainError(
                f'"{name}" holds numbers, but also {listing(words)}. Correct those cells or empty them, '
                f'or pass categories="{name}" if it holds categories.'
            )
        if words is not None:  # numbers that were kept as text
            values, distinct = pd.to_numeric(distinct.astype(str)).to_numpy(float)[cells.present.astype(int)], None
    if distinct is None and not as_category:
        return Column(name, missing=missing_codes(values) if missing is None else tuple(missing))
    categories = tuple(dict.fromkeys(map(text, ordered_values(pd.Series(values) if distinct is None else distinct))))
    if len(categories) > MOST_CATEGORIES:
        raise NbtrainError(
            f'"{name}" has {len(categories):,} categories, and the limit is {MOST_CATEGORIES:,}. '
            "Merge the rare ones, or leave the column out of inputs."
        )
    if not categories:
        raise NbtrainError(f'"{name}" is empty in the training rows. Leave it out of inputs and categories.')
    return Column(name, categories)


def ordered_values(column: "pd.Series[Any]") -> list[Any]:
    """Return a column's distinct values, in their own order where they have one."""
    try:
        distinct = pd.Series(pd.factorize(column)[1])
    except TypeError as error:
        raise NbtrainError(f'"{column.name}" holds lists or the like. Put one value in each cell.') from error
    try:
        return distinct.sort_values().tolist()
    except TypeError:
        return sorted(distinct.tolist(), key=str)


def _stray_words(distinct: "pd.Series[Any]") -> list[str] | None:
    """Return the few words in a text column of many numbers, or None for any other column."""
    if len(distinct) <= _FEW or isinstance(distinct.dtype, pd.CategoricalDtype):
        return None
    spelt = distinct.astype(str)
    words: list[str] = spelt[pd.to_numeric(spelt, errors="coerce").isna()].tolist()
    return words if len(distinct) - len(words) > max(_FEW, 4 * len(words)) else None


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
