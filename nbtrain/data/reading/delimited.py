"""Read delimited text: the layout from a sample, then the body with pandas' parser."""

import csv
import io
import re
from dataclasses import replace
from itertools import islice

import pandas as pd

from nbtrain.data.limits import check_size
from nbtrain.data.reading.body import Body
from nbtrain.data.reading.cells import number
from nbtrain.data.reading.job import Job, excerpt
from nbtrain.data.reading.layout import SAMPLE_ROWS, Layout, find_layout
from nbtrain.data.reading.numbers import MARKS, decimal_marks
from nbtrain.data.reading.parser import OPEN_QUOTE, Parser
from nbtrain.data.reading.separators import NAMES, NO_SEPARATOR, SPACES, align, find_separator, split
from nbtrain.data.reading.trimming import is_blank, is_parsed, trim
from nbtrain.errors import NbtrainError, counted

_SAMPLE_BYTES = 200_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


def read_delimited(data: bytes, job: Job) -> Body:
    """Read UTF-8 text whose lines end in a line feed."""
    stream = io.BytesIO(data)
    for _ in islice(stream, job.skip or 0):
        pass
    offset = stream.tell()
    lines = _sample(stream)
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        job.separator = job.separator or hint[1]
        lines[0] = " " * (len(lines[0].encode()) - 1) + "\n"
    separator = job.separator or find_separator(lines)
    if separator != NO_SEPARATOR:
        job.notes.append(f"Columns are separated by {NAMES.get(separator, repr(separator))}.")
    try:
        return _read_table(data, offset, lines, separator, job)
    except csv.Error as error:
        raise NbtrainError(f"A cell is over {csv.field_size_limit():,} characters long. {OPEN_QUOTE}") from error


def _sample(stream: io.BytesIO) -> list[str]:
    lines: list[str] = []
    end = stream.tell() + _SAMPLE_BYTES
    for line in islice(stream, SAMPLE_ROWS):
        lines.append(line.decode())
        if stream.tell() > end and len(lines) >= 5:
            break
    if lines:  # before any time goes on the cells of a table that is too wide
        check_size(1, max(map(lines[0].count, ",;\t|")) + 1)
    return lines


def _read_table(data: bytes, offset: int, lines: list[str], separator: str, job: Job) -> Body:
    said = len(job.notes), len(job.warnings)
    rows = list(split(lines, separator))
    sample = [cells for cells, _ in rows]
    layout = _with_row_names(find_layout(sample, job), sample)
    top, start = (
        offset + len("".join(lines[: rows[row - 1][1] if row else 0]).encode()) for row in (layout.top, layout.start)
    )
    sample = sample[layout.start :]
    parser = Parser(data, start, separator, sample, max(layout.width, len(layout.names), *map(len, sample)))

    marks = decimal_marks(number(cell) for row in sample for cell in row)
    decimal = job.decimal or next(iter(marks), None)
    if decimal:
        job.notes.append(f"The decimal mark is a {MARKS[decimal]}.")
    body = parser.read(layout, decimal, job)
    table = trim(body, layout, job)

    if uneven := _uneven_row(parser, table, layout):
        if separator == SPACES:
            footer = int((body.index > table.index[-1]).sum())
            if aligned := align(data[top:].decode().split("\n"), footer):
                del job.notes[said[0] :], job.warnings[said[1] :]
                job.notes.append("Columns were found by how they line up.")
                if above := data[offset:top].decode().strip():
                    job.notes.append(f"Left out the text above the table, from {excerpt([above])}.")
                text, job.path = "\n".join(aligned).encode(), None
                return _read_table(text, 0, _sample(io.BytesIO(text)), "\t", job)
        _report_uneven(*uneven, len(layout.names) or layout.width, separator, job)
    return Body(table, layout.names, decimal or _decimal_by_default(table, separator))


def _with_row_names(layout: Layout, sample: list[list[str]]) -> Layout:
    """Shift a header that has no cell above the row numbers, as R and pandas write it."""
    rows = [row for row in sample[layout.start :] if len(row) == layout.width]
    if len(layout.names) == layout.width - 1 > 0 and any(row[-1] for row in rows):
        numbered = all(row[0].isdecimal() for row in rows) or 0 not in layout.valued
        if numbered and len({row[0] for row in rows}) == len(rows):
            return replace(layout, names=["", *layout.names])
    return layout


def _uneven_row(parser: Parser, table: pd.DataFrame, layout: Layout) -> tuple[list[str], int] | None:
    """Find a row of data, and its line, with more cells than the table has columns, or else with fewer."""
    width, separator = len(layout.names) or layout.width, parser.separator
    if table.empty or separator == NO_SEPARATOR:
        return None
    long = [table.index[~is_blank(table[at])] for at in range(width, table.shape[1])]
    suspects = {int(rows[0]) for rows in long if len(rows)}
    if not suspects:
        named = max((at for at, name in enumerate(layout.names) if name), default=width - 1)
        gaps = table.index[is_blank(table[named])]
        # Counting separators spares a second pass over a file whose rows are all whole.
        if not len(gaps) or (separator != SPACES and parser.count(separator) == len(table) * (width - 1)):
            return None
        suspects, width = set(gaps), named + 1
    rows = (row for row in parser.rows() if len(row[0]) > 1 or any(row[0]))
    for index, (cells, line) in enumerate(islice(rows, max(suspects) + 1)):
        if index in suspects and (len(cells) < width or any(cells[len(layout.names) or layout.width :])):
            return cells, line + parser.data.count(b"\n", 0, parser.start)
    return None


def _report_uneven(cells: list[str], line: int, width: int, separator: str, job: Job) -> None:
    cause = f"Line {line:,}, {excerpt(cells)}, has {counted(len(cells), 'cell')} where the table has {width}."
    if len(cells) > width:
        raise NbtrainError(
            f"{cause} Put quotes around any cell that contains the separator or, if the file was split in "
            "the wrong places, give separator= or skip=."
        )
    if separator == SPACES:
        raise NbtrainError(f"{cause} Spaces do not show which is missing: write NA there, or give skip=.")
    job.warnings.append(f"{cause} The last cells of it, and of any other short line, were read as missing.")


def _decimal_by_default(table: pd.DataFrame, separator: str) -> str | None:
    """Settle the decimal mark when the top rows did not show one."""
    text = [column for _, column in table.items() if not is_parsed(column)]
    if separator == ",":
        return "."
    cells = [cell.strip() for column in text for cell in column[column.str.contains(r"\d[.,]\d")].unique()[:5000]]
    numbers = [(cell, each) for cell in cells if (each := number(cell))]
    if marks := decimal_marks(each for _, each in numbers):
        return marks[0]
    # 1.234 is what it seems, except between semicolons, which come from countries that write 1.234,5.
    return None if separator == ";" or any("," in cell for cell, _ in numbers) else "."
