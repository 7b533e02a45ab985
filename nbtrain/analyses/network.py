"""A diagram of the network."""

from itertools import pairwise

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.members import Which, member_shown
from nbtrain.analyses.probing.scaled_inputs import ScaledInputs
from nbtrain.analyses.result import Result
from nbtrain.arrays import Floats, Integers
from nbtrain.charts import Axis, Chart, Mark, Points, Segments, Text, number
from nbtrain.networks.multilayer import Multilayer
from nbtrain.training.member import Member
from nbtrain.training.snapshot import Snapshot

_MOST_NODES = 24  # drawn in a layer
_LONGEST_NAME = 30
_LETTERS_ACROSS = 95  # in the width of the chart


@analysis("Network diagram", "Network", 0, "layers")
def network(snapshot: Snapshot, *, member: Which = 1) -> Result:
    """Draw the network, with each weight's sign as the colour of its line and its size as the width.

    Of a layer with more than 24 nodes, those with the largest weights are drawn. Biases are only in the table.

    Parameters
    ----------
    member : int
        Which network, from 1, where the run has several.

    Returns
    -------
    Result
        The table has a row for each weight and bias, with the columns ``layer``, ``from``, ``to`` and ``weight``.
        The values are ``sizes``, ``transfers``, ``weights`` (their number) and ``largest``.
    """
    shown, shape, opening, controls = member_shown(snapshot, member)
    layers = shape.layers(shown.weights.astype(float))
    hidden = [
        [f"{f'layer {depth} ' * (len(layers) > 2)}node {node + 1}" for node in range(size)]
        for depth, size in enumerate(shape.sizes[1:-1], 1)
    ]
    names = [_input_names(snapshot), *hidden, _output_names(snapshot, shown, shape)]
    frames = [
        pd.Series(layer.whole.ravel(), pd.MultiIndex.from_product([[depth], [*sources, "bias"], ends]), name="weight")
        for depth, (layer, (sources, ends)) in enumerate(zip(layers, pairwise(names), strict=True), 1)
    ]
    table = pd.concat([frame.rename_axis(["layer", "from", "to"]).reset_index() for frame in frames], ignore_index=True)
    links = [layer.links for layer in layers]
    depth = int(np.argmax([np.abs(each).max() for each in links]))
    source, end = np.unravel_index(np.abs(links[depth]).argmax(), links[depth].shape)
    largest = float(links[depth][source, end])
    reading = (
        f"{opening}The {shape} network has {shape.size:,} weights and biases. The largest weight is {number(largest)}, "
        f'from "{names[depth][source]}" to "{names[depth + 1][end]}".'
    )
    if len(names[0]) > 1 and len(layers) > 1:
        reading += f' Of the inputs, "{names[0][np.square(links[0]).sum(axis=1).argmax()]}" has the heaviest weights.'
    values = {"sizes": shape.sizes, "transfers": shape.transfers, "weights": shape.size, "largest": largest}
    return Result(table, values, reading, [_diagram(shape, links, names)], controls)


def _input_names(snapshot: Snapshot) -> list[str]:
    scaled = ScaledInputs.of(snapshot.problem)
    if scaled.rotation:
        return [f"component {number + 1}" for number in range(snapshot.problem.width)]
    names = []
    for place, column in enumerate(snapshot.data.inputs):
        width = int((scaled.columns_of(place) & ~scaled.flags).sum())
        if column.categories and snapshot.asked.coding == "one_of_n":
            names += [f"{column.name} = {category}" for category in column.categories]
        else:
            names += [column.name] if width == 1 else [f"{column.name} bit {bit + 1}" for bit in range(width)]
    return names + [f"{snapshot.data.inputs[place].name} missing" for place in scaled.owners[scaled.flags]]


def _output_names(snapshot: Snapshot, member: Member, shape: Multilayer) -> list[str]:
    if "classes" in snapshot.capabilities and snapshot.asked.class_coding != "one_of_n":
        return [f"class code {bit + 1}" for bit in range(shape.sizes[-1])]
    return list(snapshot.problem.only(member.target).decoding.names)


def _drawn(links: list[Floats]) -> list[Integers]:
    """Return each layer's nodes with the largest weights onwards (for outputs, inwards), in their own order."""
    strengths = [*(np.abs(each).sum(axis=1) for each in links), np.abs(links[-1]).sum(axis=0)]
    return [np.sort(np.argsort(-each, kind="stable")[:_MOST_NODES]) for each in strengths]


def _diagram(shape: Multilayer, links: list[Floats], names: list[list[str]]) -> Chart:
    drawn = _drawn(links)
    heights = [0.5 - (np.arange(len(nodes)) + 0.5) / len(nodes) for nodes in drawn]
    lines = []
    for depth, weights in enumerate(links):
        starts, ends = np.meshgrid(heights[depth], heights[depth + 1], indexing="ij")
        sizes = weights[np.ix_(drawn[depth], drawn[depth + 1])].ravel()
        lines.append([np.full(sizes.size, depth), starts.ravel(), np.full(sizes.size, depth + 1), ends.ravel(), sizes])
    x0, y0, x1, y1, sizes = np.hstack(lines)
    last = len(links)
    left, right = ([_short(names[side][node]) for node in drawn[side]] for side in (0, -1))
    before, after = ((max(7, *map(len, side)) + 3) / _LETTERS_ACROSS for side in (left, right))
    whole = last / (1 - before - after)
    headings = [
        f"{shape.sizes[0]:,} input{'s' * (shape.sizes[0] > 1)}",
        *(f"{size:,} {transfer}" for size, transfer in zip(shape.sizes[1:], shape.transfers, strict=True)),
    ]
    marks: list[Mark] = [
        Segments(x0, y0, x1, y1, weights=sizes),
        Points(np.repeat(np.arange(last + 1), list(map(len, drawn))), np.concatenate(heights), "ink", size="large"),
        Text(np.full(len(left), -0.012 * whole), heights[0], left, align="end"),
        Text(np.full(len(right), last + 0.012 * whole), heights[-1], right, align="start"),
        Text(np.arange(last + 1), np.full(last + 1, 0.55), headings, "muted"),
    ]
    cut = max(shape.sizes) > _MOST_NODES
    return Chart(
        f"{shape} network",
        marks,
        Axis(hidden=True, limits=(-before * whole, last + after * whole)),
        Axis(hidden=True, limits=(-0.52, 0.6)),
        width=2,
        height=max(1, max(map(len, drawn)) / 12),
        note=f"Of each larger layer, the {_MOST_NODES} nodes with the largest weights." if cut else "",
    )


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 13]}…{name[-12:]}"
