"""What a row of the comparison is, and the data that rows share."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits

import nbtrain as nt

DTYPES = "float32", "float64"


class Row(NamedTuple):
    """`entrants` maps (name, variant) to the work to time. That returns a function, not timed, that scores it."""

    entrants: dict
    goal: float
    quality: str
    operations: float = 0  # in matrix products
    note: str = ""


def standard(values):
    return (values - values.mean(axis=0)) / np.where(values.std(axis=0) > 0, values.std(axis=0), 1)


def regression(rows, inputs, outputs=1):
    random = np.random.default_rng(1)
    x = random.standard_normal((rows, inputs))
    y = np.sin(x @ random.standard_normal((inputs, 12)) / inputs**0.5 * 1.5) @ random.standard_normal((12, outputs))
    return standard(x), standard(standard(y) + 0.1 * random.standard_normal(y.shape))


def digits():
    x, y = load_digits(return_X_y=True)
    order = np.random.default_rng(1).permutation(len(x))
    return standard(x)[order], y[order]


def rmse(outputs, targets):
    return float(np.sqrt(np.mean((np.reshape(np.asarray(outputs), targets.shape) - targets) ** 2)))


def links(sizes):
    return sum(a * b for a, b in pairwise(sizes))


def train(x, y, **settings):
    """Train on every row and every column, as the peers do."""
    inputs = [f"column_{number + 1}" for number in range(x.shape[1])]
    return nt.train(x, y, **{"inputs": inputs, "split": (1, 0, 0), "seed": 0, "progress": False} | settings)
