"""Conformal prediction intervals, from out-of-fold errors."""

import math
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.arrays import Floats, Integers
from nbtrain.data.splitting import LEFT_OUT, TEST, VALIDATION
from nbtrain.errors import NbtrainError
from nbtrain.problems.fitting import Fitting
from nbtrain.problems.problem import Problem
from nbtrain.training.loop import trained
from nbtrain.training.member import Member
from nbtrain.training.parallel import in_parallel
from nbtrain.training.snapshot import Snapshot
from nbtrain.training.stopping import UNFINISHED

_FOLDS = 5
_MOST_SEATS = 4  # of a committee, for each fold: more would hardly change the errors


def half_widths(snapshot: Snapshot, level: float, n_jobs: int | None = None) -> Floats:
    """Return, for each target, the distance from a prediction within which `level` of the targets lie."""
    if "numbers" not in snapshot.capabilities:
        raise NbtrainError("Intervals are for numeric targets. For classes, use predict_proba.")
    check_level(level)
    if "fold_errors" not in snapshot.memo:
        _check_count(len(snapshot.rows("train")) + len(snapshot.rows("validation")), level)
        snapshot.memo["fold_errors"] = fold_errors(snapshot, n_jobs)
    return np.array([conformal_quantile(errors, level) for errors in snapshot.memo["fold_errors"].T])


def check_level(level: float) -> None:
    """Refuse an interval that is not a share."""
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        raise NbtrainError(f"interval is the share of targets to cover, such as 0.9, not {level!r}.")


def conformal_quantile(errors: Floats, level: float) -> float:
    """Return the size that a new error stays within with probability `level`."""
    sizes = np.sort(np.abs(errors[~np.isnan(errors)]))
    _check_count(len(sizes), level)
    return float(sizes[math.ceil(round((len(sizes) + 1) * level, 9)) - 1])


def _check_count(count: int, level: float) -> None:
    if count < (needed := max(math.ceil(round(level / (1 - level), 9)), 2 * _FOLDS)):
        raise NbtrainError(
            f"Too few rows: a {100 * level:g}% interval needs {needed} outside the test part, and there are {count}. "
            "Add rows, or ask for a lower share."
        )


def fold_errors(snapshot: Snapshot, n_jobs: int | None = None) -> Floats:
    """Retrain with the run's settings without each fold, and return the errors on it, as rows by targets."""
    problem = snapshot.problem
    assert isinstance(problem, Fitting)
    rows = np.flatnonzero(problem.usable & (problem.data.parts < TEST))
    folds = problem.data.folds(_FOLDS, np.random.default_rng([snapshot.asked.seed or 0, 3]), rows)
    if len(folds) < 2:
        raise NbtrainError("Too few groups: an interval needs errors on groups that were not trained on. Add more.")
    seats = sorted({member.seat for member in snapshot.chosen})
    seats = seats[:: math.ceil(len(seats) / _MOST_SEATS)]
    team = [member for member in snapshot.chosen if member.seat in seats]
    members = in_parallel(_retrained, [(problem, member, fold) for fold in folds for member in team], n_jobs)
    errors = []
    for number, fold in enumerate(folds):
        predictor = snapshot.joined(members[number * len(team) : (number + 1) * len(team)])
        errors.append(problem.targets[fold] - predictor.evaluate(problem.data.values[fold]))
    return np.concatenate(errors)


def _retrained(problem: Problem, member: Member, fold: Integers) -> Member:
    parts = np.where(member.parts < TEST, member.parts, LEFT_OUT)
    parts[fold] = LEFT_OUT
    # A run that was cut short, or has lost its validation rows to the fold, is repeated for as long as it ran.
    last_epoch = member.epoch if member.stop in UNFINISHED else member.last_epoch
    if member.patience is not None and not (parts == VALIDATION).any():
        last_epoch = member.kept.epoch
    fresh = Member(member.recipe, member.network, parts, member.seat, member.attempt, member.target, member.share, 0)
    return trained(problem, fresh._replace(last_epoch=last_epoch))._replace(rewound=member.rewound, state=None)


def frame(snapshot: Snapshot, outputs: Floats, widths: Floats, index: "pd.Index[Any]") -> pd.DataFrame:
    """Lay out predictions with their bounds, under each target's name where there are several."""
    bounds = {"prediction": outputs, "lower": outputs - widths, "upper": outputs + widths}
    tables = {
        name: pd.DataFrame({bound: values[:, target] for bound, values in bounds.items()}, index)
        for target, name in enumerate(snapshot.data.targets)
    }
    return pd.concat(tables, axis=1) if len(tables) > 1 else tables[snapshot.data.targets[0]]
