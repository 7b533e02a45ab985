"""A run under way. `nt.train` and the workbench both step this."""

import math
import secrets
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import pandas as pd

from nbtrain import problems
from nbtrain.data.splitting import PARTS
from nbtrain.errors import NbtrainError
from nbtrain.options import settings_of
from nbtrain.problems.problem import Problem
from nbtrain.recipe import Recipe
from nbtrain.threads import one_thread
from nbtrain.training import auto, auto_map, auto_series
from nbtrain.training.code import Call
from nbtrain.training.committee import plan
from nbtrain.training.loop import Loop, trained
from nbtrain.training.member import Member
from nbtrain.training.parallel import in_parallel, runs_here
from nbtrain.training.snapshot import Snapshot
from nbtrain.training.stopping import UNFINISHED

_ROUND_SECONDS = 5.0  # of work for each network between reports from other processes
_RESTARTING = {"loss", "exponent", "decay"}


class Progress(NamedTuple):
    """How far some work has come, and how well it is doing."""

    done: float
    total: float
    unit: str
    text: str


class Steppable(Protocol):
    """Work that advances in steps and can be looked at between them: a `Session` or a search."""

    @property
    def done(self) -> bool:
        """Whether there is nothing left to do."""

    @property
    def snapshot(self) -> Snapshot:
        """The run so far. Any thread may ask for it."""

    @property
    def progress(self) -> Progress:
        """What a progress bar shows."""

    def step(self) -> None:
        """Do a little more."""

    def stop(self) -> None:
        """End the work at the user's wish."""


def seeded(recipe: Recipe) -> Recipe:
    """Draw a seed if the recipe has none, and give the split its seed."""
    seed = secrets.randbelow(1_000_000) if recipe.seed is None else recipe.seed
    return replace(recipe, seed=seed, split_seed=seed if recipe.split_seed is None else recipe.split_seed)


def completed(problem: Problem, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Fill in what the user left to nbtrain, and say what was chosen and why."""
    offered = problem.offers(recipe)
    chooser = auto_map if "prototypes" in offered else auto_series if "time" in offered else auto
    completion: tuple[Recipe, list[str]] = chooser.complete(problem, recipe)
    return completion


def stated(recipe: Recipe) -> dict[str, Any]:
    """Return the keywords that repeat a seeded recipe."""
    keywords = recipe.keywords()
    if recipe.split_seed == recipe.seed or not recipe.shares:
        keywords.pop("split_seed", None)
    return keywords


def retraining(snapshot: Snapshot, changes: Mapping[str, Any]) -> Recipe:
    """Return the recipe that trains a run anew with some changes, on the same parts.

    It has what the user asked for, at the start or since. What nbtrain chose is chosen again.
    """
    recipe = snapshot.asked
    for keywords in [*(call.keywords for call in snapshot.calls if call.name == "resume"), changes]:
        passing = () if keywords is changes else ("epochs", "flat_rule", "time_limit")
        keywords = {name: value for name, value in keywords.items() if name not in passing}
        if recipe.trainer == "auto" and keywords.keys() - settings_of(Recipe).keys():
            recipe = replace(recipe, trainer=snapshot.recipe.trainer)
        recipe = recipe.changed(**keywords)
    return recipe


class Session:
    """Steps every network of a run, an epoch at a time.

    Parameters
    ----------
    start : Snapshot
        The run to go on with, whose last call is the one being carried out.
    n_jobs : int, optional
        Processes for several networks, as in joblib. The weights do not depend on it.
    """

    _now: tuple[Snapshot, tuple[Member, ...], float]  # the start, the networks now, and the seconds since

    def __init__(self, start: Snapshot, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs
        self._open(start)

    @classmethod
    def begin(cls, table: pd.DataFrame, recipe: Recipe, n_jobs: int | None = None) -> "Session":
        """Prepare a table, complete the recipe, which may take short trials, and draw the initial weights."""
        asked = seeded(recipe)
        with one_thread():
            problem = problems.prepare(table, asked)
            return cls.on(problem, asked, n_jobs)

    @classmethod
    def on(cls, problem: Problem, asked: Recipe, n_jobs: int | None = None) -> "Session":
        """Begin on a problem that was prepared with the same seeded recipe."""
        try:
            with one_thread():
                complete, choices = completed(problem, asked)
        except KeyboardInterrupt:  # during the trials, so the run so far is a network that needs none
            if asked.trainer != "auto" or "layers" not in problem.offers(asked):
                raise
            session = cls.on(problem, asked.changed(trainer="lbfgs"), n_jobs)
            session.stop()
            return session
        if asked.problem is None:
            choices.insert(0, problems.infer(problem.data.table, asked)[1])
        call = Call("committee" if asked.members > 1 else "train", stated(asked))
        return cls(Snapshot(problem, asked, tuple(plan(problem, complete)), tuple(choices), (call,)), n_jobs)

    @classmethod
    def resume(cls, snapshot: Snapshot, n_jobs: int | None = None, **changes: Any) -> "Session":
        """Go on from a snapshot, for `epochs` more or until a rule stops it, with any live settings changed."""
        return cls(_resumed(snapshot, changes, changes.get("epochs")), n_jobs)

    @property
    def done(self) -> bool:
        """Whether every network has stopped."""
        return all(member.stop for member in self._now[1])

    @property
    def epoch(self) -> int:
        """The last epoch of the network that has trained longest."""
        return max(member.epoch for member in self._now[1])

    @property
    def snapshot(self) -> Snapshot:
        """The run so far. Any thread may ask for it."""
        start, members, seconds = self._now
        *earlier, call = start.calls
        pairs = zip(members, start.members, strict=True)
        if cut := [now.epoch - first.epoch for now, first in pairs if now.stop in (None, "time", "user")]:
            # What was cut short by the clock or by hand is repeated by counting its epochs.
            flat = {"flat_rule": True} if any(member.stop == "flat" for member in members) else {}
            trainer = members[0].recipe.algorithm  # a schedule must not shrink to the epochs reached
            pinned = {"trainer": trainer} if "schedule" in trainer.keywords() else {}
            keywords = {name: value for name, value in call.keywords.items() if name != "time_limit"}
            call = call._replace(keywords=keywords | {"epochs": max(cut)} | flat | pinned)
        return replace(start, members=members, calls=(*earlier, call), seconds=start.seconds + seconds)

    @property
    def progress(self) -> Progress:
        """The epochs done and allowed, and the latest headline scores of the network that has come furthest."""
        start, members, _ = self._now
        member, headline = max(members, key=lambda member: member.epoch), start.problem.headline
        latest = dict(zip(member.history.columns, member.history.rows[-1], strict=True))
        scores = [f"{part} {latest[name]:.4g}" for part in PARTS if (name := f"{part}_{headline}") in latest]
        return Progress(member.epoch, member.last_epoch, " epochs", f"{headline}: {', '.join(scores)}")

    def step(self) -> None:
        """Train every unfinished network for an epoch or, in other processes, for a round of epochs."""
        start, members, seconds = self._now
        clock, limit = time.perf_counter(), members[0].recipe.time_limit
        if len(members) == 1 or runs_here(self.n_jobs):
            members = self._one_epoch(members)
        else:
            members = self._round(start.problem, members, math.inf if limit is None else limit - seconds)
        seconds += time.perf_counter() - clock
        self._now = start, members, seconds
        if limit is not None and seconds >= limit:
            self.stop("time")

    def stop(self, rule: str = "user") -> None:
        """Stop every network that is still training."""
        start, members, seconds = self._now
        self._now = start, tuple(member._replace(stop=member.stop or rule) for member in members), seconds

    def change(self, **changes: Any) -> None:
        """Change live settings between epochs. Here `epochs` is the epoch to end at, not a number of further ones."""
        _, members, seconds = self._now
        ends = changes.get("epochs", members[0].last_epoch if members[0].recipe.epochs is not None else None)
        further = None if ends is None else max(ends - self.epoch, 0)
        limit = members[0].recipe.time_limit
        kept = {} if limit is None else {"time_limit": max(limit - seconds, 0)}
        self._open(_resumed(self.snapshot, kept | changes, further))

    def _open(self, start: Snapshot) -> None:
        with one_thread():
            loops = [Loop(start.problem, member) for member in start.members]
        members = tuple(loop.begin(member) for loop, member in zip(loops, start.members, strict=True))
        self._loops = loops
        self._now = replace(start, members=members), members, 0.0  # one assignment, for other threads' sake

    def _one_epoch(self, members: tuple[Member, ...]) -> tuple[Member, ...]:
        return tuple(loop.advance(member, 1) for loop, member in zip(self._loops, members, strict=True))

    def _round(self, problem: Problem, members: tuple[Member, ...], seconds_left: float) -> tuple[Member, ...]:
        """Advance the networks in other processes, after timing an epoch here to size the round."""
        clock = time.perf_counter()
        members = self._one_epoch(members)
        all_epoch = time.perf_counter() - clock
        waiting = [number for number, member in enumerate(members) if not member.stop]
        epochs = max(int(min(_ROUND_SECONDS * len(waiting), seconds_left) / all_epoch), 1)
        jobs = [(problem, members[number], epochs) for number in waiting]
        moved = dict(zip(waiting, in_parallel(trained, jobs, self.n_jobs), strict=True))
        return tuple(moved.get(number, member) for number, member in enumerate(members))


def _resumed(snapshot: Snapshot, changes: dict[str, Any], epochs: int | None) -> Snapshot:
    """Return the snapshot with its networks ready to go on. Those that ended by a rule wait for any that did not."""
    own = settings_of(Recipe)
    for name in changes:
        if name in own and not own[name].option.live:
            raise NbtrainError(f"{name} cannot change during a run. Use retrain({name}=...) to start anew with it.")
    changes = {
        name: value for name, value in changes.items() if name != "epochs" and (name, value) != ("trainer", "auto")
    }
    under_way = any(member.stop in UNFINISHED for member in snapshot.members)
    settings = {"time_limit": None, "flat_rule": None, **changes, "epochs": epochs}
    first = snapshot.recipe.changed(**settings)
    further = first.algorithm.epochs if first.epochs is None else first.epochs
    members = []
    for member in snapshot.members:
        recipe = member.recipe.changed(**settings)
        same = type(recipe.trainer) is type(member.recipe.trainer) and not _RESTARTING & changes.keys()
        cut_short = member.stop in UNFINISHED
        members.append(
            member._replace(
                recipe=recipe,
                state=member.state if same else None,
                began=member.epoch,
                last_epoch=member.epoch + further,
                patient_since=member.patient_since if cut_short else member.epoch,
                stop=None if cut_short or not under_way else member.stop,
            )
        )
    stated_changes = {name: own[name].check(value) if name in own else value for name, value in changes.items()}
    call = Call("resume", ({} if epochs is None else {"epochs": epochs}) | stated_changes, snapshot.epoch)
    return replace(snapshot, members=tuple(members), calls=(*snapshot.calls, call))
