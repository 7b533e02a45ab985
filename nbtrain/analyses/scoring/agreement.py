"""Outputs beside their targets, and how well they agree."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.common.selection import NothingToShow, by_part, rows_in
from nbtrain.analyses.common.wording import rows_of
from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.data.splitting import PARTS
from nbtrain.problems.fitting import Fitting, Target
from nbtrain.training.snapshot import Snapshot

_ROUNDING = 1e-13  # a spread this small, against the values themselves, is no spread


class Pairs(NamedTuple):
    """The rows that have both a target and a finite output, with those values."""

    rows: Integers
    targets: Floats
    outputs: Floats

    @property
    def errors(self) -> Floats:
        """Target minus output."""
        return self.targets - self.outputs

    def pick(self, which: Mask | Integers) -> "Pairs":
        """Return some of the pairs."""
        places = np.flatnonzero(which) if which.dtype == bool else which
        return Pairs(self.rows[places], self.targets[places], self.outputs[places])


class Agreement(NamedTuple):
    """The line ``output = slope × target + offset`` and its scores, NaN where a constant leaves one undefined."""

    slope: float
    offset: float
    r: float
    r2: float
    rmse: float


def target_of(snapshot: Snapshot, output: int) -> Target:
    """Return what is known of a numeric target."""
    assert isinstance(snapshot.problem, Fitting)
    return snapshot.problem.described[output]


def paired(snapshot: Snapshot, rows: Integers, output: int) -> Pairs:
    """Return the pairs among some rows, which may be none."""
    assert isinstance(snapshot.problem, Fitting)
    pairs = Pairs(rows, snapshot.problem.targets[:, output][rows], snapshot.outputs[:, output][rows])
    known = np.isfinite(pairs.errors)
    return pairs if known.all() else pairs.pick(known)


def pairs_in(snapshot: Snapshot, split: str, output: int) -> Pairs:
    """Return a part's pairs, or say that it has none."""
    pairs = paired(snapshot, rows_in(snapshot, split), output)
    if not len(pairs.rows):
        name = snapshot.problem.decoding.names[output]
        raise NothingToShow(f'None of the {rows_of(split)} has both a target and a finite output for "{name}".')
    return pairs


def parted(snapshot: Snapshot, pairs: Pairs) -> dict[str, Pairs]:
    """Sort pairs into the parts that have any."""
    return {part: pairs.pick(within) for part, within in by_part(snapshot, pairs.rows)}


def tabulated(snapshot: Snapshot, pairs: Pairs) -> pd.DataFrame:
    """List pairs under the table's own index, with their part and error."""
    parts = pd.Categorical.from_codes(snapshot.data.parts[pairs.rows], pd.Index(PARTS))
    columns = {"split": parts, "target": pairs.targets, "output": pairs.outputs, "error": pairs.errors}
    return pd.DataFrame(columns, snapshot.data.table.index[pairs.rows])


def rms(values: Floats) -> float:
    """Return the root mean square."""
    return math.sqrt(values @ values / len(values)) if len(values) else math.nan


def agreement(pairs: Pairs) -> Agreement:
    """Fit a line to outputs against targets, and score them."""
    count = len(pairs.rows)
    target_mean, output_mean = float(pairs.targets.sum()) / count, float(pairs.outputs.sum()) / count
    targets, outputs, errors = pairs.targets - target_mean, pairs.outputs - output_mean, pairs.errors
    target_squares, output_squares = float(targets @ targets), float(outputs @ outputs)
    products, squared_error = float(targets @ outputs), float(errors @ errors)
    rmse = math.sqrt(squared_error / count)
    if math.sqrt(target_squares / count) <= _ROUNDING * abs(target_mean):
        return Agreement(math.nan, math.nan, math.nan, math.nan, rmse)
    varies = math.sqrt(output_squares / count) > _ROUNDING * abs(output_mean)
    r = max(-1, min(products / math.sqrt(target_squares) / math.sqrt(output_squares), 1)) if varies else math.nan
    slope = products / target_squares if varies else 0.0
    return Agreement(slope, output_mean - slope * target_mean, r, 1 - squared_error / target_squares, rmse)


def outlying(values: Floats) -> Mask:
    """Tell which values lie too far from the median for a bell curve to explain, at this number of values.

    The spread is taken from the middle 80%, so that outliers do not hide each other.
    """
    usual = np.sort(values[:: len(values) // 4000 + 1])
    low, middle, high = (usual[int(share * (len(usual) - 1) + 0.5)] for share in (0.1, 0.5, 0.9))
    spread = (high - low) / 2.563
    if len(values) < 10 or not spread > 0:
        return np.zeros(len(values), bool)
    far: Mask = np.abs(values - middle) > spread * (1 + math.sqrt(2 * math.log(len(values))))
    return far
