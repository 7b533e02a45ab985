"""The largest input that nbtrain accepts. Anything larger is refused before time or memory is spent on it."""

from nbtrain.errors import NbtrainError

MOST_CELLS = 500_000_000  # 4 GB as float64
MOST_COLUMNS = 20_000
MOST_BYTES = 8_000_000_000  # in a file
MOST_CATEGORIES = 2_000  # in one input column
MOST_CLASSES = 1_000
MOST_WEIGHTS = 10_000_000


def check_size(rows: int, columns: int) -> None:
    """Refuse a table with too many columns or cells."""
    if columns > MOST_COLUMNS:
        raise NbtrainError(
            f"The table has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Keep the columns that matter or, if each column is one sample, transpose the table."
        )
    if rows * columns > MOST_CELLS:
        raise NbtrainError(
            f"The table has {rows:,} rows of {columns:,} columns, and the limit is {MOST_CELLS:,} cells. "
            f"Use fewer columns, or a sample of at most {MOST_CELLS // columns:,} rows."
        )
