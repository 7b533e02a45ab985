"""How the cells of a column become numbers."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats, Integers
from nbtrain.errors import NbtrainError, NbtrainWarning, listing, unknown

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d|$)")


@dataclass(frozen=True)
class Column:
    """A column that a model reads.

    Attributes
    ----------
    categories : tuple of str, optional
        Its categories, which are read as their positions here. None for numbers.
    missing : tuple of float
        Numbers that stand for a missing value.
    """

    name: str
    categories: tuple[str, ...] | None = None
    missing: tuple[float, ...] = ()

    def read(self, cells: "pd.Series[Any]", warn: bool = False) -> Floats:
        """Return the cells as floats, with NaN for what is missing or was never seen."""
        return self.blanked(numbers(cells)) if self.categories is None else self.positions(cells, warn)

    def blanked(self, values: Floats) -> Floats:
        """Return numbers with NaN in place of the codes for a missing value."""
        for code in self.missing:
            values = np.where(values == code, np.nan, values)
        return values

    def positions(self, cells: "pd.Series[Any] | np.ndarray[Any, Any]", warn: bool) -> Floats:
        """Return each cell's position among the categories."""
        codes, seen = pd.factorize(cells)
        texts = [text(value) for value in seen]
        found = locate(texts, self.categories or ()).tolist()
        if warn and (unseen := [each for each, at in zip(texts, found, strict=True) if at < 0]):
            message = f'"{self.name}" has {listing(unseen)}, which training never saw, so it counts as missing.'
            warnings.warn(message, NbtrainWarning, stacklevel=2)
        return np.array([np.nan if at < 0 else at for at in (*found, -1)], float).take(codes)


def text(value: object) -> str:
    """Spell a category, so that 2 and 2.0 are the same one."""
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value)


def locate(names: Iterable[str], among: Sequence[str]) -> Integers:
    """Find each name, or -1. Letter case, stray spaces and leading zeros are ignored where that leaves one match."""
    exact = {name: position for position, name in enumerate(among)}
    names = list(names)
    if all(name in exact for name in names):
        return np.array([exact[name] for name in names], int)
    loose: dict[str, int] = {}
    for name, position in exact.items():
        key = _loosely(name)
        loose[key] = -1 if key in loose else position
    return np.array([exact.get(name, loose.get(_loosely(name), -1)) for name in names], int)


def _loosely(name: str) -> str:
    name = name.strip().casefold()
    return name.lstrip("0") or "0" if name.isdecimal() else name  # a file of codes such as 007 is read as numbers


def is_numeric(cells: "pd.Series[Any]") -> bool:
    """Tell whether a column holds numbers, or True and False."""
    if pd.api.types.is_object_dtype(cells):
        return pd.api.types.infer_dtype(cells, skipna=True) in _NUMERIC
    return cells.dtype.kind in "fiub"


def numbers(cells: "pd.Series[Any]") -> Floats:
    """Return a column as floats, refusing words and infinities."""
    if cells.dtype.kind not in "fiub":
        spelt = cells.astype(str).where(cells.notna()).replace({"True": "1", "False": "0"})
        parsed = pd.to_numeric(spelt, errors="coerce")
        if (words := cells[parsed.isna() & cells.notna()]).size:
            raise NbtrainError(
                f'"{cells.name}" should hold numbers, but row {words.index[0]} has "{words.iloc[0]}". '
                "Correct it, or empty the cell to make it a missing value."
            )
        cells = parsed
    values: Floats = cells.to_numpy(float, na_value=np.nan)
    if (infinite := np.isinf(values)).any():
        raise NbtrainError(
            f'"{cells.name}" has an infinite value in row {cells.index[int(infinite.argmax())]}. '
            "Correct it, or replace it with NaN to make it a missing value."
        )
    return values


def dates(cells: "pd.Series[Any]") -> "pd.Series[Any] | None":
    """Return a column as dates or durations, or None if it holds something else."""
    if cells.dtype.kind in "Mm":
        return cells
    if isinstance(cells.dtype, pd.PeriodDtype):
        starts: pd.Series[Any] = cells.dt.to_timestamp()
        return starts
    if cells.dtype.kind in "fiub" or not _ISO_DATE.match(str(next(iter(cells.dropna()[:1]), ""))):
        return None
    parsed = pd.to_datetime(cells.astype(object), format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    return parsed if parsed.count() == cells.count() else None


def positions_of(names: Sequence[str], table: pd.DataFrame) -> Integers:
    """Find columns by name, refusing a table that lacks one."""
    present = [str(name) for name in table.columns.tolist()]
    positions = locate(names, present)
    if (positions < 0).any():
        absent = names[int(positions.argmin())]
        spare = [name for name in present if name not in names]
        if not spare:
            raise NbtrainError(f'There is no column "{absent}", which the model needs. Add it to the rows.')
        raise NbtrainError(f"{unknown('column', absent, spare)} The model needs {listing(names)}.")
    return positions


def read_columns(columns: Sequence[Column], table: pd.DataFrame, warn: bool = False) -> Floats:
    """Return the columns of a table as rows of floats."""
    positions = positions_of([column.name for column in columns], table)
    plain = [at for at, column in enumerate(columns) if column.categories is None]
    values = np.empty((len(table), len(columns)), order="F")
    # Picking columns out of a DataFrame one by one would be most of the time of a small job.
    few = table.to_numpy(None if len(plain) == len(columns) else object) if len(table) < 100 else None
    if few is not None:
        block = _floats(few[:, positions[plain]])
    else:
        picked = table.iloc[:, positions[plain]]
        native = all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in picked.dtypes)
        block = _floats(picked.to_numpy(float)) if native else None
    if block is not None and len(plain) == len(columns) and not any(column.missing for column in columns):
        return block
    for at, (column, position) in enumerate(zip(columns, positions.tolist(), strict=True)):
        if column.categories is not None:
            values[:, at] = column.positions(table.iloc[:, position] if few is None else few[:, position], warn)
        elif block is None:
            values[:, at] = column.read(table.iloc[:, position])
    if block is not None:
        for at, cells in zip(plain, block.T, strict=True):
            values[:, at] = columns[at].blanked(cells)
    return values


def _floats(cells: "np.ndarray[Any, Any]") -> Floats | None:
    """Return cells as floats, or None if any needs a closer look."""
    if cells.dtype.kind not in "fiub" and not all(isinstance(cell, int | float) for cell in cells.flat):
        return None
    values = cells.astype(float, copy=False)
    return None if np.isinf(values).any() else values
