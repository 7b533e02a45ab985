"""Pieces of readings."""

from collections.abc import Iterable

import pandas as pd

from nbtrain.charts import number
from nbtrain.charts.tables import cell_text
from nbtrain.errors import counted, in_words
from nbtrain.training.snapshot import Snapshot

ALL_TARGETS = "all targets"


def sentences(*parts: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(filter(None, parts))


def joined(items: Iterable[str], most: int = 4) -> str:
    """Write "a, b and c", cutting a long list short."""
    words = list(items)
    return in_words(words, most + (len(words) == most + 1))  # "and 1 more" would be no shorter


def score_text(score: float) -> str:
    """Write a score that is 1 at best, with enough digits that a close fit does not read as a perfect one."""
    return number(score, next((digits for digits in range(3, 7) if round(score, digits) < 1), 3))


def chance_text(p_value: float) -> str:
    """Write a p-value."""
    return "p < 0.001" if p_value < 0.001 else f"p = {number(p_value, 2)}"


def rows_of(split: str, count: int | None = None) -> str:
    """Write "training rows" or, with a count, "155 test rows". All parts together are just "rows"."""
    noun = {"all": "row", "train": "training row"}.get(split, f"{split} row")
    return f"{noun}s" if count is None else counted(count, noun)


def row_name(snapshot: Snapshot, row: int) -> str:
    """Name a row as the user's table does."""
    label = snapshot.data.table.index[row]
    return f"row {label if pd.api.types.is_integer(label) else cell_text(label)}"
