"""What the network has learnt: its decision surface under the points, and its scores."""

import contourpy
import numpy as np
import pandas as pd

from nbtrain.charts import Axis, Chart, Grid, Line, Mark, Points, percent
from nbtrain.training.snapshot import Snapshot
from nbtrain.ui.playground.shapes import CLASSES, REACH
from nbtrain.ui.playground.surfaces import chance_of_orange

_SIDE = 72
_SOFTER = 1.9  # the shades stop short of full colour, so that points stand out on their own ground
_CURVE_POINTS = 120
_HELP = {
    "train": "The share of the points on show that the network gets right.",
    "test": "The share that it gets right of fresh points of the same shape. Drawing your own points ends this test.",
    "loss": "Cross-entropy, from 0 to 1, over all epochs so far.",
}


def decision_chart(points: pd.DataFrame, snapshot: Snapshot | None) -> Chart:
    """Draw the training points over the chance of orange, with a line where that is a half."""
    marks: list[Mark] = []
    if snapshot:
        across, leaning = np.linspace(-REACH, REACH, _SIDE), 2 * chance_of_orange(snapshot, _SIDE) - 1
        odds = np.arctanh(leaning * (1 - 1e-12))  # smooth even where the chance jumps from 0 to 1
        traced = contourpy.contour_generator(across, across, odds, line_type="ChunkCombinedNan").lines(0)[0][0]
        border = np.empty((0, 2)) if traced is None else np.asarray(traced)
        marks.append(Grid(across, across, leaning, shades="diverging", limits=(-_SOFTER, _SOFTER), contours=False))
        marks.append(Line(border[:, 0], border[:, 1], "ink"))
    places, classes = points[["x", "y"]].to_numpy(), points["class"].to_numpy()
    training = points["part"].to_numpy() == "train"
    for series, name in enumerate(CLASSES):
        x, y = places[training & (classes == name)].T
        marks.append(Points(x, y, series))
    axis = Axis(limits=(-REACH, REACH), hidden=True)
    return Chart("", marks, axis, axis, equal=True, width=2)


def scores_html(snapshot: Snapshot | None) -> str:
    """Write the share of points that are on the right side, beside a small curve of the loss."""
    member = snapshot.members[0] if snapshot else None
    tiles, curves = "", ""
    for part in ("train", "test"):
        share = np.nan
        if member and f"{part}_accuracy" in member.history.columns:
            share = member.history.column(f"{part}_accuracy")[member.latest.epoch]
            epochs = np.linspace(0, member.latest.epoch, _CURVE_POINTS).round().astype(int)
            losses = member.history.column(f"{part}_cross_entropy")[epochs].clip(0, 1)
            corners = [f"{at},{100 - 100 * loss:.1f}" for at, loss in enumerate(losses) if np.isfinite(loss)]
            curves += f'<polyline class="nbp-{part}" points="{" ".join(corners) * (member.epoch > 0)}"/>'
        tiles += (
            f'<div class="nbp-tile nbp-{part}" title="{_HELP[part]}"><span>{part}</span><b>{percent(share)}</b></div>'
        )
    curve = f'<svg viewBox="0 0 {_CURVE_POINTS - 1} 100" preserveAspectRatio="none">{curves}</svg>'
    return f'{tiles}<div class="nbp-curve" title="{_HELP["loss"]}"><span>loss</span>{curve}</div>'
