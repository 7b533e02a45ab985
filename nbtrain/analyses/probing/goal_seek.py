"""A search for inputs that give a wanted output, among the training rows."""

from collections.abc import Callable

import numpy as np

from nbtrain.analyses.probing.region import Region, nearest_distances
from nbtrain.arrays import Floats, Mask

_STARTS = 1000
_PARENTS, _CHILDREN = 8, 16
_STEPS = np.geomspace(0.3, 1e-6, 70)  # as shares of each input's range
_MARGIN = 0.8  # of the reach, so that an answer is well inside
_FAR = 1e3  # the cost of a standard deviation beyond the margin, against one of output


def seek(region: Region, start: Floats, free: Mask, miss: Callable[[Floats], Floats], homing: float = 0) -> Floats:
    """Return the point, within every range and near a training row, with the least `miss`.

    Only the `free` inputs leave their values at `start`. The search begins at the best training rows, which each take
    random steps that shrink. `homing` is the cost of a standard deviation from `start`: it decides between answers.
    """
    random, home = np.random.default_rng(0), region.places(start[None])
    low, high = region.low[free], region.high[free]
    numeric, counts = region.numeric[free], [len(column.categories or ()) for column in region.columns]

    def cost(points: Floats) -> Floats:
        places = region.places(points)
        strayed = np.maximum(nearest_distances(places, region.landmarks) - _MARGIN * region.reach, 0)
        costs = miss(points) + _FAR * strayed + homing * np.linalg.norm(places - home, axis=1)
        return np.where(np.isnan(costs), np.inf, costs)

    points = np.where(free, np.vstack([start, region.sample[:_STARTS]]), start)
    points[:, free] = np.clip(np.where(np.isnan(points), region.typical, points)[:, free], low, high)
    costs = cost(points)
    best = np.argsort(costs, kind="stable")[:_PARENTS]
    points, costs = points[best], costs[best]
    for step in _STEPS:
        children = points.repeat(_CHILDREN, axis=0)
        before = children[:, free]
        moved = np.clip(before + step * (high - low) * random.normal(size=before.shape), low, high)
        redrawn = np.floor(random.random(before.shape) * np.array(counts)[free])
        children[:, free] = np.where(numeric, moved, np.where(random.random(before.shape) < step, redrawn, before))
        theirs = cost(children).reshape(len(points), -1)
        better = theirs.min(axis=1) < costs
        points[better] = children[np.arange(len(points)) * _CHILDREN + theirs.argmin(axis=1)][better]
        costs = np.minimum(costs, theirs.min(axis=1))
    found: Floats = points[costs.argmin()]
    return found
