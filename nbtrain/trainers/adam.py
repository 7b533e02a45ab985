"""Adam."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from nbtrain.arrays import Floats
from nbtrain.networks.objective import Objective
from nbtrain.options import Option
from nbtrain.trainers.trainer import Random, Trainer

_SQUARES_KEPT = 0.999
_EPSILON = 1e-8
_NEGLIGIBLE = 1e-15


class AdamState(NamedTuple):
    """Where Adam stands."""

    weights: Floats  # the running average of `current`, where averaging is on
    current: Floats
    gradients: Floats  # decaying sums of the gradients and of their squares
    squares: Floats
    updates: int
    epoch: int


@dataclass(frozen=True, repr=False)
class Adam(Trainer[AdamState]):
    """Mini-batch steps, scaled for each weight by its recent gradients: for many rows or many weights.

    Parameters
    ----------
    learning_rate : float
        About the most that a weight moves in one update.
    batch_size : int
        Rows for each update.
    momentum : float
        The share of past gradients that is kept.
    averaging : float
        The network is an average of the weights over about this share of the run so far, which removes the
        noise of mini-batches. 0 turns it off.
    """

    name = "adam"
    title = "Adam"
    state_type = AdamState
    epochs = 500
    patience = 30

    learning_rate: Annotated[float, Option("About the most a weight moves at once.", 1e-9, 1e6, log=True)] = 0.003
    batch_size: Annotated[int, Option("Rows for each update.", 1)] = 64
    momentum: Annotated[float, Option("The share of past gradients that is kept.", 0, 0.999)] = 0.9
    averaging: Annotated[float, Option("Average the weights over this last share of the run.", 0, 1)] = 0.0

    @property
    def shuffles(self) -> bool:
        return True

    def start(self, objective: Objective, weights: Floats) -> AdamState:
        return AdamState(weights, weights, np.zeros_like(weights), np.zeros_like(weights), 0, 0)

    def step(self, objective: Objective, state: AdamState, random: Random) -> AdamState:
        # Decay drives idle weights and sums towards subnormal numbers, on which processors are very slow.
        weights, gradients, squares = (
            np.where(np.abs(values) < floor, 0, values)
            for values, floor in zip(state[1:4], (_NEGLIGIBLE, _NEGLIGIBLE, _NEGLIGIBLE**2), strict=True)
        )
        updates, momentum, change = state.updates, self.momentum, np.empty_like(weights)
        for gradient in objective.batch_gradients(weights, self.batch_size, random()):
            updates += 1
            gradients *= momentum
            gradients += gradient
            squares *= _SQUARES_KEPT
            squares += np.square(gradient, change)
            # The sums become unbiased means by these two factors, which spares passes over the vectors.
            mean = (1 - momentum) / (1 - momentum**updates)
            root_mean = ((1 - _SQUARES_KEPT) / (1 - _SQUARES_KEPT**updates)) ** 0.5
            np.sqrt(squares, change)
            change += _EPSILON / root_mean
            np.divide(gradients, change, change)
            change *= self.learning_rate * mean / root_mean
            weights -= change
        epoch = state.epoch + 1
        span = self.averaging * epoch
        average = state.weights + (weights - state.weights) / span if span > 1 else weights
        return AdamState(average, weights, gradients, squares, updates, epoch)
