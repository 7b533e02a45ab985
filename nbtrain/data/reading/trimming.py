"""Take from a table's body what is not data: empty rows, footnotes, totals and repeated headers."""

import re

import numpy as np
import pandas as pd

from nbtrain.arrays import Mask
from nbtrain.data.reading.cells import Kind, kind
from nbtrain.data.reading.job import Job, excerpt
from nbtrain.data.reading.layout import SAMPLE_ROWS, Layout
from nbtrain.errors import counted

_REMARK = re.compile(r"[*†©]|# |```|(?:sources?|notes?)\b.*:|\(\d+ rows?\b|(?:\S+ ){3}", re.IGNORECASE)
_LABEL = re.compile(r"[*†©]+ ?[^\W\d]|(?:sources?|notes?|generated|exported|printed)\b.*:", re.IGNORECASE)
_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|min|max|std|st\.? ?dev|count)[:.]?",
    re.IGNORECASE,
)


def is_parsed(column: pd.Series) -> bool:
    """Tell whether a column holds numbers or dates, and not cells as they were written."""
    return column.dtype.kind in "iufM"


def is_blank(column: pd.Series) -> Mask:
    """Mark the cells that hold nothing."""
    if is_parsed(column):
        return column.isna().to_numpy()
    if isinstance(column.dtype, pd.CategoricalDtype):
        blank: Mask = is_blank(column.cat.categories.to_series())[column.cat.codes]
        return blank
    return (column.astype("str").str.strip() == "").to_numpy()


def blank_rows(body: pd.DataFrame) -> Mask:
    """Mark the rows that hold nothing, looking no further along a row than its first filled cell."""
    blank = np.ones(len(body), dtype=bool)
    for _, column in sorted(body.items(), key=lambda item: not is_parsed(item[1])):
        blank[blank] = is_blank(column if blank.all() else column[blank])
        if not blank.any():
            break
    return blank


def whole_numbers(column: pd.Series) -> pd.Series:
    """Make integers of a column of floats that are all whole."""
    whole = column.dtype.kind == "f" and (column.abs() < 2**53).all() and (column % 1 == 0).all()
    return column.astype(int) if whole else column


def trim(body: pd.DataFrame, layout: Layout, job: Job) -> pd.DataFrame:
    """Keep the rows of data."""
    blank = blank_rows(body)
    if body.shape[1] == 1 and 3 * blank.sum() < len(body):
        # An empty cell is all that a single column has to show a missing value.
        blank[: np.flatnonzero(~blank)[-1]] = False
    if blank.any():
        job.notes.append(f"Left out {counted(int(blank.sum()), 'empty row')}.")
        body = body[~blank]
    body = _without_repeated_headers(_without_footer(body, layout, job), layout, job)
    # The gaps in the rows that went had turned integers into floats.
    return body.apply(whole_numbers) if 0 < len(body) < len(blank) else body


def _without_footer(body: pd.DataFrame, layout: Layout, job: Job) -> pd.DataFrame:
    footer: list[tuple[list[str], bool]] = []  # from the bottom up: the cells, and whether they are prose
    totals = []
    for row in range(len(body) - 1, max(0, len(body) - SAMPLE_ROWS), -1):
        cells = ["" if pd.isna(cell) else str(cell).strip() for cell in body.iloc[row]]
        kinds = [kind(cell) for cell in cells]
        first = next((at for at, cell in enumerate(cells) if cell), 0)
        if kinds[first] is not Kind.WORD:
            break
        values = any(each is Kind.VALUE and at in layout.valued for at, each in enumerate(kinds))
        misplaced = any(each is Kind.WORD and at in layout.valued for at, each in enumerate(kinds))
        alone = sum(map(bool, cells)) == 1 and layout.width > 1
        total = values and bool(_TOTAL.fullmatch(cells[first]))
        labelled = bool(_LABEL.match(cells[first])) and (alone or not values or not all(cells[: layout.width]))
        if not (total or labelled or (not values and (misplaced or alone))):
            break
        if first not in layout.valued and (body.iloc[:row, first] == body.iloc[row, first]).any():
            break  # one of the column's categories
        if total:
            totals.append(cells)
        footer.append((cells, total or labelled or misplaced or bool(_REMARK.match(cells[first]))))
    if not any(prose for _, prose in footer):
        return body
    topmost, prose = footer[-1]
    # A lone word under a single column, or under a column of words, may be a row with its numbers missing.
    doubtful = totals or not prose or (layout.width == 1 and not _REMARK.match(topmost[0]))
    (job.warnings if doubtful else job.notes).append(
        f"Left out {counted(len(footer), 'row')} of {'totals or notes' if totals else 'notes'} "
        f"below the table, from {excerpt(topmost)}."
    )
    return body.iloc[: -len(footer)]


def _without_repeated_headers(body: pd.DataFrame, layout: Layout, job: Job) -> pd.DataFrame:
    named = [(at, name) for at, name in enumerate(layout.names) if name and at in body]
    if not named or not layout.valued or any(is_parsed(body[at]) for at, _ in named):
        return body
    repeated: Mask = np.all([body[at].astype("str").str.strip() == name for at, name in named], axis=0)
    if repeated.any():
        job.notes.append(f"Left out {counted(int(repeated.sum()), 'repeat')} of the header.")
    return body[~repeated]
