"""Codes for categories and classes."""

from typing import Literal, TypeAlias

import numpy as np

from nbtrain.arrays import Floats

Coding: TypeAlias = Literal["one_of_n", "binary", "scalar"]


def codes(count: int, coding: Coding) -> Floats:
    """Return a row of numbers from 0 to 1 for each of `count` categories."""
    if coding == "one_of_n":
        return np.eye(count)
    if coding == "scalar":
        return np.linspace(0, 1, count)[:, None]
    bits = np.arange(max((count - 1).bit_length(), 1))[::-1]
    return (np.arange(count)[:, None] >> bits & 1).astype(float)
