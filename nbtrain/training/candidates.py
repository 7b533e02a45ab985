"""What a search tries next: the usual designs first, then new draws and variations on those that did well."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from nbtrain.networks.transfers import TransferName
from nbtrain.recipe import Recipe
from nbtrain.trainers import Trainer
from nbtrain.training.designs import Design, bayesian, selective, smooth, wide

T = TypeVar("T")

_CURVES: tuple[TransferName, ...] = "tanh", "tanh", "tanh", "gaussian", "sech", "sigmoid"


def opening(asked: Recipe, rows: int, noise: float) -> list[Design]:
    """Return the designs to try first. `noise` is the scale of decay; the first design is quick, and measures it."""
    usual = [
        bayesian((8,), noise, relevance=True, epochs=50),
        wide(rows, 3 * noise),
        smooth((32, 32), 1.5 * noise, epochs=400),
        bayesian((20,), noise, relevance=True),
        selective(rows, noise),
        wide(rows, 0.7 * noise, (96, 96)),
    ]
    return [design for design in usual if _suits(design, asked)]


def drawn(asked: Recipe, rows: int, noise: float, proven: Sequence[Design], random: np.random.Generator) -> Design:
    """Draw a design: more often than not, one of the same family and about the same decay as a `proven` one."""

    def pick(*options: T) -> T:
        return options[random.integers(len(options))]

    def between(low: float, high: float) -> float:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    rectified = wide(rows, noise * between(0.3, 20), pick((128,), (64, 64), (96, 96), (64, 64, 64), (128, 64)))
    curved = smooth(pick((16,), (48,), (16, 16), (32, 32), (24, 24, 24)), noise * between(0.2, 8))
    small = bayesian(pick((4,), (8,), (14,), (24,), (6, 6), (10, 8), (14, 10)), noise, pick(True, True, False))
    if random.random() < 0.25:
        rectified = replace(rectified, trainer=selective(rows, noise * between(0.1, 4)).trainer)
    families = [
        replace(rectified, epochs=pick(60, 120, 240)),
        replace(curved, transfer=pick(*_CURVES, "relu")),
        replace(small, transfer=pick(*_CURVES)),
    ]
    families = [design for design in families if _suits(design, asked)]
    if not proven or random.random() < 0.35:
        return pick(*families)
    parent = pick(*proven)
    child = next((each for each in families if _family(each.trainer) == _family(parent.trainer)), parent)
    return replace(child, decay=parent.decay * between(0.3, 2.5))


def _family(trainer: Trainer[Any]) -> str:
    return "matrix" if trainer.matrices else "mini-batch" if trainer.shuffles else "full batch"


def _suits(design: Design, asked: Recipe) -> bool:
    return asked.trainer == "auto" or _family(design.trainer) == _family(asked.algorithm)
