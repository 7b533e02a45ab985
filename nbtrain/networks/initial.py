"""Initial weights for a multilayer network."""

from typing import Literal, TypeAlias

import numpy as np

from nbtrain.arrays import Floats
from nbtrain.networks.multilayer import Layer, Multilayer
from nbtrain.networks.transfers import TRANSFERS

InitialName: TypeAlias = Literal["nguyen_widrow", "uniform", "fan_in"]


def initial_weights(network: Multilayer, method: str, low: Floats, high: Floats, random: np.random.Generator) -> Floats:
    """Draw a flat vector of weights, for scaled inputs that range from `low` to `high`."""
    if method == "uniform":
        return random.uniform(-0.5, 0.5, network.size)
    weights = np.zeros(network.size)
    layers = network.layers(weights)
    for layer, transfer in zip(layers, network.transfers, strict=True):
        if method == "nguyen_widrow" and layer is not layers[-1]:
            _nguyen_widrow(layer, low, high, random)
        else:
            limit = np.sqrt((6 if transfer == "relu" else 3) / len(layer.whole))
            layer.whole[...] = random.uniform(-limit, limit, layer.whole.shape)
        low, high = (np.full(layer.whole.shape[1], end) for end in np.clip(TRANSFERS[transfer].limits, -1, 1))
    return weights


def _nguyen_widrow(layer: Layer, low: Floats, high: Floats, random: np.random.Generator) -> None:
    """Spread the neurons' active regions over the range of their inputs."""
    inputs, units = layer.links.shape
    length = 0.7 * units ** (1 / inputs)
    directions = random.standard_normal((inputs, units))
    half_range = np.where(high > low, (high - low) / 2, 1)
    layer.links[...] = length * directions / np.linalg.norm(directions, axis=0) / half_range[:, None]
    layer.whole[-1] = random.uniform(-length, length, units) - (high + low) / 2 @ layer.links
