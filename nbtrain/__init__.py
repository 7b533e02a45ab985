"""A JupyterLab workbench for small neural networks on tables."""

import importlib
from typing import Any

from nbtrain.analyses.result import Result
from nbtrain.api import committee, compare, load, search, train
from nbtrain.data.examples import example
from nbtrain.data.reading import read
from nbtrain.errors import NbtrainError, NbtrainWarning
from nbtrain.recipe import Recipe
from nbtrain.run import Run
from nbtrain.trainers import LBFGS, LM, SCG, Adam, Backprop, Bayes, Kalman, Kohonen

# Imported on first use, because widgets and scikit-learn are slow to load.
_LAZY = {
    "workbench": "nbtrain.ui.workbench",
    "explore": "nbtrain.ui.explore",
    "playground": "nbtrain.ui.playground",
    "Regressor": "nbtrain.estimators",
    "Classifier": "nbtrain.estimators",
}

__all__ = [
    "LBFGS",
    "LM",
    "SCG",
    "Adam",
    "Backprop",
    "Bayes",
    "Kalman",
    "Kohonen",
    "NbtrainError",
    "NbtrainWarning",
    "Recipe",
    "Result",
    "Run",
    "committee",
    "compare",
    "example",
    "load",
    "read",
    "search",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'nbtrain' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *_LAZY]
