"""What the diagnosis goes by: the errors of the model and of its rivals, row by row."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from nbtrain.arrays import Floats, Integers
from nbtrain.data.splitting import LEFT_OUT, TRAIN, VALIDATION
from nbtrain.predictor.decoding import Classes
from nbtrain.problems.fitting import Fitting
from nbtrain.problems.prediction import Prediction
from nbtrain.problems.supervised import Supervised
from nbtrain.training.snapshot import Snapshot

Cause: TypeAlias = Literal["unfinished", "local_minimum", "underfitting", "overfitting"]

_FEWEST_HELD = 5
_MOST_ROWS = 4000  # of each part
_FOLDS = 4
_BLOCK = 8  # rows of a series, whose errors are not independent
_WORST = 1e12


class Errors(NamedTuple):
    """A model's mean squared error in each row, and the share of held-out rows that it classes wrongly."""

    training: Floats
    held_out: Floats
    wrong: float = math.nan

    @property
    def train(self) -> float:
        """The RMS error on the training rows."""
        return math.sqrt(self.training.mean())

    @property
    def held(self) -> float:
        """The RMS error on the held-out rows."""
        return math.sqrt(self.held_out.mean())

    @classmethod
    def pooled(cls, folds: "Sequence[Errors]") -> "Errors":
        """Join the errors of several folds."""
        training, held_out, wrong = zip(*folds, strict=True)
        return cls(np.concatenate(training), np.concatenate(held_out), float(np.mean(wrong)))


class Trial(NamedTuple):
    """A short attempt to do better: the fault that it would mend, its name, its errors and its settings."""

    cause: Cause
    name: str
    errors: Errors
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Errors on the same rows.

    Attributes
    ----------
    model, guess : Errors
        Of the model, and of always giving the mean or the classes' shares.
    unseen : Errors
        The model's again or, if it trained on the held-out rows, those of its settings trained without them.
    cut_short : bool
        Whether training ended, or stands, before a rule found it complete.
    falling : bool
        Whether the error was still falling fast, in a run too large for a trial to follow.
    folded : Evidence, optional
        Where held-out rows are few, the run's settings and the restrained networks again, cross-validated.
    """

    model: Errors
    guess: Errors
    unseen: Errors
    classes: bool
    in_time: bool
    cut_short: bool
    falling: bool
    trials: list[Trial] = field(default_factory=list)
    folded: "Evidence | None" = None

    def sureness(self, worse: Errors, better: Errors) -> float:
        """Return Student's t for one model's held-out errors being smaller than another's, row for row.

        Numbers are compared by the size of the error, so that one wild row does not drown the rest. Probabilities
        are compared by its square, since its size would reward overconfidence.
        """
        gains = worse.held_out - better.held_out if self.classes else worse.held_out**0.5 - better.held_out**0.5
        if self.in_time and len(gains) >= 4 * _BLOCK:
            gains = np.array([block.mean() for block in np.array_split(gains, len(gains) // _BLOCK)])
        return float(gains.mean() * math.sqrt(max(len(gains) - 1, 0)) / max(gains.std(), 1e-300))


class Judge:
    """Scores models on some of a run's training rows and on held-out rows, which are never test rows.

    Attributes
    ----------
    train, held : ndarray
        The rows. Of a large part there is a sample.
    borrowed : bool
        Whether the held-out rows are ones that the model trained on, for want of validation rows.
    sampled : bool
        Whether training rows were left out to save work.
    simulates : bool
        Whether errors are closed-loop, as they were in training.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        assert isinstance(snapshot.problem, Supervised)
        self.problem, data, random = snapshot.problem, snapshot.data, np.random.default_rng([0, 4])
        parts = data.parts if snapshot.is_committee else snapshot.chosen[0].parts
        train, held = (np.flatnonzero(self.problem.usable & (parts == part)) for part in (TRAIN, VALIDATION))
        self.borrowed = len(held) < _FEWEST_HELD
        if self.borrowed:
            folds = data.folds(_FOLDS, random, self._sample(train, 2 * _MOST_ROWS, random))
            if len(folds) < 2:  # one group, which has to be cut
                folds = np.array_split(train, min(_FOLDS, len(train)))
            train, held = np.concatenate(folds[:-1] or folds), np.append(folds[-1], held)
        self.sampled = len(train) > _MOST_ROWS
        self.train, self.held = self._sample(train, _MOST_ROWS, random), self._sample(held, _MOST_ROWS, random)
        self.simulates = any(member.stage for member in snapshot.chosen)

    def folds(self) -> list["Judge"]:
        """Return judges that take turns to hold out all of this one's rows."""
        rows, judges = np.union1d(self.train, self.held), []
        for fold in self.problem.data.folds(_FOLDS, np.random.default_rng([0, 5]), rows):
            judges.append(judge := copy.copy(self))
            judge.train, judge.held, judge.borrowed = np.setdiff1d(rows, fold), fold, True
        return judges

    def _sample(self, rows: Integers, most: int, random: np.random.Generator) -> Integers:
        """Return some rows at random or, of a series, the latest in their order."""
        if isinstance(self.problem, Prediction):
            return self.problem.order.rows[np.isin(self.problem.order.rows, rows)][-most:]
        return np.sort(random.choice(rows, min(most, len(rows)), replace=False))

    @property
    def parts(self) -> Integers:
        """The parts for a trial, in which every other row is left out."""
        parts = np.full(len(self.problem.usable), LEFT_OUT, np.int8)
        parts[self.held], parts[self.train] = VALIDATION, TRAIN
        return parts

    def outputs(self, model: Snapshot, rows: Integers) -> Floats:
        """Return a model's outputs for rows of one part."""
        if self.simulates and isinstance(self.problem, Prediction):
            return self.problem.simulated(model.predictor, rows)[rows]
        return model.outputs_at(rows)

    def squares(self, outputs: Floats, rows: Integers) -> Floats:
        """Return each row's mean squared error, in the units of the run's own RMSE, times its weight."""
        targets = self.problem.targets[rows]
        units = self.problem.error_units if isinstance(self.problem, Fitting) else 1
        worst = _WORST * np.nanmax(np.abs(targets / units))
        misses = np.minimum(np.nan_to_num(np.abs(targets - outputs) / units, nan=worst), worst)
        squares: Floats = np.mean(misses**2, axis=1, where=~np.isnan(targets)) * self._weights(rows)
        return squares

    def _weights(self, rows: Integers) -> Floats:
        weights = None if self.problem.row_weights is None else self.problem.row_weights[rows]
        return weights / weights.mean() if weights is not None and weights.any() else np.ones(len(rows))

    def errors(self, model: Snapshot) -> Errors:
        """Score a model."""
        return self._errors(self.outputs(model, self.train), self.outputs(model, self.held))

    def guess(self) -> Errors:
        """Score always giving the training rows' mean."""
        targets, weights = self.problem.targets[self.train], self._weights(self.train)
        mean = weights @ np.nan_to_num(targets) / (weights @ ~np.isnan(targets))
        return self._errors(*(np.tile(mean, (len(rows), 1)) for rows in (self.train, self.held)))

    def _errors(self, train: Floats, held: Floats) -> Errors:
        errors = Errors(self.squares(train, self.train), self.squares(held, self.held))
        if not isinstance(self.problem.decoding, Classes):
            return errors
        wrong = held.argmax(axis=1) != self.problem.targets[self.held].argmax(axis=1)
        return errors._replace(wrong=float(np.mean(wrong * self._weights(self.held))))
