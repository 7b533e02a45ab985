"""The last step of a predictor: from output columns to the user's targets, labels or nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats, Integers


@dataclass(frozen=True)
class Numbers:
    """Outputs are the targets, in the user's units."""

    names: tuple[str, ...]

    def __call__(self, outputs: Floats, index: "pd.Index[Any]") -> "pd.Series[Any] | pd.DataFrame":
        if len(self.names) == 1:
            return pd.Series(outputs[:, 0], index, name=self.names[0], copy=False)
        return pd.DataFrame(outputs, index, list(self.names))


@dataclass(frozen=True)
class Classes:
    """Outputs are the probabilities of the classes.

    Attributes
    ----------
    name : str
        The target's name.
    labels : tuple
        The user's own label for each output.
    threshold : float, optional
        Where given, class number `positive` is chosen when its probability is at least this, and otherwise the
        likeliest of the others.
    """

    name: str
    labels: tuple[Any, ...]
    threshold: float | None = None
    positive: int = 1

    @property
    def names(self) -> tuple[str, ...]:
        """The labels as text."""
        return tuple(map(str, self.labels))

    @cached_property
    def index(self) -> "pd.Index[Any]":
        """The labels, with their natural dtype."""
        index: pd.Index[Any] = pd.Index(list(self.labels), tupleize_cols=False)
        return index

    @cached_property
    def _labels(self) -> np.ndarray[Any, Any]:
        return self.index.to_numpy()

    def choose(self, outputs: Floats) -> Integers:
        """Return the number of each row's class."""
        if self.threshold is not None:
            outputs = outputs.copy()
            outputs[:, self.positive] = np.where(outputs[:, self.positive] >= self.threshold, np.inf, -np.inf)
        chosen: Integers = outputs.argmax(axis=1)
        return chosen

    def __call__(self, outputs: Floats, index: "pd.Index[Any]") -> "pd.Series[Any]":
        labels = self._labels[self.choose(outputs)]
        return pd.Series(labels, index, self.index.dtype, self.name, copy=False)


@dataclass(frozen=True)
class Nodes:
    """The one output is the number of a node."""

    names: tuple[str, ...] = ("node",)

    def __call__(self, outputs: Floats, index: "pd.Index[Any]") -> "pd.Series[Any]":
        return pd.Series(outputs[:, 0].astype(int), index, name=self.names[0])


Decoding: TypeAlias = Numbers | Classes | Nodes
