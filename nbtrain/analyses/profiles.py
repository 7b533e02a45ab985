"""Each node in the user's units."""

from typing import Annotated

import numpy as np

from nbtrain.analyses.analysis import Split, analysis
from nbtrain.analyses.common.selection import remembered
from nbtrain.analyses.common.wording import rows_of
from nbtrain.analyses.maps.portraits import MOST_SIDE_BY_SIDE, Portraits
from nbtrain.analyses.maps.tiles import Tiles
from nbtrain.analyses.result import Result, Slider
from nbtrain.charts import Chart, Points, Sets, percent
from nbtrain.errors import NbtrainError
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot


@analysis("Node profiles", "Inputs", 0, "prototypes")
def profiles(
    snapshot: Snapshot, *, node: Annotated[int | None, Option("The node to describe.", 0)] = None, split: Split = "all"
) -> Result:
    """Describe the rows of a node in your own units, and say what sets them apart. Click the map to pick a node.

    Parameters
    ----------
    node : int, optional
        By default, the one whose rows stand out most.
    split : {"all", "train", "validation", "test"}
        The rows to use.

    Returns
    -------
    Result
        Its table has each node's mean of each input, or its commonest category. Its values are the ``node``
        described and its number of ``rows``.
    """
    tiles = remembered(snapshot, f"tiles {split}", lambda: Tiles(snapshot, split))
    portraits = remembered(
        snapshot, f"profiles {split}", lambda: Portraits(snapshot, tiles.rows, tiles.winners, tiles.index)
    )
    count = tiles.network.nodes
    node = portraits.most_distinct() if node is None else node
    if node >= count:
        raise NbtrainError(f"node must be from 0 to {count - 1}, not {node}.")
    size, charts = int(tiles.hits[node]), [portraits.bars(node)]
    if count <= MOST_SIDE_BY_SIDE:
        charts.insert(0, portraits.side_by_side())
    else:
        charts.insert(0, _picker(tiles, node))
    reading = f"Node {node} has none of the {rows_of(split)}, so it has no profile."
    if size:
        reading = (
            f"Node {node} has {rows_of(split, size)} ({percent(size / len(tiles.rows))}): {portraits.described(node)}."
        )
    controls = {"node": Slider(node, 0, count - 1, whole=True) if count > 1 else None}
    return Result(portraits.table.copy(deep=False), {"node": node, "rows": size}, reading, charts, controls)


def _picker(tiles: Tiles, node: int) -> Chart:
    x, y = tiles.places
    centres = Points(x, y, "muted", size="small", sets=Sets("node", tiles.index, nearest="xy"))
    ring = Points([x[node]], [y[node]], "warning", size="large", ring=True)
    return tiles.chart(
        f"Node {node} among the hits", np.where(tiles.hits > 0, tiles.hits, np.nan), "rows", centres, ring
    )
