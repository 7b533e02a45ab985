"""A race between a few designs, over as many folds as a budget of work allows."""

from dataclasses import dataclass, field, replace

import numpy as np

from nbtrain.arrays import Floats, Integers
from nbtrain.data.splitting import LEFT_OUT, TEST, TRAIN, VALIDATION
from nbtrain.problems.supervised import Supervised
from nbtrain.recipe import Recipe
from nbtrain.training import designs
from nbtrain.training.committee import holding_out
from nbtrain.training.designs import Design
from nbtrain.training.trials import Trial, learnable, row_losses, sampled, tried

_FOLDS = 5
_CLEARLY = 1.5  # standard errors by which a design must trail to be dropped


def allowances(rows: int) -> tuple[float, float, int]:
    """Return the work for all trials, the work for the network itself, and the most rows that a trial trains on."""
    thousands = rows / 1000
    trials = min(4 * thousands, max(1.05, 0.9 * thousands), 8 * (thousands / 10) ** 0.25)
    network = min(max(0.45, 0.45 * thousands, 0.8 * (thousands - 2)), 6.4 * (thousands / 10) ** 0.5)
    return trials, network, int(np.clip(rows / 4, 3200, 20_000))


@dataclass(eq=False)
class Entry:
    """A design in the race, as a complete recipe, with its trial on each fold so far."""

    recipe: Recipe
    trials: list[Trial] = field(default_factory=list)

    @property
    def errors(self) -> Floats:
        """Its errors on all the rows that have judged it."""
        return np.concatenate([trial.errors for trial in self.trials])

    @property
    def loss(self) -> float:
        """Its mean loss on the first fold, which every entry has."""
        return float(row_losses(self.trials[0].errors, self.recipe).mean())


class Race:
    """Tries designs on one fold, and then those still in contention on more."""

    def __init__(self, problem: Supervised, asked: Recipe) -> None:
        self.problem, self.asked = problem, asked
        rows = learnable(problem)
        self.rows = len(rows) if asked.members > 1 else int((problem.data.parts[rows] == TRAIN).sum())
        self.left, self.allowance, self._most_rows = allowances(len(rows))
        self._random = np.random.default_rng([asked.seed or 0, 4])
        self.folds = problem.data.folds(_FOLDS, self._random, rows)[::-1]  # of dated rows, the latest judge first
        self._parts: dict[int, Integers] = {}
        self.entries: list[Entry] = []

    def enter(self, design: Design) -> Entry | None:
        """Try a design on the first fold, unless it was tried already or there is no work left for it."""
        if self.asked.hidden is not None:  # a network that the user drew keeps the usual transfer function
            design = replace(design, transfer="tanh")
        recipe = designs.fitted(self.problem, self.asked, design, self.rows, self.allowance)
        if recipe is None or any(entry.recipe == recipe for entry in self.entries):
            return None
        entry = Entry(recipe)
        if len(self.entries) > 1 and self._work(entry) > 2 * self.left:
            return None
        self._try(entry)
        self.entries.append(entry)
        return entry

    def finish(self) -> list[Entry]:
        """Go on while the leader is in doubt and work is left. Return the entries, the winner first."""
        running, dropped = self.entries, list[Entry]()
        for _ in self.folds[1:]:
            running = self._ranked(running)
            close = [entry for entry in running[:3] if not self._trails(entry, running[0])]
            while sum(map(self._work, close)) > self.left and close:
                close.pop()
            if len(close) < 2:
                break
            running, dropped = close, [entry for entry in running if entry not in close] + dropped
            for entry in running:
                self._try(entry)
        return self._ranked(running) + dropped

    def _ranked(self, entries: list[Entry]) -> list[Entry]:
        return sorted(entries, key=lambda entry: row_losses(entry.errors, self.asked).mean())

    def _trails(self, entry: Entry, leader: Entry) -> bool:
        gaps = row_losses(entry.errors, self.asked) - row_losses(leader.errors, self.asked)
        return bool(gaps.mean() > _CLEARLY * gaps.std() / len(gaps) ** 0.5)

    def _fold(self, number: int) -> Integers:
        if number not in self._parts:
            parts = holding_out(self.problem.data.parts, self.folds[number])
            parts[(parts == TEST) | ~self.problem.usable] = LEFT_OUT
            self._parts[number] = sampled(parts, self._most_rows, self._random)
        return self._parts[number]

    def _trial_recipe(self, entry: Entry) -> Recipe:
        """Return the recipe without the user's stopping rules, so that the choice does not depend on them."""
        rules = {"patience": None, "goal": None, "flat_rule": True, "min_gradient": 1e-9, "best_by": "error"}
        return replace(entry.recipe, restarts=1, separate=False, vote=False, **rules)  # type: ignore[arg-type]

    def _work(self, entry: Entry) -> float:
        return designs.work(self.problem, entry.recipe, int((self._fold(0) == TRAIN).sum()))

    def _try(self, entry: Entry) -> None:
        number = len(entry.trials)
        parts = self._fold(number)
        trial = tried(self.problem, self._trial_recipe(entry), parts, np.flatnonzero(parts == VALIDATION), number)
        entry.trials.append(trial)
        self.left -= self._work(entry) * trial.members[0].epoch / trial.members[0].last_epoch
