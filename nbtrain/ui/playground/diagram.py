"""The network diagram, in which each node is a picture of its own surface.

The pictures are filled contours and not images, which would blink each time that the page replaces them.
"""

from itertools import pairwise
from typing import Any, cast

import contourpy
import numpy as np

from nbtrain.arrays import Floats
from nbtrain.charts import number
from nbtrain.ui.playground.shapes import CLASSES
from nbtrain.ui.playground.surfaces import Inside

SIDE = 17  # grid places along a node's picture
_LEVELS = (0.04, 0.25, 0.5, 0.72, 0.9)
_WIDEST = 7.0  # pixels, for a line
_HALF_WIDE = 2.5  # the weight that is drawn half that wide


def diagram(network: Inside) -> str:
    """Write the diagram as HTML: a column of nodes and a span of lines for each layer, the inputs first."""
    parts = []
    for depth, (surfaces, links) in enumerate(zip(network.surfaces, network.links, strict=True)):
        names = ["x", "y"] if depth == 0 else [f"Layer {depth}, neuron {node + 1}" for node in range(len(surfaces))]
        nodes = "".join(_node(surface, name, depth == 0) for surface, name in zip(surfaces, names, strict=True))
        parts += [f'<div class="nbp-layer">{nodes}</div>', _lines(links)]
    return "".join(parts)


def _node(surface: Floats, name: str, labelled: bool) -> str:
    places = np.linspace(0, 100, len(surface))
    bands = ""
    for sign, colour in zip((-1, 1), CLASSES, strict=True):
        tracer = contourpy.contour_generator(places, places[::-1], sign * surface, fill_type="ChunkCombinedOffset")
        for level in _LEVELS:
            (corners,), (starts,) = cast(Any, tracer.filled(level, np.inf))
            if corners is not None:
                flat, ends = list(map(str, corners.round().astype(int).ravel().tolist())), (2 * starts).tolist()
                outline = "".join(f"M{' '.join(flat[start:end])}" for start, end in pairwise(ends))
                bands += f'<path class="nbp-{colour}" d="{outline}"/>'
    label = f"<i>{name}</i>" * labelled
    return f'<div class="nbp-node" title="{name}">{label}<svg viewBox="0 0 100 100">{bands}</svg></div>'


def _lines(links: Floats) -> str:
    starts, ends = (100 * (np.arange(count) + 0.5) / count for count in links.shape)
    paths = []
    for (start, end), weight in sorted(np.ndenumerate(links), key=lambda link: abs(link[1])):
        strength = abs(weight) / (abs(weight) + _HALF_WIDE)
        curve = f"M0 {starts[start]:.1f}C50 {starts[start]:.1f} 50 {ends[end]:.1f} 100 {ends[end]:.1f}"
        paths.append(
            f'<path class="nbp-{CLASSES[int(weight > 0)]}" d="{curve}" stroke-width="{0.4 + _WIDEST * strength:.1f}" '
            f'opacity="{min(0.25 + 1.3 * strength, 0.9):.2f}"><title>weight {number(weight)}</title></path>'
        )
    return f'<svg class="nbp-links" viewBox="0 0 100 100" preserveAspectRatio="none">{"".join(paths)}</svg>'
