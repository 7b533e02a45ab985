"""Choosing the shares of a committee from its designs' errors on held-out rows."""

from collections.abc import Sequence

import numpy as np

from nbtrain.arrays import Floats
from nbtrain.recipe import Recipe
from nbtrain.training.trials import row_losses

MOST_DESIGNS = 5
_PLACES = 10


def shares(errors: Sequence[Floats], recipe: Recipe) -> Floats:
    """Return each design's share of the mean that errs least, by Caruana's forward selection.

    Ten places are filled one by one, each by the design that then helps most. A design may take several.
    """
    counts, total = np.zeros(len(errors)), np.zeros_like(errors[0])
    for place in range(1, _PLACES + 1):
        full = np.count_nonzero(counts) == MOST_DESIGNS
        allowed = [each for each in range(len(errors)) if counts[each] or not full]
        best = allowed[int(np.argmin([row_losses((total + errors[each]) / place, recipe).sum() for each in allowed]))]
        counts[best] += 1
        total += errors[best]
    return counts / _PLACES
