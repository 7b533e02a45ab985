"""Read a table from a file."""

from dataclasses import dataclass
from os import PathLike
from typing import IO

import pandas as pd


@dataclass(frozen=True)
class Understanding:
    """A table, and what was understood about its file."""

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def understand(source: str | PathLike[str] | IO[bytes]) -> Understanding:
    """Read a table and say what was understood."""
    return Understanding(pd.read_csv(source))


def read(source: str | PathLike[str] | IO[bytes]) -> pd.DataFrame:
    """Read a table."""
    return understand(source).table
