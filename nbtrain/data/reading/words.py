"""Tidy a column of categories."""

import unicodedata
from collections import Counter, defaultdict

import pandas as pd

from nbtrain.arrays import Integers
from nbtrain.data.limits import MOST_CATEGORIES
from nbtrain.data.reading.cells import MISSING
from nbtrain.data.reading.job import Job
from nbtrain.errors import listing

_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as typed on East Asian keyboards
_ALPHABET = 10  # this many letters in both cases are characters to tell apart


def tidy_words(name: str, cells: pd.Index, counts: Integers, job: Job) -> pd.Index:
    """Give each of a column's distinct cells its usual spelling, or NaN if it stands for missing."""
    missing = set(MISSING)
    if len(cells) > 5 * MOST_CATEGORIES:  # identifiers or free text, which no model will use
        return cells.where(~cells.isin(missing))
    words = [word for word in cells if word not in missing]
    if "+" in words:
        missing.remove("-")
    if len(words) > 2 and all(len(word) == 2 and word.isupper() for word in words):
        missing.remove("NA")  # North America, or Namibia

    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    composed = [unicodedata.normalize("NFC", word) for word in cells]
    for word, times in zip(composed, counts.tolist(), strict=True):
        if word not in missing:
            spellings[" ".join(word.translate(_HALF_WIDTH).casefold().removesuffix(".").split())][word] += times
    if spellings and spellings.keys() <= {"true", "false"}:
        usual = {word: key.capitalize() for key, group in spellings.items() for word in group}
    else:
        usual = _usual_spellings(name, spellings, job)
    return pd.Index([None if word in missing else usual.get(word, word) for word in composed], dtype="str")


def _usual_spellings(name: str, spellings: dict[str, Counter[str]], job: Job) -> dict[str, str]:
    """Choose each word's commonest spelling or, among equals, the one in the style of the rest of the column."""
    clashes = {key: group for key, group in spellings.items() if len(group) > 1}
    codes = [group for key, group in clashes.items() if len(key) <= 2 and _all_in_regular_use(group)]
    if len(codes) == len(clashes) and (len(codes) >= _ALPHABET or all(map(_are_genotypes, codes))):
        return {}
    styles: Counter[tuple[bool, ...]] = Counter()
    for group in spellings.values():
        for word, times in group.items():
            styles[_style(word)] += times
    usual: dict[str, str] = {}
    for group in clashes.values():
        usual |= dict.fromkeys(group, max(group, key=lambda word: (group[word], styles[_style(word)], -len(word))))
    changed = [word for word in usual if usual[word] != word]
    doubtful = len(codes) == len(clashes)
    (job.warnings if doubtful else job.notes).append(
        f'In column "{name}", spellings that differ only in letter case, spacing or a final point were merged: '
        f"{listing(changed, 3)} became {listing([usual[word] for word in changed], 3)}."
        + f' To keep them apart, use text=["{name}"].'
        * doubtful
    )
    return usual


def _style(word: str) -> tuple[bool, ...]:
    return word.isupper(), word[0].isupper()


def _all_in_regular_use(group: Counter[str]) -> bool:
    """Tell spellings that may be meant from a slip of the shift key."""
    return min(group.values()) > max(1, group.total() / 10)


def _are_genotypes(group: Counter[str]) -> bool:
    """Recognise codes such as AA, Aa and aa."""
    return all(len(word) == 2 and word[0].lower() == word[1].lower() for word in group)
