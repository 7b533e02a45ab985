"""The label column of a map: shown on its nodes, and never trained on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.maps.tiles import Tiles
from nbtrain.arrays import Floats, Integers
from nbtrain.charts import Chart, Points, percent
from nbtrain.data.columns import is_numeric, text
from nbtrain.training.snapshot import Snapshot

MOST_COLORS = 10
_MOST_NUMERIC_LABELS = 20


class Labels(NamedTuple):
    """Each row's label, as a place among `names`, or as an amount where there are none. NaN is missing."""

    column: str
    names: list[str]
    values: Floats


def commonest(values: Floats, groups: Integers, count: int) -> tuple[Integers, Integers, Integers]:
    """Return each group's commonest category (or -1), the rows that have it, and the rows that have any."""
    known = ~np.isnan(values)
    width = int(np.max(values, where=known, initial=0)) + 1
    pairs, sizes = np.unique(groups[known] * width + values[known].astype(int), return_counts=True)
    rising = np.lexsort((-pairs, sizes))
    leaders, most = np.full(count, -1), np.zeros(count, int)
    leaders[pairs[rising] // width], most[pairs[rising] // width] = pairs[rising] % width, sizes[rising]
    return leaders, most, np.bincount(groups[known], minlength=count)


def means(values: Floats, groups: Integers, count: int) -> Floats:
    """Return each group's mean, without the missing values."""
    known = ~np.isnan(values)
    return np.bincount(groups, np.where(known, values, 0), count) / np.bincount(groups, known, count)


def labels_of(snapshot: Snapshot) -> Labels | None:
    """Read the run's label column, if it has one."""
    if (column := snapshot.recipe.label) is None:
        return None
    cells = snapshot.data.table[column]
    codes, seen = pd.factorize(cells, sort=is_numeric(cells))
    if is_numeric(cells) and len(seen) > _MOST_NUMERIC_LABELS:
        return Labels(column, [], cells.to_numpy(float, na_value=np.nan))
    return Labels(column, [text(each) for each in seen], np.where(codes < 0, np.nan, codes))


def overlaid(tiles: Tiles, labels: Labels) -> tuple[dict[str, object], Chart, float]:
    """Return columns for a table of nodes, a chart, and the share of rows that have their node's commonest label."""
    title, nodes = f'"{labels.column}" on each node', tiles.network.nodes
    if not labels.names:
        average = means(labels.values[tiles.rows], tiles.winners, nodes)
        return {"label": average}, tiles.chart(title, average, f"mean {labels.column}"), np.nan
    leaders, most, labelled = commonest(labels.values[tiles.rows], tiles.winners, nodes)
    names, purity = np.array([*labels.names, None])[leaders], most / labelled
    few = len(labels.names) <= MOST_COLORS
    key = [Points([], [], color, name) for color, name in enumerate(labels.names) if few]
    texts = [percent(share) if 0 < share < 1 else "" for share in purity] if few else [name or "" for name in names]
    if not tiles.network.topology:
        texts = [f"{name} {percent(share)}" if name else "" for name, share in zip(names, purity, strict=True)]
    colors = np.maximum(leaders, 0).tolist()
    chart = tiles.chart(title, purity, "", *key, colors=colors, limits=(0, 1), texts=tiles.numbered(texts))
    return {"label": names, "purity": purity}, chart, float(most.sum() / labelled.sum())
