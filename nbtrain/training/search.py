"""A search for good designs, which ends in a committee of the best."""

import math
import time
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from nbtrain import problems
from nbtrain.arrays import Floats, Integers
from nbtrain.data.splitting import LEFT_OUT, TEST, VALIDATION
from nbtrain.errors import NbtrainError
from nbtrain.problems.prediction import Prediction
from nbtrain.problems.supervised import Supervised
from nbtrain.recipe import Recipe
from nbtrain.threads import one_thread
from nbtrain.training import auto_series, blend, candidates, designs
from nbtrain.training.code import Call
from nbtrain.training.committee import rotations
from nbtrain.training.designs import Design
from nbtrain.training.parallel import in_parallel, runs_here
from nbtrain.training.session import Progress, seeded, stated
from nbtrain.training.snapshot import Snapshot
from nbtrain.training.trials import OutOfTime, Trial, error_size, learnable, row_losses, sampled, tried

DEFAULT_SECONDS = 20.0
_GENERATION = 4  # candidates drawn at once, so that other processes can try them side by side
_PROMISING = 0.2  # the share of the committee that a candidate must earn to be tried on more folds
_FIRST_WORK = 1.3  # nominal seconds for the first candidate, which is finished whatever the time limit
_MOST_JUDGED = 5000  # rows of each fold
_ROWS_A_SECOND = 12_000  # that a network can learn from, for each nominal second of work


@dataclass(eq=False)
class Candidate:
    """A complete recipe, the most rows that it trains on, and its trial on each fold so far."""

    number: int
    design: Design | None
    recipe: Recipe
    rows: int
    trials: list[Trial] = field(default_factory=list)

    def errors(self, folds: int | None = None) -> Floats:
        """Return its errors on the first few folds, or on all that it has been tried on."""
        return np.concatenate([trial.errors for trial in self.trials[:folds]])


class Search:
    """Tries one candidate at each step. A candidate goes on to more folds only while it would improve the committee.

    Candidates follow from the seed and from earlier results alone, so the clock decides only how many are tried.
    """

    def __init__(
        self, problem: Supervised, asked: Recipe, seconds: float, trials: float, n_jobs: int | None, began: float
    ) -> None:
        self.problem, self.asked, self.n_jobs = problem, asked, n_jobs
        self._seconds, self._trials, self._stopped = seconds, trials, False
        self._rows = len(learnable(problem))
        folds = asked.members if asked.members > 1 else 10 if self._rows < 1200 else 6 if self._rows < 4000 else 3
        random = np.random.default_rng([asked.seed or 0, 5])
        self._folds = rotations(problem.data, folds, random)
        self._judged = [self._judges(parts, random) for parts in self._folds]
        first = 1 if self._rows >= 900 else 2
        self._rungs = sorted({min(count, folds) for count in (first, 2 * first + 1, folds)})
        self._waiting: list[Candidate] = []
        self._finalists: list[Candidate] = []
        self._team: dict[Candidate, float] = {}
        self._board: list[dict[str, Any]] = []
        self._spent = time.time() - began
        self.step()  # there is always a model to show

    @classmethod
    def begin(
        cls,
        table: pd.DataFrame,
        recipe: Recipe,
        seconds: float | None = None,
        trials: int | None = None,
        n_jobs: int | None = None,
    ) -> "Search":
        """Prepare a table as for a committee, and try a first quick candidate."""
        began = time.time()
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
            raise NbtrainError(f"seconds is how long to search, such as 20, not {seconds!r}.")
        if trials is not None and not (isinstance(trials, Integral) and trials > 0):
            raise NbtrainError(f"trials is how many candidates to try, such as 40, not {trials!r}.")
        if "layers" not in problems.PROBLEMS[recipe.problem or problems.infer(table, recipe)[0]].offers(recipe):
            raise NbtrainError("A search needs a target to judge candidates by. For clustering, use nt.train.")
        seconds = seconds or recipe.time_limit or (math.inf if trials else DEFAULT_SECONDS)
        asked = replace(seeded(recipe), time_limit=None)
        with one_thread():
            problem = problems.prepare(table, _as_committee(asked))
            assert isinstance(problem, Supervised)
            return cls(problem, asked, seconds, trials or math.inf, n_jobs, began)

    @property
    def done(self) -> bool:
        """Whether the trials or the seconds are used up, or the user has stopped it."""
        return self._stopped or len(self._board) >= self._trials or self._spent >= self._seconds

    @property
    def snapshot(self) -> Snapshot:
        """The committee of the best so far. Any thread may ask for it."""
        return self._snapshot

    @property
    def progress(self) -> Progress:
        """The trials or seconds used, and the committee's error on held-out rows."""
        count = len(self._board)
        text = f"{count} tried, held-out error {self._error:.4g}"
        if self._seconds == math.inf:
            return Progress(count, self._trials, " trials", text)
        return Progress(round(min(self._spent, self._seconds), 1), self._seconds, " s", text)

    def stop(self) -> None:
        """End the search, keeping the best so far."""
        self._stopped = True

    def step(self) -> None:
        """Try the next candidate. One that the time limit cuts short leaves no trace."""
        clock = time.time()
        deadline = clock + self._seconds - self._spent if self._board else math.inf
        try:
            with one_thread():
                candidate = self._race(deadline)
        except OutOfTime:
            self._stopped = True
            return
        finally:
            self._spent += time.time() - clock
        if len(candidate.trials) == len(self._folds):
            self._finalists.append(candidate)
            shares = blend.shares([each.errors() for each in self._finalists], self.asked)
            self._team = {each: share for each, share in zip(self._finalists, shares.tolist(), strict=True) if share}
        self._board.append(self._line(candidate))
        self._waiting.pop(0)
        self._publish()

    def _race(self, deadline: float) -> Candidate:
        """Take the next candidate as far as it deserves. Other processes work ahead, which changes no outcome."""
        if not self._waiting:
            count = min(_GENERATION if self._board else 1, self._trials - len(self._board))
            self._waiting = [self._candidate(len(self._board) + number) for number in range(int(count))]
        candidate, alone = self._waiting[0], runs_here(self.n_jobs)
        for folds in self._rungs:
            if folds == self._rungs[0] and self._board:
                self._try([candidate] if alone else self._waiting, folds, deadline)
            else:
                self._try([candidate], folds if alone else len(self._folds), deadline)
            errors = [each.errors(folds) for each in (*self._team, candidate)]
            if folds < len(self._folds) and errors[0].size and blend.shares(errors, self.asked)[-1] < _PROMISING:
                return replace(candidate, trials=candidate.trials[:folds])
        return candidate

    def _try(self, group: list[Candidate], folds: int, deadline: float) -> None:
        places = [(each, fold) for each in group for fold in range(len(each.trials), folds)]
        jobs = [
            (self.problem, each.recipe, self._parts(fold, each.rows), self._judged[fold], seat, deadline)
            for each, fold in places
            for seat in [each.number * len(self._folds) + fold]
        ]
        for (each, _), trial in zip(places, in_parallel(tried, jobs, self.n_jobs) if jobs else [], strict=True):
            each.trials.append(trial)

    def _candidate(self, number: int) -> Candidate:
        """Draw a candidate. Later ones get more work and more rows, so a large table still yields early results."""
        problem, asked = self.problem, _as_committee(self.asked)
        random = np.random.default_rng([asked.seed or 0, number, 6])
        allowance = min(0.35 * max(self._rows / 1000, 1) * (1 + number / 40), 0.5 * 1.15 ** min(number, 100))
        if not number:
            allowance = min(allowance, _FIRST_WORK / len(self._folds))
        most = int(allowance * _ROWS_A_SECOND)
        if isinstance(problem, Prediction):
            return Candidate(number, None, auto_series.candidate(problem, asked, random), most // 2)
        rows, noise = min(self._rows, most), self._noise()
        usual = candidates.opening(asked, rows, noise)[number : number + 1]
        proven = [each.design for each, share in self._team.items() if each.design for _ in range(round(10 * share))]
        while True:
            design = usual.pop() if usual else candidates.drawn(asked, rows, noise, proven, random)
            if recipe := designs.fitted(problem, asked, design, rows, allowance):
                break
        if asked.patience == "auto" and asked.trainer == "auto" and asked.decay is None:
            recipe = replace(recipe, patience=None)  # the held-out rows then judge weights that they did not choose
        if asked.epochs is None:
            return Candidate(number, design, replace(recipe, flat_rule=asked.flat_rule is not False), most)
        return Candidate(number, design, replace(recipe, epochs=asked.epochs), most)

    def _noise(self) -> float:
        """Return the scale of weight decay: the least validation loss so far, unless the loss is a likelihood."""
        if designs.uses_cross_entropy(self.problem, self.asked) or not self._team:
            return designs.LIKELIHOOD_NOISE
        losses = [np.median([trial.noise for trial in each.trials]) for each in self._team]
        return float(min(losses))

    def _judges(self, parts: Integers, random: np.random.Generator) -> Integers:
        rows = np.flatnonzero((parts == VALIDATION) & self.problem.usable)
        if isinstance(self.problem, Prediction):
            return self.problem.order.within((parts == VALIDATION) & self.problem.usable).rows[:_MOST_JUDGED]
        return np.sort(random.permutation(rows)[:_MOST_JUDGED])

    def _parts(self, fold: int, most: int) -> Integers:
        parts = self._folds[fold]
        if self._rows <= most:
            return parts
        if not isinstance(self.problem, Prediction):
            return sampled(parts, most, np.random.default_rng([self.asked.seed or 0, fold, 7]))
        parts = parts.copy()  # a series is cut to its latest rows, since simulation needs unbroken stretches
        for part in range(TEST + 1):
            parts[self.problem.order.within(parts == part).rows[: -(most // 4 if part else most)]] = LEFT_OUT
        return parts

    def _line(self, candidate: Candidate) -> dict[str, Any]:
        recipe = candidate.recipe
        return {
            "network": str(self.problem.network(recipe)),
            "trainer": recipe.algorithm.name + ", selective" * designs.selects_inputs(recipe.algorithm),
            "decay": math.nan if recipe.decay is None else recipe.decay,
            "epochs": max(member.epoch for trial in candidate.trials for member in trial.members),
            "folds": len(candidate.trials),
            "error": error_size(self.problem, row_losses(candidate.errors(), recipe), recipe),
        }

    def _publish(self) -> None:
        team = sorted(self._team.items(), key=lambda place: -place[1])
        members = tuple(
            member._replace(share=share / len(self._folds))
            for candidate, share in team
            for trial in candidate.trials
            for member in trial.members
        )
        board = pd.DataFrame(self._board, pd.RangeIndex(1, len(self._board) + 1, name="trial"))
        board["share"] = pd.Series({each.number + 1: share for each, share in team}).reindex(board.index, fill_value=0)
        board = board.sort_values(["share", "folds", "error"], ascending=[False, False, True], kind="stable")
        joint = np.sum([share * each.errors() for each, share in team], axis=0)
        self._error = error_size(self.problem, row_losses(joint, self.asked), self.asked)
        chosen = "; ".join(f"{designs.describe(self.problem, each.recipe)} ({share:.0%})" for each, share in team)
        choices = (
            *[problems.infer(self.problem.data.table, self.asked)[1]] * (self.asked.problem is None),
            f"Tried {len(board)} design{'s' * (len(board) > 1)} on held-out rows, none of them test rows, and dropped "
            f"{len(board) - len(self._finalists)} early.",
            f"The committee has {len(self._folds)} networks of each design that earned a share: {chosen}.",
        )
        call = Call("search", stated(self.asked) | {"trials": len(board)})
        self._snapshot = Snapshot(
            self.problem, _as_committee(self.asked), members, choices, (call,), self._spent, board
        )


def _as_committee(asked: Recipe) -> Recipe:
    """Return the recipe that prepares a search's table, and that `retrain` starts from."""
    return asked if asked.members > 1 else replace(asked, members=10)
