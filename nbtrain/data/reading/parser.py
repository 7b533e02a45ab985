"""Hand the body of delimited text to pandas' parser, asking it for no more than is needed."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.data.limits import check_size
from nbtrain.data.reading.cells import MISSING, is_plain
from nbtrain.data.reading.encoding import STRETCH, occurrences
from nbtrain.data.reading.job import Job
from nbtrain.data.reading.layout import Layout
from nbtrain.data.reading.separators import NO_SEPARATOR, SPACES, split
from nbtrain.data.reading.trimming import blank_rows, is_blank
from nbtrain.errors import NbtrainError

OPEN_QUOTE = 'A quotation mark (") opens a cell and is never closed. Close it or remove it.'
_ISO_DATE = re.compile(r"\d{4}-(?:0\d|1[0-2])-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")  # pandas reads these as it parses


class Parser:
    """The body of one file, which begins at byte `start` with the rows of `sample`."""

    def __init__(self, data: bytes, start: int, separator: str, sample: list[list[str]], width: int) -> None:
        self.data, self.start, self.separator, self.width = data, start, separator, width
        self._columns = [[row[at] for row in sample if at < len(row)] for at in range(width)]
        # Passing over spaces slows the parser, and only a quotation mark after one cannot do without.
        self._spaced = f"{separator} ".encode() in data[start : start + STRETCH] or (b'"' in data and b' "' in data)

    def count(self, character: str) -> int:
        """Count a character in the body."""
        return occurrences(self.data, character, self.start)

    def rows(self) -> Iterator[tuple[list[str], int]]:
        """Yield each row's cells as they were written, and the number of lines used up so far."""
        return split(map(bytes.decode, self._stream()), self.separator)

    def read(self, layout: Layout, decimal: str | None, job: Job) -> pd.DataFrame:
        """Let pandas read the columns of plain numbers and dates, and keep every other as it was written."""
        check_size(self.count("\n"), self.width)
        mark = "." if decimal in (None, self.separator) else str(decimal)
        text = {at for at, cells in enumerate(self._columns) if not all(is_plain(cell, mark) for cell in cells)}
        dates = {at for at in text if _look_like_dates(self._columns[at])}
        text -= dates
        if job.text:
            named = {at for at, name in enumerate(layout.names) if name in job.text}
            text |= named if len(named) == len(job.text) else set(range(self.width))
        body = self._parse(text, dates, mark, job.path)
        # The sample can be wrong about a column, and says nothing of a decimal mark that comes after it.
        undecided = decimal != mark and (decimal is not None or self.separator != ",")
        again = {at for at in range(self.width) if body[at].dtype.kind not in ("iM" if undecided else "ifM")}
        again |= {at for at in dates if at not in text and not _are_written_dates(body[at])}
        # As numbers, a cell that is absent looks like one that says NA.
        if blank_rows(body).any():
            again.add(next((at for at in range(self.width) if not is_blank(body[at]).all()), 0))
        if self.separator == SPACES and body[layout.width - 1].isna().any():
            again.add(layout.width - 1)
        return self._parse(text | again, dates, mark, job.path) if again - text else body

    def _parse(
        self, text: set[int], dates: set[int], decimal: str, path: Path | None, pooled: bool = True
    ) -> pd.DataFrame:
        options: dict[str, Any] = {
            "sep": r"\s+" if self.separator == SPACES else self.separator,
            "names": range(self.width),
            "dtype": {at: "category" if pooled and self._repeats(at) else "str" for at in text},
            "na_values": {at: list(MISSING) for at in range(self.width) if at not in text},
            "keep_default_na": False,
            "parse_dates": sorted(dates - text),
            "decimal": decimal,
            "skipinitialspace": self._spaced,
            "skip_blank_lines": self.separator != NO_SEPARATOR,
            "compression": None,
        }
        # Given a path, pandas reads on several cores. It can pass over a whole header, and nothing else, as we do.
        above = [len(row) for row, _ in split(io.StringIO(self.data[: self.start].decode()), self.separator)]
        direct = above in ([], [self.width]) and not self._spaced
        source, header = (path, 0 if above else None) if path and direct else (self._stream(), None)
        try:
            with warnings.catch_warnings(action="ignore"):  # of mixed types and odd dates, which are read again as text
                body: pd.DataFrame = pd.read_csv(source, header=header, **options)
        except pd.errors.ParserError as error:
            if not (longer := re.search(r"Expected \d+ fields in line \d+, saw (\d+)", str(error))):
                raise NbtrainError(OPEN_QUOTE if "EOF inside" in str(error) else str(error)) from error
            self.width = max(int(longer[1]), *(len(row) for row, _ in self.rows()))
            check_size(self.count("\n"), self.width)
            return self._parse(text, dates, decimal, path, pooled)
        # pandas turns categories that all look like numbers or truth values into those, and their spelling is lost.
        kinds = [pd.api.types.infer_dtype(body[at].cat.categories) for at in text if body[at].dtype == "category"]
        return body if set(kinds) <= {"string", "empty"} else self._parse(text, dates, decimal, path, pooled=False)

    def _repeats(self, at: int) -> bool:
        return at < len(self._columns) and 2 * len(set(self._columns[at])) < len(self._columns[at])

    def _stream(self) -> io.BytesIO:
        stream = io.BytesIO(self.data)
        stream.seek(self.start)
        return stream


def _look_like_dates(cells: list[str]) -> bool:
    return all(cell in MISSING or _ISO_DATE.fullmatch(cell) for cell in cells)


def _are_written_dates(column: pd.Series) -> bool:
    """Tell whether all cells were dates. pandas also takes "now" for one, which shows by its part of a second."""
    times = column.to_numpy()
    return times.dtype.kind == "M" and np.array_equal(times, times.astype("datetime64[s]"), equal_nan=True)
