"""Networks of prototypes: self-organising maps and competitive layers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.heartbeat import beat

Topology: TypeAlias = Literal["rectangular", "hexagonal"]
Neighbourhood: TypeAlias = Literal["gaussian", "bubble"]
PrototypesName: TypeAlias = Literal["components", "rows", "random"]


@dataclass(frozen=True)
class Prototypes:
    """The shape of a map or a competitive layer. Its prototypes live apart, in one flat vector.

    Attributes
    ----------
    inputs : int
        The length of a prototype.
    shape : tuple of int
        Rows and columns of nodes, which are numbered row by row.
    topology : str, optional
        None for a competitive layer, whose nodes have no neighbours.
    """

    inputs: int
    shape: tuple[int, int]
    topology: Topology | None

    @property
    def nodes(self) -> int:
        """The number of prototypes."""
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        """The number of weights."""
        return self.nodes * self.inputs

    def matrix(self, weights: Floats) -> Floats:
        """Return a view of a flat vector, as nodes by inputs."""
        return weights.reshape(self.nodes, self.inputs)

    @cached_property
    def positions(self) -> Floats:
        """Each node's x and y on the grid. Odd rows of a hexagonal grid sit half a step to the right."""
        row, column = np.divmod(np.arange(self.nodes, dtype=float), self.shape[1])
        if self.topology == "hexagonal":
            return np.column_stack([column + row % 2 / 2, row * np.sqrt(0.75)])
        return np.column_stack([column, row])

    @cached_property
    def squared_distances(self) -> Floats:
        """Between nodes, along the grid."""
        x, y = self.positions.T
        return np.subtract.outer(x, x) ** 2 + np.subtract.outer(y, y) ** 2

    @cached_property
    def neighbours(self) -> Mask:
        """Which nodes touch: 8 on a rectangular grid and 6 on a hexagonal one."""
        return (self.squared_distances > 0) & (self.squared_distances < (2.5 if self.topology else 0))

    def neighbourhood(self, radius: float, kind: Neighbourhood = "gaussian") -> Floats:
        """Return how strongly each node follows each winner."""
        if self.topology is None or radius == 0:
            return np.eye(self.nodes)
        if kind == "bubble":
            return (self.squared_distances <= radius**2 + 1e-9).astype(float)
        return np.exp(np.maximum(self.squared_distances / (-2 * radius**2), -600))

    def __str__(self) -> str:
        if self.topology is None:
            return f"{self.nodes} competing nodes"
        return f"{self.shape[0]}×{self.shape[1]} {self.topology} map"


def nearest(points: Floats, prototypes: Floats, count: int = 1) -> Integers:
    """Return the `count` prototypes nearest to each point, as points by rank."""
    found = np.empty((len(points), count), int)
    for span, scores in _closeness(points, prototypes):
        for rank in range(count):
            found[span, rank] = best = scores.argmax(axis=1)
            if rank + 1 < count:
                scores[np.arange(len(scores)), best] = -np.inf
    return found


def _closeness(points: Floats, prototypes: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield x·p - p·p/2, which is highest for the nearest p, in chunks that stay in the processor's cache."""
    prototypes = prototypes.astype(points.dtype, copy=False)
    folded = np.vstack([prototypes.T, -0.5 * np.square(prototypes).sum(axis=1)])
    step = min(max(2**16 // len(prototypes), 64), 4096, len(points) or 1)
    padded, scores = np.ones((step, len(folded)), points.dtype), np.empty((step, len(prototypes)), points.dtype)
    for start in range(0, len(points), step):
        beat()
        chunk = points[start : start + step]
        padded[: len(chunk), :-1] = chunk
        yield slice(start, start + step), padded[: len(chunk)].dot(folded, scores[: len(chunk)])
