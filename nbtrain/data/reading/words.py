"""Tidy a column of categories."""

import unicodedata
from collections import defaultdict

import pandas as pd

from nbtrain.arrays import Integers
from nbtrain.data.limits import MOST_CATEGORIES
from nbtrain.data.reading.cells import MISSING
from nbtrain.data.reading.job import Job
from nbtrain.errors import listing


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

    spellings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    composed = [unicodedata.normalize("NFC", word) for word in cells]
    for word, times in zip(composed, counts.tolist(), strict=True):
        if word not in missing:
            spellings[" ".join(word.casefold().split())][word] += times
    if spellings and spellings.keys() <= {"true", "false"}:
        return pd.Index([None if word in missing else word.capitalize() for word in composed], dtype="str")

    clashes = [group for group in spellings.values() if len(group) > 1]
    if all(map(_case_has_meaning, clashes)):
        clashes = []
    usual = {word: max(group, key=group.__getitem__) for group in clashes for word in group}
    if changed := [word for word in usual if usual[word] != word]:
        job.notes.append(
            f'In column "{name}", spellings that differ only in letter case or spacing were merged: '
            f"{listing(changed, 3)} became {listing([usual[word] for word in changed], 3)}."
        )
    return pd.Index([None if word in missing else usual.get(word, word) for word in composed], dtype="str")


def _case_has_meaning(group: dict[str, int]) -> bool:
    """Tell codes such as the genotypes AA, Aa and aa, all in regular use, from a slip of the shift key."""
    return len(next(iter(group))) <= 2 and min(group.values()) > max(1, sum(group.values()) / 10)
