"""What a single cell holds: nothing, a number, a date or a word."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

# Missing in any column.
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "<NA>", "NULL", "null", "?", ".", "-", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Missing among numbers and dates, in any letter case. Among words, "none" is an answer and "Na" is sodium.
_NO_VALUE = frozenset(
    {spelling.casefold() for spelling in MISSING}
    | {"none", "nil", "missing", "unknown", "n.a.", "n.a", "-nan", "--", "---", "–", "—", "..", "...", "??"}
)

_TYPOGRAPHY = str.maketrans("−–－＋．，’\u00a0\u202f\u2009", "---+.,'   ")
_PLAIN = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
_DRESSED = re.compile(
    r"(?P<sign>[+-]?)(?P<currency>[$€£¥₹]?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eEdD][+-]\d+|[eE]\d+)?(?P<trailing_sign>-?)"
    r"(?P<unit> ?[%$€£¥₹]| ?°[CF]?| [A-Za-zµμΩ][A-Za-z/²³]{0,4})?"
)
_DIGITS = {
    decimal: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{3}}\1)*\d{{3}}|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{decimal}]\d+)?"
    )
    for decimal, group in (".,", ",.")
}
_UNGROUP = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}[-/]\d\d|\d\d?/\d{4}"
    r"|\d\d?[-/]\d\d?[-/](?:\d\d){1,2}|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /]?(?:\d\d){{1,2}}"
    rf"|{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,?[- ])?\d{{4}})"
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<rest>[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?)"
    r"\s?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)


class Kind(Enum):
    """The sorts of cell that tell names, data and remarks apart."""

    BLANK = "blank"
    MISSING = "missing"
    VALUE = "number or date"
    WORD = "word"


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; None where it cannot be."""

    point: float | None
    comma: float | None
    unit: str = ""


def is_missing(text: str) -> bool:
    """Tell whether text stands for no value in a column of numbers or dates."""
    return text.casefold() in _NO_VALUE


def is_plain(text: str, decimal: str) -> bool:
    """Tell whether pandas' parser reads this text as a number or as missing."""
    if text in MISSING:
        return True
    if decimal == ",":
        return "." not in text and bool(_PLAIN.fullmatch(text.replace(",", ".")))
    return bool(_PLAIN.fullmatch(text))


@lru_cache(maxsize=2**13)  # the cells of the sample are read several times
def number(text: str) -> Number | None:
    """Read a number as people write it: 1,234.5 or 1.234,5 or (12) or $5 or 12 kg."""
    if _PLAIN.fullmatch(text) and text[-4:-3] != ".":  # 1.234 has a second reading
        value = _value(text)
        return Number(value, None if "." in text else value)
    text = text.translate(_TYPOGRAPHY)
    bracketed = text.startswith("(") and text.endswith(")")
    found = _DRESSED.fullmatch(text[1:-1] if bracketed else text)
    if not found:
        return None
    negative = bracketed or "-" in (found["sign"], found["inner_sign"], found["trailing_sign"])
    digits, exponent = found["digits"], (found["exponent"] or "").lower().replace("d", "e")
    point, comma = (
        _value("-" * negative + digits.translate(_UNGROUP[mark]) + exponent)
        if _DIGITS[mark].fullmatch(digits) and (mark == "." or digits.count(",") < 2)
        else None
        for mark in ".,"
    )
    if point is None and comma is None:
        return None
    return Number(point, comma, found["currency"] or (found["unit"] or "").strip())


def _value(text: str) -> float:
    return int(text) if len(text) < 100 and text.lstrip("+-").isdecimal() else float(text)


def kind(text: str) -> Kind:
    """Sort a cell that has no spaces around it."""
    if not text:
        return Kind.BLANK
    if is_missing(text):
        return Kind.MISSING
    return Kind.VALUE if number(text) or DATE.fullmatch(text) else Kind.WORD
