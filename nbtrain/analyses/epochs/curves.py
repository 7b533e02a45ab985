"""Features of an error curve: plateaus, oscillation and the onset of overtraining."""

from typing import TypeAlias

import numpy as np

from nbtrain.arrays import Floats

Stretch: TypeAlias = tuple[int, int]

_LEAST_EPOCHS = 10
_FLAT_GAIN = 0.02  # of the error, over a whole plateau
_STEEP_GAIN = 0.1  # over as many epochs again
_SWING = 1.01
_OVERTRAINED = 0.05


def plateaus(errors: Floats) -> list[Stretch]:
    """Find the stretches with next to no gain that a steep descent followed, or that last to the end."""
    last, stride = len(errors) - 1, 1 << (len(errors) // 512).bit_length()
    lowest = np.fmin.accumulate(np.append(errors[:-1:stride], errors[-1]))
    gains = -np.log(np.maximum(lowest, 1e-300))
    starts = np.arange(len(gains))
    ends = np.searchsorted(gains, gains + _FLAT_GAIN, "right") - 1
    later = np.minimum(2 * ends - starts, starts[-1])
    steep = (gains[later] - gains[ends] >= _STEEP_GAIN) & ((ends - starts) * stride >= last / 20)
    final = (ends == starts[-1]) & ((ends - starts) * stride >= last / 4)
    lengths = np.where(((ends - starts) * stride >= _LEAST_EPOCHS) & (steep | final), ends - starts, 0)
    found = []
    while lengths.any():
        start, end = int(lengths.argmax()), int(ends[lengths.argmax()])
        stretch = errors[start * stride : end * stride + 1]
        if np.median(stretch) <= lowest[start] * (1 + _FLAT_GAIN):  # an error that swings or climbs is not flat
            found.append((start * stride, min(end * stride, last)))
        lengths[(starts <= end) & (ends >= start)] = 0
    return sorted(found)


def oscillations(errors: Floats) -> list[Stretch]:
    """Find the stretches in which the error keeps jumping up and coming back."""
    block = _LEAST_EPOCHS << (len(errors) // 500).bit_length()
    rises, falls = errors[2:] > _SWING * errors[1:-1], _SWING * errors[2:] < errors[1:-1]
    if not rises.any():
        return []
    ups, downs = (np.add.reduceat(moves, np.arange(0, len(moves), block), dtype=int) for moves in (rises, falls))
    shaky = (ups >= block / 5) & (downs >= block / 10)
    edges = np.flatnonzero(np.diff(shaky, prepend=False, append=False)) * block + 1
    return [(start, min(end, len(errors) - 1)) for start, end in edges.reshape(-1, 2).tolist()]


def overtraining(train: Floats, validation: Floats) -> int | None:
    """Find the epoch since which validation error has clearly risen while training error fell."""
    if np.isnan(validation).all():
        return None
    best = int(np.nanargmin(validation))
    recent = max((len(validation) - 1 - best) // 4, 3)
    if best + recent >= len(validation):
        return None
    rose = validation[-recent:].min() > validation[best] * (1 + _OVERTRAINED)
    return best if rose and train[-recent:].mean() < train[best] else None
