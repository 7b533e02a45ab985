"""Whether two models differ by more than chance on the rows that neither has seen."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats, Integers
from nbtrain.networks.prototypes import Prototypes
from nbtrain.problems.classification import Classification
from nbtrain.problems.clustering import Clustering
from nbtrain.problems.fitting import Fitting
from nbtrain.problems.prediction import Prediction
from nbtrain.training.snapshot import Snapshot

_LEAST_UNITS = 5
_BLOCKS = 12  # of a series, each long enough to be nearly independent of the next


class PairedTest(NamedTuple):
    """Two runs' errors on the rows that they share, or `obstacle`, the reason that there is no test.

    Attributes
    ----------
    same_rows : bool
        Whether the runs have the same rows in that part, and not only some in common.
    """

    obstacle: str = ""
    same_rows: bool = False
    part: str = "test"
    rows: int = 0
    measure: str = ""
    errors: tuple[float, float] = (math.nan, math.nan)
    p_value: float = math.nan


def paired_test(first: Snapshot, second: Snapshot) -> PairedTest:
    """Compare two runs on their common test rows or, where neither has any, on their validation rows."""
    kinds = [each.capabilities & {"numbers", "classes", "prototypes"} for each in (first, second)]
    if kinds[0] != kinds[1] or first.data.targets != second.data.targets:
        return PairedTest("they do not predict the same thing")
    if isinstance(first.problem, Clustering) and not _same_space(first, second):
        return PairedTest("their inputs or their rows differ, and with them the units of distance")
    if (places := _matching(first, second)) is None:
        return PairedTest("the rows differ, as they were trained on different tables")
    part = "test" if len(first.rows("test")) or len(second.rows("test")) else "validation"
    own, other = first.rows(part), second.rows(part)
    rows = own[np.isin(places[own], other)]
    same = len(rows) == len(own) == len(other)
    if not len(own) and not len(other):
        return PairedTest("neither has rows held out from training", same_rows=True)
    closed = all(isinstance(p := each.problem, Prediction) and _is_driven(p) for each in (first, second))
    losses = np.array([_losses(first, rows, first, closed), _losses(second, places[rows], first, closed)])
    known = ~np.isnan(losses).any(axis=0)
    rows, losses = rows[known], losses[:, known]
    units = _units(first, rows)
    if units.max(initial=-1) + 1 < _LEAST_UNITS:
        reason = (
            f"they have too few independent {part} rows"
            if same
            else f"the rows differ, with {len(rows)} {part} rows in common"
        )
        return PairedTest(reason, same)
    means, differences = losses.mean(axis=1), losses[1] - losses[0]
    measure = "error rate" if "classes" in first.capabilities else "quantization error"
    if "numbers" in first.capabilities:
        measure, means = f"{'closed-loop ' * closed}RMS error", np.sqrt(means)
    independent = measure == "error rate" and units.max() + 1 == len(rows)
    chance = _mcnemar(differences) if independent else _t_test(differences, units)
    return PairedTest("", same, part, len(rows), measure, (float(means[0]), float(means[1])), chance)


def _is_driven(problem: Prediction) -> bool:
    """Tell whether a series has both feedback and inputs, so that its use is to simulate."""
    return 0 < len(problem.timeline.feedback) < len(problem.timeline.taps)


def _same_space(first: Snapshot, second: Snapshot) -> bool:
    problems, rows = (first.problem, second.problem), np.arange(min(len(first.data.table), len(second.data.table), 50))
    one, other = (problem.points(rows) for problem in problems if isinstance(problem, Clustering))
    return one.shape == other.shape and bool(np.allclose(one, other))


def _matching(first: Snapshot, second: Snapshot) -> Integers | None:
    """Find each of the first run's rows in the second's table, or -1. None if the tables hold different cases."""
    one, other = first.data.table, second.data.table
    if one.index.equals(other.index):
        places = np.arange(len(one))
    elif one.index.is_unique and other.index.is_unique:
        places = other.index.get_indexer(one.index)
    else:
        return None
    shared = np.flatnonzero(places >= 0)
    for name in first.data.targets or [column.name for column in first.data.inputs]:
        cells = (table[name].iloc[rows].to_numpy() for table, rows in ((one, shared), (other, places[shared])))
        if name not in other or not pd.Series(next(cells)).equals(pd.Series(next(cells))):
            return None
    return places if len(shared) else None


def _losses(snapshot: Snapshot, rows: Integers, reference: Snapshot, closed: bool) -> Floats:
    """Return whether each row is wrong, its distance from a prototype, or its squared error in `reference`'s units."""
    problem = snapshot.problem
    if not len(rows):
        return np.empty(0)
    if isinstance(problem, Classification):
        return np.where(problem.decoding.choose(snapshot.outputs[rows]) == problem.classes[rows], 0.0, 1.0)
    if isinstance(problem, Clustering):
        member = snapshot.chosen[0]
        assert isinstance(member.network, Prototypes)
        return np.sqrt(problem.cloud(member.network, rows).squared_distances(member.weights))
    assert isinstance(problem, Fitting) and isinstance(reference.problem, Fitting)
    outputs = (
        problem.simulated(snapshot.predictor_for(rows), rows)
        if closed and isinstance(problem, Prediction)
        else snapshot.outputs
    )
    known = ~np.isnan(problem.targets[rows])
    squares = np.square((problem.targets[rows] - outputs[rows]) / reference.problem.error_units)
    sums: Floats = np.where(np.isnan(squares), np.inf, squares).sum(axis=1, where=known)
    return sums / float(known.sum() / len(rows))  # so that their mean is over cells, as the RMS error's is


def _units(snapshot: Snapshot, rows: Integers) -> Integers:
    """Number the sets of rows that may count as independent: blocks of a series, groups, or single rows."""
    data = snapshot.data
    if isinstance(snapshot.problem, Prediction):
        times = np.argsort(np.argsort(np.argsort(snapshot.problem.order.rows)[rows]))
        return times * min(_BLOCKS, len(rows)) // max(len(rows), 1)
    if data.groups is not None:
        return pd.factorize(data.table[data.groups].iloc[rows], use_na_sentinel=False)[0]
    return np.arange(len(rows))


def _mcnemar(differences: Floats) -> float:
    """Return the exact chance of so lopsided a count among the rows that just one model gets wrong."""
    from scipy.special import bdtr

    gained, lost = int((differences < 0).sum()), int((differences > 0).sum())
    return min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1) if gained + lost else 1.0


def _t_test(differences: Floats, units: Integers) -> float:
    """Return the chance of so large a mean difference, with its standard error taken over whole units."""
    from scipy.special import stdtr

    if not np.isfinite(mean := float(differences.mean())):
        return math.nan if math.isnan(mean) else 0.0
    sums = np.bincount(units, differences - mean)
    error = math.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(differences)
    return 2 * float(stdtr(len(sums) - 1, -abs(mean) / error)) if error else float(mean == 0)


def share_interval(share: Any, count: Any) -> tuple[Any, Any]:
    """Return Wilson's 95% interval for a share, or for arrays of them. It stays honest for few rows."""
    spread = 1.96**2 / count
    centre, reach = share + spread / 2, np.sqrt(share * (1 - share) * spread + spread**2 / 4)
    return (centre - reach) / (1 + spread), (centre + reach) / (1 + spread)
