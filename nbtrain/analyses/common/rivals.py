"""The outputs of the simple models that a network has to beat."""

from weakref import WeakKeyDictionary

from nbtrain.arrays import Floats, Integers
from nbtrain.problems.problem import Problem
from nbtrain.training.baseline import linear_model
from nbtrain.training.snapshot import Snapshot

_guesses: WeakKeyDictionary[Problem, dict[str, Floats]] = WeakKeyDictionary()


def guesses(problem: Problem) -> dict[str, Floats]:
    """Return the whole table's outputs under each rule of thumb, worked out once for a run."""
    if problem not in _guesses:
        _guesses[problem] = problem.guesses()
    return _guesses[problem]


def last_values(problem: Problem) -> Floats:
    """Return each row's previous targets, in a time series."""
    return guesses(problem)["repeating the last value"]


def rival_outputs(snapshot: Snapshot, rows: Integers) -> dict[str, Floats]:
    """Return the one-step outputs for some rows of each simple model, by a name that fits in a sentence."""
    linear = {"a linear model": linear_model(snapshot).outputs_at(rows)} if "layers" in snapshot.capabilities else {}
    return linear | {name: outputs[rows] for name, outputs in guesses(snapshot.problem).items()}
