"""The scores that a history records, and how to name and write them."""

from typing import TypeAlias

from nbtrain.arrays import Floats
from nbtrain.charts import number, percent

Columns: TypeAlias = dict[str, Floats]
"""A history's columns, by name."""

PERFECT = {"correlation": 1.0, "tolerance": 100.0, "accuracy": 1.0}
"""The best value of each score that rises as a model improves."""

_LABELS = {
    "rmse": "RMS error",
    "simulation_rmse": "closed-loop RMS error",
    "cross_entropy": "cross-entropy",
    "tolerance": "percent within tolerance",
    "gradient": "gradient norm",
    "gamma": "effective number of weights",
    "radius": "neighbourhood radius",
}


def label_of(measure: str) -> str:
    """Name a score in words."""
    return _LABELS.get(measure, measure.replace("_", " "))


def written(measure: str, value: float) -> str:
    """Write a score as a number or a percentage."""
    shares = {"accuracy": value, "topographic_error": value, "tolerance": value / 100}
    return percent(shares[measure]) if measure in shares else number(value)
