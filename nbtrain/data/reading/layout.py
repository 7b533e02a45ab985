"""Find the header and the first row of data among the top rows of a file."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from nbtrain.data.reading.cells import Kind, kind, number
from nbtrain.data.reading.job import Job, excerpt
from nbtrain.errors import NbtrainError, counted

SAMPLE_ROWS = 300
_RULE = re.compile(r"[-=_:+ ]*[-=_]{3}[-=_:+ ]*")
_COMMENT = re.compile(r"[#%@](?!N/A|[A-Z/0]+[!?])|//|```")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%µ²³].*|units?|-|[kmcnμu]?(?:m|g|s|l|L|V|A|W|N|J|Pa|Hz|mol|Wh)[23]?(?:/\w{1,3})?"
    r"|K|C|F|h|min|sec|days?|years?|bar|psi|rpm|pp[mb]|deg ?[CF]?|[MGh]Pa|MW|USD|EUR|[$€£]|lbs?|ft|in|pcs"
)


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its file."""

    names: list[str]  # empty without a header
    top: int  # the row of the header, or of the first data
    start: int  # the first row of data
    width: int  # the usual number of cells in a row
    valued: frozenset[int]  # the columns of numbers or dates


class _Row:
    """A row, seen against the columns that usually hold numbers or dates."""

    def __init__(self, index: int, cells: list[str], kinds: list[Kind], valued: frozenset[int]) -> None:
        self.index, self.cells = index, cells
        self.filled = len(kinds) - kinds.count(Kind.BLANK)
        self.values = [cells[at] for at, each in enumerate(kinds) if at in valued and each is Kind.VALUE]
        self.words = sum(at in valued and each is Kind.WORD for at, each in enumerate(kinds))
        self.comment = bool(_COMMENT.match(cells[0]))


def usual_width(kinds: list[list[Kind]]) -> int:
    """Find the commonest length of a row, counting rows of numbers far above lines of prose."""
    votes: Counter[int] = Counter()
    for row in kinds:
        votes[len(row)] += 1 + 20 * row.count(Kind.VALUE) // len(row) + (len(row) > 1)
    return votes.most_common(1)[0][0]


def find_layout(sample: list[list[str]], job: Job) -> Layout:
    """Work out the layout from the top rows, whose cells have no spaces around them."""
    kinds = {at: [kind(cell) for cell in row] for at, row in enumerate(sample) if not _is_empty(row)}
    if not kinds:
        raise NbtrainError("The file holds no table" + (f" below row {job.skip}." if job.skip else "."))
    width = usual_width(list(kinds.values()))
    valued = _valued_columns([row for row in kinds.values() if len(row) == width])
    rows = [_Row(at, sample[at], kinds[at], valued) for at in kinds]
    usual = [row for row in rows if len(row.cells) == width]
    fill = median(row.filled for row in [row for row in usual if row.values] or usual)

    def is_data(row: _Row) -> bool:
        if not valued:
            return row.filled >= min(fill, max(2, 0.6 * fill)) and not row.comment
        whole = 2 * row.filled > fill or (len(row.cells) == width and len(row.values) == row.filled)
        return whole and len(row.values) > row.words and not (row.comment and len(row.cells) != width)

    def is_names(row: _Row) -> bool:
        return row.words >= max(1, len(row.values)) and 2 * row.filled > fill

    heading = _heading(rows, [is_names(row) for row in rows], [is_data(row) for row in rows], width)
    first = next((row for row in rows if is_data(row)), rows[0])
    if job.skip is not None:
        first = rows[0]
        heading = [first, *heading[1:]] if is_names(first) else []
        header = first if heading else None
    else:
        header = _best_names(heading) if heading else None
    if job.header is False:
        header, heading, first = None, [], header or first
    elif not header and (job.header or _names_columns(first, [row for row in rows if is_data(row)], job)):
        header, heading = first, [first]

    top = (header or first).index
    _report_titles([row for row in rows if row.index < top], [row for row in rows if is_data(row)], job)
    if not header:
        job.notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
        return Layout([], top, top, width, valued)
    start = header.index + 1
    for row in heading:
        if row.index > top and _is_units(row):
            job.notes.append(f"The row of units below the header was left out: {excerpt(row.cells)}.")
        elif row.index > top:
            job.warnings.append(f"A row of words below the header was left out: {excerpt(row.cells)}.")
        start = max(start, row.index + 1)
    while start < len(sample) and _is_empty(sample[start]) and width > 1:
        start += 1
    groups = sample[top - 1] if top and len(sample[top - 1]) == len(header.cells) else []
    job.notes.append(f"The column names are in row {top + 1 + (job.skip or 0)}.")
    return Layout(_names(header.cells, groups, width), top, start, width, valued)


def _is_empty(cells: list[str]) -> bool:
    return all(not cell or _RULE.fullmatch(cell) for cell in cells)


def _valued_columns(rows: list[list[Kind]]) -> frozenset[int]:
    with_values = [row for row in rows if Kind.VALUE in row]
    if 5 * len(with_values) < sum(Kind.WORD in row for row in rows):
        return frozenset()
    columns = enumerate(zip(*with_values, strict=True))
    return frozenset(at for at, cells in columns if cells.count(Kind.VALUE) >= max(1, cells.count(Kind.WORD)))


def _heading(rows: list[_Row], names: list[bool], data: list[bool], width: int) -> list[_Row]:
    """Find the first run of rows of words that leads into data, and the units that may end it."""
    run: list[_Row] = []
    for at, row in enumerate(rows):
        # Under a row of words only, a row with a number in it is data, whatever else it holds.
        under_names = run and not run[-1].values and run[-1].filled >= row.filled and row.values
        if run and (data[at] or (under_names and len(row.cells) == width)):
            break
        # Details of an export can pass for data, but a table does not have many before its header.
        if data[at] and sum(data[:at]) >= min(20, sum(data[at:])):
            return []
        if row.comment and not any(data[at + 1 : at + 2]):  # only the last of comments can name the columns
            continue
        if names[at] and (len(row.cells) == width or not row.comment or row.cells[0] == "#"):
            if sum(data[:at]) and len(set(row.cells)) < row.filled:
                return []
            run.append(row)
        elif run and not row.values and _is_units(row):
            run.append(row)
    # Prose that is not next to the header is a title, however many words it has.
    gaps = [at for at in range(1, len(run)) if run[at].index > run[at - 1].index + 1 and not _is_units(run[at])]
    return run[gaps[-1] if gaps else 0 :]


def _best_names(heading: list[_Row]) -> _Row:
    """Choose the lowest row above any units that names columns apart: titles and groups stand above it."""
    end = next((at for at, row in enumerate(heading) if at and _is_units(row)), len(heading))
    apart = [row for row in heading[:end] if len(set(row.cells) - {""}) >= min(2, row.filled)]
    return (apart or heading)[-1]


def _is_units(row: _Row) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in row.cells) > row.filled


def _names_columns(first: _Row, data: list[_Row], job: Job) -> bool:
    """Decide whether a first row that looks like the others is a header all the same."""
    below = [row for row in data if row is not first]
    if not first.values:  # in a table of words, names are the cells that do not come again
        again = {(at, cell) for row in below for at, cell in enumerate(row.cells) if cell}
        repeated = sum(pair in again for pair in enumerate(first.cells))
        return 2 * repeated < first.filled or len(below) < 2
    if _counts_up(first) and not any(map(_counts_up, below)) and (first.words or len(below) > 2):
        if not first.words:
            job.warnings.append(
                f"The first row, {excerpt(first.cells)}, counts upward and was taken for column names. "
                "If it is data, use header=False."
            )
        return True
    if first.words and not any(row.words for row in below):
        raise NbtrainError(
            f"The first row, {excerpt(first.cells)}, has both words and numbers above columns of numbers. "
            "Say whether it holds the column names with header=True or header=False."
        )
    return False


def _counts_up(row: _Row) -> bool:
    """Recognise numbers that serve as names: years, wavelengths, or 0, 1, 2 and so on."""
    values = [each.point for each in map(number, row.values) if each and each.point is not None]
    steps = [after - before for before, after in pairwise(values)]
    if not steps or min(steps) <= 0 or max(steps) > 1.1 * min(steps):
        return False
    years = all(isinstance(value, int) and 1900 <= value <= 2100 for value in values)
    return years or len(values) >= 5 or (len(values) >= 3 and (row.words > 0 or row.values[:2] == ["0", "1"]))


def _report_titles(titles: list[_Row], data: list[_Row], job: Job) -> None:
    if titles:
        doubtful = [row for row in titles if row in data]
        said = f"Left out {counted(len(titles), 'row')} above the table"
        if doubtful:
            job.warnings.append(
                f"{said}, among them {excerpt(doubtful[0].cells)}. To start elsewhere, use skip= and header=."
            )
        else:
            job.notes.append(f"{said}, from {excerpt(titles[0].cells)}.")


def _names(cells: list[str], groups: list[str], width: int) -> list[str]:
    """Tidy the names, completing blank or repeated ones from a row of group names above them."""
    if cells[0].endswith(("#", ":")) and len(cells) > width:  # "# x y", as numpy.savetxt writes
        cells = cells[1:]
    names = [" ".join(unicodedata.normalize("NFC", cell).splitlines()) for cell in cells]
    if sum(map(bool, groups)) > 1:
        times, group = Counter(names), ""
        for at, above in enumerate(groups):
            group = above or group
            if times[names[at]] > 1 or not names[at]:
                names[at] = f"{group} {names[at]}".strip() if names[at] else above
    return names
