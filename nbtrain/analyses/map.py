"""The nodes of a map or a competitive layer, and what lies on them."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Split, analysis
from nbtrain.analyses.common.selection import choice, position_of
from nbtrain.analyses.common.wording import joined, rows_of, sentences
from nbtrain.analyses.maps.overlay import MOST_COLORS, labels_of, overlaid
from nbtrain.analyses.maps.tiles import Tiles
from nbtrain.analyses.maps.unfolding import unfolding
from nbtrain.analyses.result import Choice, Result
from nbtrain.arrays import Floats
from nbtrain.charts import Chart, Points, percent
from nbtrain.errors import NbtrainError, counted
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

View = Literal["unfolding", "hits", "distances", "labels", "planes", "overview"]
_EVERY_INPUT = "all inputs"
_MOST_PLANES = 16


@analysis("Map", "Fit", 0, "prototypes")
def map(
    snapshot: Snapshot,
    *,
    view: Annotated[View, Option("What to draw.")] = "overview",
    input: Annotated[str | None, Option("The input whose plane is drawn.", columns=True)] = None,
    split: Split = "all",
) -> Result:
    """Show the prototypes over the data, and each node's hits, distance from its neighbours, label and inputs.

    Ridges of large neighbour distances separate clusters. Inputs whose planes look alike go together. Click a
    node to list its rows.

    Parameters
    ----------
    view : {"overview", "unfolding", "hits", "distances", "labels", "planes"}
        One picture, or in the overview all but the planes. "distances" is the U-matrix, and "labels" needs a run
        with ``label=``.
    input : str, optional
        Draw this input's plane alone.
    split : {"all", "train", "validation", "test"}
        The rows to place on the map.

    Returns
    -------
    Result
        Its table has each node's ``hits``; on a grid its ``row``, ``column`` and ``distance`` (the mean to its
        neighbours, in scaled units); and its ``label`` and that label's ``purity``. Its values are ``nodes``,
        ``dead`` (the nodes that win none of the rows) and ``purity``.
    """
    tiles, labels = Tiles(snapshot, split), labels_of(snapshot)
    hits, names = tiles.hits, [_EVERY_INPUT, *(column.name for column in snapshot.data.inputs)]
    columns: dict[str, Any] = {"hits": hits}
    texts = tiles.numbered([f"{count:,}" if count else "" for count in hits.tolist()])
    charts = {
        "hits": tiles.chart("Hits", np.where(hits > 0, hits, np.nan), "rows", texts=texts, limits=(0, hits.max()))
    }
    if tiles.network.topology:
        row, column = np.divmod(np.arange(len(hits)), tiles.network.shape[1])
        columns |= {"row": row, "column": column, "distance": _neighbour_distances(tiles)}
        charts["distances"] = tiles.chart("Neighbour distances (U-matrix)", columns["distance"], "distance")
    purity = math.nan
    if labels:
        more, charts["labels"], purity = overlaid(tiles, labels)
        columns |= more
    views = ["overview", "unfolding", *charts, "planes"]
    if view not in views:
        needs = 'a label column. Retrain with label="..."' if view == "labels" else "a grid. Retrain with grid=(8, 8)"
        raise NbtrainError(f'The view "{view}" needs {needs}.')
    plane = position_of("input", input, names)
    view = "planes" if plane and view == "overview" else view
    if view == "planes":
        drawn = _planes(tiles, names[plane : plane + 1] if plane else names[1:])
    else:
        drawn = [unfolding(tiles, labels)] if view in ("overview", "unfolding") else []
        drawn += [chart for name, chart in charts.items() if view in ("overview", name)]
    dead = np.flatnonzero(hits == 0).tolist()
    reading = sentences(
        f"The {rows_of(split, len(tiles.rows))} fall on {len(hits) - len(dead):,} of {counted(len(hits), 'node')}; "
        f"the busiest, node {hits.argmax()}, has {percent(hits.max() / hits.sum())}.",
        f"{'Node' if len(dead) == 1 else 'Nodes'} {joined([str(node) for node in dead], 6)} won none." * bool(dead),
        f'{percent(purity)} of the rows have the commonest "{labels.column}" of their node.'
        if labels and purity >= 0
        else "",
    )
    values = {"nodes": len(hits), "dead": dead, "purity": purity}
    controls = {"view": Choice(view, views), "input": choice(names, plane) if view == "planes" else None}
    return Result(pd.DataFrame(columns, tiles.index), values, reading, drawn, controls)


def _neighbour_distances(tiles: Tiles) -> Floats:
    first, second = np.nonzero(tiles.network.neighbours)
    lengths = np.linalg.norm(tiles.prototypes[first] - tiles.prototypes[second], axis=1)
    return np.bincount(first, lengths, len(tiles.index)) / np.bincount(first, minlength=len(tiles.index))


def _planes(tiles: Tiles, names: list[str]) -> list[Chart]:
    """Draw each prototype's value of some inputs, in the user's units."""
    prototypes, charts = tiles.problem.unprepared(tiles.prototypes), []
    for name in names[:_MOST_PLANES]:
        if pd.api.types.is_numeric_dtype(cells := prototypes[name]):
            charts.append(tiles.chart(name, cells.to_numpy(), name if len(names) == 1 else " "))
        else:
            codes, seen = pd.factorize(cells, sort=True)
            key = [Points([], [], color, str(category)) for color, category in enumerate(seen[:MOST_COLORS])]
            charts.append(tiles.chart(name, np.ones(len(codes)), "", *key, colors=codes.tolist(), limits=(0, 1)))
    if len(names) > 2:
        charts = [replace(chart, width=0.5, height=0.6) for chart in charts]
    if len(names) > _MOST_PLANES:
        charts[-1] = replace(charts[-1], note=f"{_MOST_PLANES} of {len(names):,} inputs.")
    return charts
