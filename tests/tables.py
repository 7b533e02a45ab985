"""Small seeded tables, and a quiet `train`, for tests of the engine."""

import numpy as np
import pandas as pd

import nbtrain as nt

TRAINERS = ["backprop", "adam", "lm", "bayes", "scg", "lbfgs", "kalman"]


def train(table, target=None, **settings):
    return nt.train(table, target, **{"seed": 0, "progress": False} | settings)


def surface(rows=120, seed=0, noise=0.05):
    random = np.random.default_rng(seed)
    a, b = random.uniform(-2, 2, (2, rows))
    return pd.DataFrame({"a": a, "b": b, "y": np.sin(a) + 0.5 * b**2 + noise * random.standard_normal(rows)})


def blobs(rows=120, labels=("ant", "bee", "cat"), seed=0):
    random = np.random.default_rng(seed)
    which = np.arange(rows) % len(labels)
    a, b = 0.4 * random.standard_normal((2, rows)) + [np.cos(2 * which) * 2, np.sin(2 * which) * 2]
    return pd.DataFrame({"a": a, "b": b, "y": pd.Series([labels[each] for each in which])})


def plant(rows=300, seed=0, noise=0.01):
    """A lagging system whose input saturates."""
    random = np.random.default_rng(seed)
    u, y = np.repeat(random.uniform(-2, 2, rows // 5 + 1), 5)[:rows], np.zeros(rows)
    for t in range(2, rows):
        y[t] = 1.1 * y[t - 1] - 0.35 * y[t - 2] + np.tanh(2 * u[t - 1])
    return pd.DataFrame({"u": u, "y": y + noise * random.standard_normal(rows)})


def labels(rows):
    return np.resize(["train", "train", "validation", "train", "test"], rows)
