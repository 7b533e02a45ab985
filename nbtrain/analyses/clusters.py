"""A map's nodes, grouped into a few clusters."""

import math
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.selection import NothingToShow, remembered, sampled
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.maps.overlay import commonest, labels_of
from nbtrain.analyses.maps.portraits import MOST_SIDE_BY_SIDE, Portraits
from nbtrain.analyses.maps.tiles import Tiles
from nbtrain.analyses.result import Result, Slider
from nbtrain.arrays import Floats, Integers
from nbtrain.charts import Axis, Chart, Line, Mark, Points, Rule, Sets, number, percent
from nbtrain.data.splitting import TEST
from nbtrain.networks.prototypes import nearest
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

Linkage = Literal["ward", "average", "single"]
_MOST_JUDGED, _MOST_DESCRIBED = 1500, 100_000  # rows
_SEPARATIONS = (0.5, "well apart"), (0.25, "with some overlap"), (-1.0, "hardly apart at all")


class _Tree:
    """Joins the nodes that win rows, and judges each number of clusters on the rows, never on test rows."""

    def __init__(self, tiles: Tiles, linkage: Linkage) -> None:
        from scipy.cluster import hierarchy
        from scipy.spatial.distance import cdist

        learnt = tiles.snapshot.data.parts[tiles.rows] < TEST
        live = np.unique(tiles.winners[learnt])  # empty nodes lie between clusters, and would bridge them
        if len(live) < 2:
            raise NothingToShow("Every row falls on one node, so there is nothing to group.")
        self.most, self._sizes = len(live), np.bincount(tiles.winners[learnt], minlength=len(tiles.index))
        self._merges = hierarchy.linkage(tiles.prototypes[live], linkage)[:, :2].astype(int)
        self._nearest_live = nearest(tiles.prototypes, tiles.prototypes[live])[:, 0]
        rows, _ = sampled(tiles.rows[learnt], _MOST_JUDGED)
        points, self._winners = tiles.problem.points(rows), tiles.snapshot.outputs[rows, 0].astype(int)
        self._distances = cdist(points, points)
        self.silhouettes = {count: self.silhouette(count) for count in range(2, min(self.most, MOST_SIDE_BY_SIDE) + 1)}

    def cut(self, count: int) -> Integers:
        """Return each node's cluster, numbered from the largest."""
        roots = np.arange(2 * self.most - 1)
        for step in reversed(range(self.most - count)):
            roots[self._merges[step]] = roots[self.most + step]
        groups = np.unique(roots[: self.most], return_inverse=True)[1][self._nearest_live]
        return np.argsort(np.argsort(-np.bincount(groups, self._sizes, count), kind="stable"))[groups]

    def silhouette(self, count: int) -> float:
        """Return the mean over rows of how much nearer they are to their own cluster than to the next."""
        within = np.eye(count, dtype=bool)[self.cut(count)[self._winners]]
        sizes, sums = within.sum(axis=0), self._distances @ within
        if np.count_nonzero(sizes) < 2:
            return math.nan
        own = sums[within] / (within @ sizes - 1)
        other = np.where(within | (sizes == 0), np.inf, sums / sizes).min(axis=1)
        return float(np.nan_to_num((other - own) / np.maximum(own, other)).mean())


@analysis("Clusters", "Fit", 20, "grid")
def clusters(
    snapshot: Snapshot,
    *,
    count: Annotated[int | None, Option("The number of clusters; else the suggested one.", 2)] = None,
    linkage: Annotated[Linkage, Option("Ward's rule suits round clusters, and single long ones.")] = "ward",
) -> Result:
    """Group a map's nodes into clusters, and describe each in your own units.

    The suggested number has the highest silhouette, which is 1 for tight clusters far apart and 0 for none.

    Parameters
    ----------
    count : int, optional
        The number of clusters. By default, the best of 2 to 12.
    linkage : {"ward", "average", "single"}
        How the distance between groups of prototypes is measured.

    Returns
    -------
    Result
        Its table has each node's ``cluster`` and ``hits``, so ``run.predict(rows).map(table["cluster"])`` gives
        the rows' clusters. Its values are ``clusters``, ``suggested``, ``silhouette``, ``sizes`` and ``profiles``,
        a DataFrame of each cluster's means.
    """
    tiles = remembered(snapshot, "tiles all", lambda: Tiles(snapshot, "all"))
    tree = remembered(snapshot, f"clusters {linkage}", lambda: _Tree(tiles, linkage))
    suggested = max(tree.silhouettes, key=lambda each: np.nan_to_num(tree.silhouettes[each], nan=-1))
    capped, count = (count or 0) > tree.most, min(count or suggested, tree.most)
    groups, silhouette = tree.cut(count), tree.silhouette(count)
    rows, note = sampled(tiles.rows, _MOST_DESCRIBED)
    of_rows = groups[snapshot.outputs[rows, 0].astype(int)]
    portraits = Portraits(snapshot, rows, of_rows, pd.RangeIndex(count, name="cluster"))
    sizes, distinct = np.bincount(groups, tiles.hits, count).astype(int), portraits.most_distinct()
    separation = next((f", {words}" for least, words in _SEPARATIONS if silhouette >= least), "")
    reading = sentences(
        f"Only {tree.most} nodes win rows." * capped,
        f"The nodes form {count} clusters{separation} (silhouette {number(silhouette, 2)})"
        + (f"; {suggested} would suit the rows best." if count != suggested else "."),
        f"In cluster {distinct}, with {percent(sizes[distinct] / sizes.sum())} of the rows, "
        f"{portraits.described(distinct)}.",
        _agreement(snapshot, rows, of_rows, count),
        note,
    )
    strength: Floats = np.where(tiles.hits > 0, 1, 0.4)
    texts = [str(group) for group in groups.tolist()]
    charts = [
        tiles.chart(f"{count} clusters", strength, colors=groups.tolist(), limits=(0, 1), texts=texts),
        _silhouette_chart(tree.silhouettes, count),
    ]
    if count <= MOST_SIDE_BY_SIDE:
        charts.append(portraits.side_by_side())
    values: dict[str, Any] = {"clusters": count, "suggested": suggested, "silhouette": silhouette}
    values |= {"sizes": sizes.tolist(), "profiles": portraits.table}
    controls = {"count": Slider(count, 2, max(count, *tree.silhouettes), whole=True) if tree.most > 2 else None}
    return Result(pd.DataFrame({"cluster": groups, "hits": tiles.hits}, tiles.index), values, reading, charts, controls)


def _agreement(snapshot: Snapshot, rows: Integers, groups: Integers, count: int) -> str:
    if not ((labels := labels_of(snapshot)) and labels.names):
        return ""
    _, most, labelled = commonest(labels.values[rows], groups, count)
    return f'{percent(most.sum() / labelled.sum())} of the rows have the commonest "{labels.column}" of their cluster.'


def _silhouette_chart(silhouettes: dict[int, float], count: int) -> Chart:
    counts, scores = list(silhouettes), list(silhouettes.values())
    marks: list[Mark] = [Rule(x=count), Line(counts, scores, sets=Sets("count", counts)), Points(counts, scores)]
    y = Axis("silhouette", limits=(None if min(scores) < 0 else 0, None))
    return Chart("How many clusters", marks, Axis("clusters", integers=True), y)
