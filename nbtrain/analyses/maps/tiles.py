"""A map's nodes as tiles, with the rows that each one wins."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.analyses.common.selection import rows_in
from nbtrain.arrays import Floats, Integers
from nbtrain.charts import Axis, Cells, Chart, Mark
from nbtrain.networks.prototypes import Prototypes
from nbtrain.problems.clustering import Clustering
from nbtrain.training.snapshot import Snapshot

_MOST_WRITTEN = 300


class Tiles:
    """The nodes of a map or a competitive layer, and the rows of one part on them."""

    def __init__(self, snapshot: Snapshot, split: str) -> None:
        member = snapshot.chosen[0]
        assert isinstance(member.network, Prototypes) and isinstance(snapshot.problem, Clustering)
        self.snapshot, self.problem, self.network = snapshot, snapshot.problem, member.network
        self.prototypes = self.network.matrix(member.weights.astype(float))
        self.rows = rows_in(snapshot, split)
        self.index = pd.RangeIndex(self.network.nodes, name="node")

    @cached_property
    def winners(self) -> Integers:
        """The node of each of the rows."""
        return self.snapshot.outputs[:, 0][self.rows].astype(int)

    @cached_property
    def hits(self) -> Integers:
        """The number of rows on each node."""
        return np.bincount(self.winners, minlength=self.network.nodes)

    @cached_property
    def members(self) -> list[Integers]:
        """The rows on each node."""
        ordered = self.rows[np.argsort(self.winners.astype(np.min_scalar_type(self.network.nodes)), kind="stable")]
        return [ordered[start:end] for start, end in pairwise([0, *np.cumsum(self.hits).tolist()])]

    @cached_property
    def links(self) -> tuple[Integers, Integers]:
        """The pairs of nodes that share a side."""
        x, y = self.network.positions.T
        first, second = np.nonzero(np.triu(self.network.neighbours))
        side = np.hypot(x[first] - x[second], y[first] - y[second]) < 1.1
        return first[side], second[side]

    @cached_property
    def places(self) -> tuple[Floats, Floats]:
        """Where each tile lies, with node 0 at the top left. A competitive layer is folded into rows."""
        if self.network.topology:
            x, y = self.network.positions.T
        else:
            y, x = np.divmod(np.arange(self.network.nodes, dtype=float), math.ceil(math.sqrt(self.network.nodes)))
        return x, -y

    def numbered(self, texts: Sequence[str]) -> Sequence[str]:
        """Head each text with its node, where no grid tells the nodes apart."""
        return texts if self.network.topology else [f"node {node}\n{text}" for node, text in enumerate(texts)]

    def chart(self, title: str, values: Floats | Integers, label: str = "", *over: Mark, **looks: Any) -> Chart:
        """Draw a value for each node. A click on a tile lists its rows."""
        cells = Cells(*self.places, values, label, rows=self.members, **looks)
        if self.network.topology == "hexagonal":
            cells = replace(cells, shape="hexagon")
        if self.network.nodes > _MOST_WRITTEN:
            cells = replace(cells, texts=())
        return Chart(title, [cells, *over], Axis(hidden=True), Axis(hidden=True), equal=True)
