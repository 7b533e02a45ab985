"""Picking the rows and the output that an analysis looks at."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from nbtrain.analyses.result import Choice
from nbtrain.arrays import Integers, Mask
from nbtrain.data.columns import text
from nbtrain.data.splitting import PARTS
from nbtrain.errors import NbtrainError, unknown
from nbtrain.predictor.decoding import Classes
from nbtrain.training.snapshot import Snapshot

T = TypeVar("T")


class NothingToShow(NbtrainError):
    """The question is fair, but this run has nothing to answer it with. The message becomes the reading."""


def rows_in(snapshot: Snapshot, split: str) -> Integers:
    """Return the positions of a part's rows, or say that it has none."""
    rows = snapshot.rows(split)
    if not len(rows):
        raise NothingToShow(f"This run has no {split} rows. Pick another part, or retrain with a share for them.")
    return rows


def by_part(snapshot: Snapshot, rows: Integers) -> Iterator[tuple[str, Mask]]:
    """Yield the name of each part that some of the rows are in, and which of them are."""
    parts = snapshot.data.parts[rows]
    for number, name in enumerate(PARTS):
        if (within := parts == number).any():
            yield name, within


def remembered(snapshot: Snapshot, key: str, compute: Callable[[], T]) -> T:
    """Work something out once for a snapshot, so that a slider's next move finds it ready."""
    if key not in snapshot.memo:
        snapshot.memo[key] = compute()
    found: T = snapshot.memo[key]
    return found


def filled_parts(snapshot: Snapshot) -> list[str]:
    """Return the parts that have rows."""
    return remembered(snapshot, "filled parts", lambda: [part for part in PARTS if len(snapshot.rows(part))])


def tuning_part(snapshot: Snapshot) -> str:
    """Return the part that choices may be tuned on: validation, or else train, and never test."""
    return "validation" if "validation" in filled_parts(snapshot) else "train"


def sampled(rows: Integers, most: int) -> tuple[Integers, str]:
    """Return at most `most` rows, in order and the same each time, and a sentence if that is not all of them."""
    if len(rows) <= most:
        return rows, ""
    picked = np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False, shuffle=False))
    return rows[picked], f"Based on a random {most:,} of the {len(rows):,} rows."


def position_of(kind: str, name: Any, names: Sequence[Any], default: int = 0) -> int:
    """Find a name among others, whether it is given as itself or as text. None gives `default`."""
    if name is None:
        return default
    for spell in (str, text):
        if spell(name) in (spelled := [spell(each) for each in names]):
            return spelled.index(spell(name))
    raise unknown(kind, name, names)


def output_number(snapshot: Snapshot, output: Any) -> int:
    """Find a target or a class. By default it is the first or, of two classes, the one that thresholds are for."""
    decoding = snapshot.problem.decoding
    if not isinstance(decoding, Classes):
        return position_of("target", output, decoding.names)
    special = len(decoding.labels) == 2 or decoding.threshold is not None
    return position_of("class", output, decoding.labels, decoding.positive if special else 0)


def choice(names: Sequence[Any], number: int) -> Choice | None:
    """Return the control that picks one of some names, or None where there is nothing to choose."""
    return Choice(names[number], list(names)) if len(names) > 1 else None


def output_choice(snapshot: Snapshot, number: int) -> Choice | None:
    """Return the control of the `output` option."""
    return choice(snapshot.problem.decoding.names, number)
