"""The record of a run: scores for every epoch, and past weights in bounded memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats

CHECKPOINT_BYTES = 64_000_000  # for all the networks of a run
_MOST_CHECKPOINTS = 512


class History(NamedTuple):
    """Scores by epoch. Longer histories share the buffer, and never change the rows that this one has."""

    columns: tuple[str, ...] = ()
    buffer: Floats = np.empty((0, 0))
    length: int = 0

    @property
    def rows(self) -> Floats:
        """Epochs by columns."""
        return self.buffer[: self.length]

    def column(self, name: str) -> Floats:
        """Return one score for every epoch."""
        return self.buffer[: self.length, self.columns.index(name)]

    def frame(self) -> pd.DataFrame:
        """Return a table that is indexed by epoch."""
        return pd.DataFrame(self.rows, pd.RangeIndex(self.length, name="epoch"), list(self.columns))

    def branched(self, columns: Sequence[str]) -> "History":
        """Return a copy that may be appended to, which begins with these columns and keeps any others."""
        names = tuple(dict.fromkeys([*columns, *self.columns]))
        buffer = np.full((self.length + 64, len(names)), np.nan)
        buffer[: self.length, [names.index(name) for name in self.columns]] = self.rows
        return History(names, buffer, self.length)

    def appended(self, scores: Sequence[float]) -> "History":
        """Return the history with one more epoch, whose scores fill the first columns."""
        buffer = self.buffer
        if self.length == len(buffer):
            buffer = np.concatenate([buffer, np.full_like(buffer, np.nan)])
        buffer[self.length, : len(scores)] = scores
        return History(self.columns, buffer, self.length + 1)


class Checkpoint(NamedTuple):
    """The weights at an epoch."""

    epoch: int
    weights: Floats


def checkpointed(checkpoints: tuple[Checkpoint, ...], latest: Checkpoint, budget: int) -> tuple[Checkpoint, ...]:
    """Add a checkpoint if one is due, thinning the others to stay within `budget` bytes.

    They are evenly spaced, with powers of two besides, since a network changes most at the start.
    """
    room = min(budget // latest.weights.nbytes, _MOST_CHECKPOINTS)
    epoch = latest.epoch
    stride = 1 << (epoch // max(room - epoch.bit_length(), room // 2, 1)).bit_length()
    if epoch % stride and epoch & (epoch - 1):
        return checkpoints
    checkpoints = *checkpoints, latest
    if len(checkpoints) > room:
        checkpoints = tuple(
            each for each in checkpoints if not each.epoch % stride or not each.epoch & (each.epoch - 1)
        )
    return checkpoints[max(len(checkpoints) - room, 0) :]
