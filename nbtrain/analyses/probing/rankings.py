"""Charts that rank inputs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from nbtrain.charts import Axis, Bars, Chart, number

MOST_BARS = 20


def ranking(
    title: str,
    sizes: pd.DataFrame,
    label: str,
    *,
    order: "pd.Series[float] | None" = None,
    muted: tuple[list[str], str] = ([], ""),
    write: Callable[[float], str] = number,
    width: float = 1,
) -> Chart:
    """Draw a bar for each row of `sizes` and each of its columns, the largest on top.

    `muted` names rows to set apart in a chart of one column, and gives their entry in the legend.
    """
    ranked = (sizes.mean(axis=1) if order is None else order).sort_values(ascending=False, kind="stable")
    shown = sizes.loc[ranked.index[:MOST_BARS]]
    positions, marks = np.arange(len(shown)), []
    if sizes.shape[1] > 1:
        marks = [Bars(positions, shown[name], n, str(name), horizontal=True) for n, name in enumerate(shown.columns)]
    else:
        apart = shown.index.isin(muted[0])
        for picked, color, entry in (~apart, "accent", ""), (apart, "muted", muted[1]):
            if len(lengths := shown.iloc[picked, 0]):
                texts = list(map(write, lengths))
                marks.append(Bars(positions[picked], lengths, color, entry, horizontal=True, stacked=True, texts=texts))
    return Chart(
        title,
        marks,
        Axis(label, limits=(0, None)),
        Axis(categories=list(shown.index)),
        width=width,
        height=max(1, len(shown) / 14),
        note=f"The first {MOST_BARS} of {len(sizes):,} inputs." if len(sizes) > MOST_BARS else "",
    )
