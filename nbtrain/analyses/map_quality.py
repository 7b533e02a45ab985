"""How closely, and how smoothly, prototypes cover the data."""

from typing import Annotated

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Split, analysis
from nbtrain.analyses.common.selection import by_part, remembered, sampled
from nbtrain.analyses.common.wording import joined, rows_of, sentences
from nbtrain.analyses.history import history
from nbtrain.analyses.maps.tiles import Tiles
from nbtrain.analyses.result import Choice, Result, Slider
from nbtrain.arrays import Floats, Integers
from nbtrain.charts import number, percent
from nbtrain.networks.prototypes import Neighbourhood
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

_MOST_PAIRS = 100_000_000  # of a row and a prototype
_TWISTED = 0.1


class _Sums:
    """One part's scores, with what its distortion needs under any neighbourhood."""

    def __init__(self, tiles: Tiles, rows: Integers) -> None:
        self.size, self.prototypes, nodes = len(rows), tiles.prototypes, tiles.network.nodes
        rows, self.note = sampled(rows, _MOST_PAIRS // max(nodes, 300))
        cloud, weights = tiles.problem.cloud(tiles.network, rows), tiles.prototypes.ravel()
        self.scores = {name: score for name, score in cloud.scores(weights).items() if name != "loss"}
        winners, scale = cloud.winners(weights)[:, 0], self.size / len(rows)
        squares, self.centre = cloud.squared_distances(weights), cloud.points.mean(axis=0)
        self.hits, self.lengths, self.squares = (
            scale * np.bincount(winners, each, nodes) for each in (None, squares**0.5, squares)
        )
        sums = scale * np.column_stack([np.bincount(winners, column, nodes) for column in cloud.points.T])
        self.pulls = sums - self.hits[:, None] * self.prototypes
        self.spread = scale * float(np.linalg.norm(cloud.points - self.centre, axis=1).sum())

    def distortion(self, neighbourhood: Floats) -> float:
        """Sum h × |x - w|² over rows x and prototypes w, as |x - c|² + 2 (x - c)·(c - w) + |c - w|², c the winner."""
        centred = self.prototypes - self.centre
        lengths, reach, pulled = np.square(centred).sum(axis=1), neighbourhood.sum(axis=1), neighbourhood @ centred
        crossed = (self.pulls * (reach[:, None] * centred - pulled)).sum()
        apart = reach * lengths - 2 * (centred * pulled).sum(axis=1) + neighbourhood @ lengths
        return float(reach @ self.squares + 2 * crossed + self.hits @ apart)


@analysis("Map quality", "Fit", 10, "prototypes")
def map_quality(
    snapshot: Snapshot,
    *,
    split: Split = "all",
    neighbourhood: Annotated[Neighbourhood, Option("The distortion's neighbourhood.", needs="grid")] = "gaussian",
    radius: Annotated[float | None, Option("Its radius, in grid steps.", 0, needs="grid")] = None,
) -> Result:
    """Measure how near rows lie to their prototypes, and whether neighbours in the data are neighbours on the map.

    Quantization error is the mean distance to the nearest prototype. Topographic error is the share of rows whose
    two nearest prototypes do not touch. Distortion sums neighbourhood × squared distance over rows and prototypes.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.
    neighbourhood : {"gaussian", "bubble"}
        For the distortion: exp(-d² / 2 radius²) at a grid distance d, or 1 within the radius.
    radius : float, optional
        By default the trainer's latest, or 1 before training.

    Returns
    -------
    Result
        Its values are ``quantization_error``, ``topographic_error`` (NaN with no grid) and ``distortion``, in
        scaled units. Its table has them for each part.
    """
    tiles = Tiles(snapshot, split)
    grid = bool(tiles.network.topology)
    if radius is None:
        radius = float(np.nan_to_num(snapshot.chosen[0].history.column("radius")[-1], nan=1))

    def measure() -> dict[str, _Sums]:
        return {part: _Sums(tiles, tiles.rows[within]) for part, within in by_part(snapshot, tiles.rows)}

    parts, weights = (
        remembered(snapshot, f"map quality {split}", measure),
        tiles.network.neighbourhood(radius, neighbourhood),
    )
    lines = [{"rows": each.size, **each.scores, "distortion": each.distortion(weights)} for each in parts.values()]
    table = pd.DataFrame(lines, pd.Index(parts, name="split"))
    values = {
        name: float(np.average(table[name], weights=table["rows"])) if name in table else np.nan
        for name in ("quantization_error", "topographic_error")
    } | {"distortion": float(table["distortion"].sum())}

    distances = np.sum([each.lengths for each in parts.values()], 0) / np.sum([each.hits for each in parts.values()], 0)
    charts = [history(snapshot, measure=name, scale="linear").charts[0] for name in next(iter(parts.values())).scores]
    charts.append(tiles.chart("Quantization error of each node", distances, "mean distance"))
    listed = [f"{number(error)} on {rows_of(str(part))}" for part, error in table["quantization_error"].items()]
    alone = sum(each.spread for each in parts.values()) / len(tiles.rows)
    twisted = values["topographic_error"] > _TWISTED
    reading = sentences(
        f"The quantization error is {joined(listed)}, where one prototype at the mean would have {number(alone)}.",
        f"For {percent(values['topographic_error'])} of the {rows_of(split)}, the two nearest prototypes are not "
        f"neighbours{', so the map is folded: a larger final radius would smooth it' * twisted}." * grid,
        next((each.note for each in parts.values() if each.note), ""),
    )
    controls = {
        "radius": Slider(radius, 0, max(radius, max(tiles.network.shape) / 2)) if grid else None,
        "neighbourhood": Choice(neighbourhood, ["gaussian", "bubble"]) if grid else None,
    }
    return Result(table, values, reading, charts, controls, show_table=True)
