"""Charts of every kind, awkward ones included, for the tests of both drawers."""

import numpy as np

from nbtrain.charts import Axis, Band, Bars, Cells, Chart, Grid, Line, Points, Rule, Segments, Sets, Span, Text

PARTS = ("train", "validation", "test")
AWKWARD = "<b>x</b> $a$ 温度"


def history(epochs=200):
    epoch = np.arange(epochs + 1)
    curves = [
        Line(epoch, 20 / (1 + epoch) ** 0.6 + index * (0.5 + epoch / 300), part, part, sets=Sets("epoch", epoch))
        for index, part in enumerate(PARTS)
    ]
    marks = [Span(0.6 * epochs, 0.8 * epochs, label="plateau"), *curves, Rule(x=0.4 * epochs, label="best")]
    return Chart("Error history", marks, Axis("epoch", integers=True), Axis("RMS error (MPa)", log=True))


def scatter(rows=1000, noise=5.0):
    rng = np.random.default_rng(0)
    target = rng.gamma(6, 6, rows)
    output = target + noise * rng.standard_normal(rows)
    parts = np.split(np.arange(rows), [int(0.7 * rows), int(0.85 * rows)])
    marks = [Points(target[at], output[at], part, part, rows=at) for part, at in zip(PARTS, parts, strict=True)]
    marks += [Line([0, 100], [0, 100], "muted", "X = Y", dashed=True)]
    marks += [Points(target[:2], output[:2], "warning", "outlier", ring=True)]
    return Chart("Outputs against targets", marks, Axis(AWKWARD), Axis("output"))


def surface(shift=0.0, shades="sequential"):
    x, y = np.linspace(-3, 3, 64), np.linspace(100, 500, 48)
    values = np.sin(x + shift) * np.cos(y[:, None] / 90)
    rng = np.random.default_rng(1)
    dots = Points(rng.uniform(-3, 2, 80), rng.uniform(100, 500, 80), "train", size="small", rows=np.arange(80))
    grid = Grid(x, y, values, "strength", shades=shades, faded=np.broadcast_to(x > 2, values.shape))
    return Chart("Contours", [grid, dots], Axis("cement"), Axis("water"))


def confusion():
    names = ["Adelie", "Chinstrap", AWKWARD]
    counts = np.array([[50, 2, 0], [1, 30, 4], [0, 0, 41]])
    y, x = np.indices(counts.shape).reshape(2, -1)
    cells = Cells(
        x,
        y,
        counts.ravel(),
        colors=["test" if hit else "warning" for hit in x == y],
        texts=[f"{count}\n{count / 128:.0%}" for count in counts.ravel()],
        rows=np.split(np.arange(128), np.cumsum(counts)[:-1]),
    )
    return Chart("Confusion", [cells], Axis("target", categories=names), Axis("output", categories=names))


def hexagons():
    row, column = np.indices((8, 12)).reshape(2, -1)
    x, y = column + row % 2 / 2, row * np.sqrt(3) / 2
    cells = Cells(x, y, np.hypot(x - 4, y - 3), "distance", shape="hexagon")
    return Chart("Map", [cells], Axis(hidden=True), Axis(hidden=True), equal=True)


def importance():
    names = ["cement", "a very long column name that goes on and on and on", AWKWARD, "age"]
    bars = Bars(range(4), [0.4, 0.3, 0.2, 0.1], horizontal=True, texts=["40%", "30%", "20%", "10%"])
    return Chart("Importance", [bars], Axis("share", percent=True), Axis(categories=names))


def histogram():
    centres = np.linspace(-10, 10, 21)
    marks = [
        Bars(centres, size * np.exp(-(centres**2) / 20), part, part, width=1, stacked=True)
        for part, size in zip(PARTS, (140_000, 30_000, 30_000), strict=True)
    ]
    return Chart("Errors", marks, Axis("error"), Axis("rows", integers=True))


def network():
    start, end = np.indices((4, 7)).reshape(2, -1)
    weights = np.random.default_rng(2).standard_normal(28)
    marks = [
        Segments(0 * start, start + 1.5, 0 * end + 1, end, weights=weights),
        Points([0] * 4 + [1] * 7, [*np.arange(4) + 1.5, *range(7)], "muted", size="large"),
        Text([-0.03] * 4, np.arange(4) + 1.5, ["cement", "slag", "water", "age"], align="end"),
    ]
    return Chart("Network", marks, Axis(hidden=True, limits=(-0.3, 1.1)), Axis(hidden=True))


def forecast():
    days = np.datetime64("2024-01-15") + np.arange(5000).astype("timedelta64[h]")
    level = np.sin(np.arange(5000) / 200)
    level[2000:2400] = np.nan
    marks = [Band(days, level - 0.3, level + 0.3, label="90% band"), Line(days, level, label="forecast")]
    return Chart("Forecast", marks, Axis("date", dates=True), Axis("level"), width=2)


def many_classes():
    names = [f"class number {index}" for index in range(50)]
    return Chart("Fifty classes", [Bars(range(50), np.arange(50) * 1e-6)], Axis(categories=names), Axis("rate"))


def nothing():
    return Chart("Test rows", [], note="There are no test rows.")


def everything():
    return [
        history(), scatter(), surface(), confusion(), hexagons(), importance(), histogram(), network(),
        forecast(), many_classes(), surface(1, "diverging"), nothing(),
    ]  # fmt: skip
