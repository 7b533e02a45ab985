"""Scaling and principal components."""

from typing import Literal, TypeAlias

import numpy as np

from nbtrain.arrays import Floats
from nbtrain.errors import NbtrainError

Scaling: TypeAlias = Literal["standard", "range", "none"]


def centre_and_spread(values: Floats, scaling: Scaling) -> tuple[float, float]:
    """Return what to subtract from a column and then divide it by. Missing values are passed over."""
    values = values[~np.isnan(values)]
    if scaling == "none" or not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low, 1.0
    centre, half_range = low / 2 + high / 2, high / 2 - low / 2
    if scaling == "range":
        return centre, half_range
    unit = (values - centre) / half_range  # whose squares neither overflow nor vanish
    mean = float(unit.sum()) / len(unit)
    unit -= mean
    return centre + half_range * mean, half_range * (float(unit @ unit) / len(unit)) ** 0.5


def principal_axes(centred: Floats, keep: float) -> tuple[Floats, Floats]:
    """Return the leading axes, as columns, and their variances. `keep` is a count, or below 1 a share of variance."""
    if keep >= 1 and (keep > centred.shape[1] or keep % 1):
        raise NbtrainError(
            f"components is {keep}, with {centred.shape[1]} coded inputs. Give a whole number up to that, "
            "or the share of the variance to keep, such as 0.95."
        )
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
    count = int(keep) if keep >= 1 else int(np.searchsorted(variances.cumsum(), keep * variances.sum())) + 1
    # An axis may point either way; a fixed rule keeps rounding from choosing.
    signs = np.where(np.sqrt(np.arange(1, len(axes) + 1)) @ axes < 0, -1, 1)
    return (axes * signs)[:, :count], variances[:count]
