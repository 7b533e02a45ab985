"""Read a column's distinct cells as numbers, settling the decimal mark and the unit."""

from collections import Counter
from collections.abc import Iterable, Sequence

from nbtrain.data.reading.cells import Number, number
from nbtrain.data.reading.job import Job
from nbtrain.errors import NbtrainError

MARKS = {".": "point", ",": "comma"}
_CURRENCIES = frozenset("$€£¥₹")


def decimal_marks(numbers: Iterable[Number | None]) -> list[str]:
    """List the decimal marks that some number cannot do without, the commonest first."""
    votes = Counter("." if each.comma is None else "," for each in numbers if each and None in (each.point, each.comma))
    return [mark for mark, _ in votes.most_common()]


def parse_numbers(
    name: str, cells: Sequence[object], usual_mark: str | None, job: Job
) -> tuple[list[float | None], list[str]]:
    """Return each cell's number or None, and the notes to make if the column is taken as numbers.

    `usual_mark` is the decimal mark of the rest of the file, for a column that does not show its own.
    """
    # A workbook's own numbers arrive as numbers, and have only one reading.
    found = [Number(cell, cell) if isinstance(cell, int | float) else number(str(cell)) for cell in cells]
    unit = Counter(each.unit for each in found if each).most_common(1)[0][0] if any(found) else ""
    found = [each if each and _fits_unit(each, unit) else None for each in found]

    marks = [job.decimal] if job.decimal else decimal_marks(found) or list(usual_mark or "")
    doubtful = (cell for cell, each in zip(cells, found, strict=True) if each and _has_two_readings(each))
    if len(marks) != 1 and (cell := next(doubtful, None)):
        raise NbtrainError(
            f'"{cell}" in column "{name}" may have a decimal mark or a thousands mark, and the file does not '
            'show which. Give the decimal mark with decimal="." or decimal=",".'
        )
    values = [_choose(each, marks[:1] == [","], strict=bool(job.decimal)) if each else None for each in found]

    notes = []
    if marks and usual_mark and marks != [usual_mark]:
        named = " and ".join(f"{MARKS[mark]}s" for mark in marks)
        notes.append(f'Column "{name}" has decimal {named}.')
    if unit == "%":
        notes.append(f'Column "{name}" holds percentages, read as fractions: 12% is 0.12.')
        return [None if value is None else value / 100 for value in values], notes
    if unit:
        notes.append(f'Column "{name}" holds numbers in "{unit}".')
    return values, notes


def _fits_unit(each: Number, unit: str) -> bool:
    return each.unit == unit or (not each.unit and (unit in _CURRENCIES or each.point == 0))


def _has_two_readings(each: Number) -> bool:
    return each.point is not None and each.comma is not None and each.point != each.comma


def _choose(each: Number, comma: bool, strict: bool) -> float | None:
    first, second = (each.comma, each.point) if comma else (each.point, each.comma)
    return second if first is None and not strict else first
