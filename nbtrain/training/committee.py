"""Planning the networks of a run: committee seats, restarts and one network a target."""

from itertools import product

import numpy as np

from nbtrain.arrays import Integers
from nbtrain.data.splitting import TEST, TRAIN, VALIDATION, Queue
from nbtrain.errors import NbtrainError
from nbtrain.problems.dataset import Dataset
from nbtrain.problems.problem import Problem
from nbtrain.recipe import Recipe
from nbtrain.training.history import CHECKPOINT_BYTES
from nbtrain.training.loop import new_member
from nbtrain.training.member import Member

_FOLDS = 10


def plan(problem: Problem, recipe: Recipe) -> list[Member]:
    """Return every network that a complete recipe asks for, untrained."""
    data = problem.data
    random = np.random.default_rng([recipe.seed or 0, 2])
    seats = rotations(data, recipe.members, random) if recipe.members > 1 else [data.parts]
    targets = range(len(data.targets)) if recipe.separate and len(data.targets) > 1 else [None]
    places = list(product(targets, enumerate(seats), range(recipe.restarts)))
    budget = CHECKPOINT_BYTES // len(places)
    return [
        new_member(problem, recipe, parts, target)._replace(seat=seat, attempt=attempt, budget=budget)
        for target, (seat, parts), attempt in places
    ]


def rotations(data: Dataset, count: int, random: np.random.Generator) -> list[Integers]:
    """Return parts for `count` members, whose validation rows rotate through all but the test rows.

    Each holds out about a tenth. The run's own validation rows go first, so that every one of them is held out.
    """
    queues: list[Queue] = [
        data.queue(rows, random)[0] for part in (VALIDATION, TRAIN) if len(rows := np.flatnonzero(data.parts == part))
    ]
    total = sum(len(queue.rows) for queue in queues)
    folds: list[Integers] = []
    for queue in queues:
        most = len(queue.starts) if queue is queues[-1] else min(len(queue.starts), count)
        most = 1 if data.timeline and queue is not queues[-1] else most  # to be simulated in one piece
        folds += queue.cut([1] * int(np.clip(round(_FOLDS * len(queue.rows) / total), 1, most)))
    if len(folds) < 2:
        raise NbtrainError("Too few rows or groups for each member to hold some out. Add more, or train one network.")
    return [holding_out(data.parts, folds[seat % len(folds)]) for seat in range(count)]


def holding_out(parts: Integers, rows: Integers) -> Integers:
    """Return parts in which `rows` are the validation rows, and all others but the test rows train."""
    parts = np.where(parts < TEST, TRAIN, parts).astype(np.int8)
    parts[rows] = VALIDATION
    return parts
