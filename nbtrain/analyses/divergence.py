"""Whether training has blown up, or driven an output to a limit."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.selection import sampled
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.history import history
from nbtrain.analyses.result import Action, Result
from nbtrain.arrays import Floats
from nbtrain.charts import number, percent
from nbtrain.data.splitting import TRAIN
from nbtrain.networks.multilayer import Multilayer
from nbtrain.networks.transfers import TRANSFERS
from nbtrain.options import settings_of
from nbtrain.predictor.steps import layer_steps, walk
from nbtrain.problems.supervised import Supervised
from nbtrain.training.member import Member
from nbtrain.training.snapshot import Snapshot

_MOST_ROWS = 5000
_AT_LIMIT, _NEARLY_ALL = 1e-3, 0.9
_HEALTHY = "healthy"


class _Output(NamedTuple):
    """One output of one network, over the training rows."""

    state: str
    least: float
    most: float
    at_limit: float
    error: float


class _Check:
    """Looks at a network's outputs before they are scaled back, under any of its past weights."""

    def __init__(self, snapshot: Snapshot, member: Member) -> None:
        problem = snapshot.problem.only(member.target)
        assert isinstance(problem, Supervised) and isinstance(member.network, Multilayer)
        self.member, self.network = member, member.network
        rows, self.note = sampled(np.flatnonzero(problem.usable & (member.parts == TRAIN)), _MOST_ROWS)
        self.inputs, self.aims = problem.rows(rows, "float64").inputs[:, :-1], problem.aims(problem.targets[rows])
        names, count = problem.decoding.names, self.aims.shape[1]
        self.names = names if len(names) == count else tuple(f"output {number + 1}" for number in range(count))

    def outputs(self, weights: Floats) -> list[_Output]:
        limits = TRANSFERS[self.network.transfers[-1]].limits
        outputs = walk(layer_steps(self.network, weights), self.inputs)
        return [_judged(values, aims, limits) for values, aims in zip(outputs.T, self.aims.T, strict=True)]

    def last_healthy(self) -> int | None:
        """Return the last checkpoint with healthy outputs that did no worse than the untrained network."""
        losses, restorable = self.member.history.column("train_loss"), self.member.restorable
        epochs = [epoch for epoch in sorted(restorable) if losses[epoch] <= losses[0]]

        def unhealthy(epoch: int) -> bool:
            return any(each.state != _HEALTHY for each in self.outputs(restorable[epoch].weights))

        healthy = bisect_left(epochs, True, key=unhealthy)  # an output that has no slope stays where it is
        return epochs[healthy - 1] if healthy else None


@analysis("Divergence check", "Diagnosis", 50, "layers")
def divergence(snapshot: Snapshot) -> Result:
    """Name the first output that is not finite or is stuck at a limit of its transfer function.

    An output is stuck when it lies at a limit for nine training rows in ten, and does no better than a constant.
    A confident classifier, which is at its limits and right, is healthy.

    Returns
    -------
    Result
        Its values are ``diverged``, ``output`` (its name, or None) and ``last_healthy`` (an epoch for ``run.at``).
        Its table has each output's ``state``, its ``least`` and ``most`` before scaling back, and the share of
        rows ``at_limit``.
    """
    check, outputs = _first_in_trouble(snapshot)
    table = pd.DataFrame(outputs, pd.Index(check.names, name="output")).drop(columns="error")
    first = next((place for place, each in enumerate(outputs) if each.state != _HEALTHY), None)
    charts = history(snapshot).charts
    if first is None:
        least, most = min(each.least for each in outputs), max(each.most for each in outputs)
        subject = f'"{check.names[0]}" is' if len(outputs) == 1 else f"the {len(outputs)} outputs are"
        reading = sentences(
            f"No divergence: at epoch {check.member.epoch:,}, {subject} finite and not stuck, running from "
            f"{number(least)} to {number(most)} before scaling back.",
            f"That is the first of {len(snapshot.chosen)} networks, all healthy." * (len(snapshot.chosen) > 1),
            check.note,
        )
        return Result(table, {"diverged": False, "output": None, "last_healthy": snapshot.epoch}, reading, charts)
    healthy = check.last_healthy()
    reading = sentences(
        f"In one of the {len(snapshot.chosen)} networks," * (len(snapshot.chosen) > 1),
        f'"{check.names[first]}" {_trouble(check, outputs[first])}.',
        "No checkpoint is healthy." if healthy is None else f"The last healthy checkpoint is epoch {healthy:,}.",
        check.note,
    )
    values = {"diverged": True, "output": check.names[first], "last_healthy": healthy}
    return Result(table, values, reading, charts, actions=_remedies(check.member, healthy), show_table=True)


def _judged(values: Floats, aims: Floats, limits: tuple[float, float]) -> _Output:
    known = ~np.isnan(aims)
    at_limit = float(((values <= limits[0] + _AT_LIMIT) | (values >= limits[1] - _AT_LIMIT)).mean())
    error = float(np.square(values - aims)[known].mean()) if known.any() else 0.0
    stuck = at_limit >= _NEARLY_ALL and error > _AT_LIMIT**2 and error >= 0.99 * aims[known].var()
    state = "not finite" if not np.isfinite(values).all() else "stuck" if stuck else _HEALTHY
    return _Output(state, float(values.min()), float(values.max()), at_limit, error)


def _first_in_trouble(snapshot: Snapshot) -> tuple[_Check, list[_Output]]:
    """Return the first network with an unhealthy output, or else the first of all."""
    checked = []
    for member in snapshot.chosen:
        check = _Check(snapshot, member)
        outputs = check.outputs(member.latest.weights)
        if member.stop == "diverged":
            # The weights that blew up are not kept, so the last before them tell which output went first.
            outputs = check.outputs(member.restorable[max(member.restorable)].weights)
            worst = int(np.argmax([each.error for each in outputs]))
            if all(each.state == _HEALTHY for each in outputs):
                outputs[worst] = outputs[worst]._replace(state="blown up")
        if any(each.state != _HEALTHY for each in outputs):
            return check, outputs
        checked.append((check, outputs))
    return checked[0]


def _trouble(check: _Check, output: _Output) -> str:
    if output.state == "stuck":
        transfer = check.network.transfers[-1]
        ends = zip(TRANSFERS[transfer].limits, (output.least, output.most), strict=True)
        levels = " or ".join(f"{limit:g}" for limit, end in ends if abs(end - limit) <= _AT_LIMIT)
        return (
            f"is stuck at {levels}, where {transfer} has no slope, for {percent(output.at_limit)} of the training rows"
        )
    if output.state == "not finite":
        return "is not finite"
    losses = check.member.history.column("train_loss")
    grew = (
        f"grew to {number(losses[-1] / losses[0])} times its first value" if math.isfinite(losses[-1]) else "overflowed"
    )
    return f"blew up at epoch {check.member.epoch:,}, when the training loss {grew}"


def _remedies(member: Member, healthy: int | None) -> list[Action]:
    actions = [] if healthy is None else [Action(f"Go back to epoch {healthy:,}", "at", {"epoch": healthy})]
    trainer = member.recipe.algorithm
    if setting := settings_of(type(trainer)).get("learning_rate"):
        rate = max(getattr(trainer, setting.name) / 10, setting.option.low or 0)
        actions.append(Action(f"Retrain with a learning rate of {rate:g}", "retrain", {"learning_rate": rate}))
    return actions
