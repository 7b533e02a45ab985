"""Choosing the delays of a time series."""

import numpy as np

from nbtrain.arrays import Floats
from nbtrain.data.columns import Column
from nbtrain.data.splitting import TRAIN
from nbtrain.data.timeline import Clock, Tap, Timeline
from nbtrain.errors import NbtrainError
from nbtrain.problems.dataset import Dataset
from nbtrain.recipe import Recipe

_SHORTEST = 2
_LONGEST_WITH_INPUTS, _LONGEST_ALONE = 16, 30  # a series on its own may need to reach back a season
_ENOUGH_FOR_SIMULATION = 10
_MOST_ROWS = 20_000


def timeline_for(data: Dataset, clock: Clock, targets: list[Column], recipe: Recipe) -> tuple[Timeline, str]:
    """Return the delay lines that a recipe asks for, choosing what it leaves open, and a sentence on them."""
    sources = (*targets, *data.inputs)

    def build(delays: int) -> Timeline:
        usual = tuple(range(1, delays + 1))
        feedback = usual if recipe.feedback_delays is None else recipe.feedback_delays
        inputs = usual if recipe.input_delays is None else recipe.input_delays
        lines = [feedback] * len(targets) + [inputs] * len(data.inputs)
        taps = tuple(Tap(source, delay) for source, line in enumerate(lines) for delay in sorted(set(line)))
        if not taps:
            raise NbtrainError("The network has nothing to go on. Give it feedback_delays, or inputs and input_delays.")
        return Timeline(clock, sources[: max(taps[-1].source + 1, len(targets))], len(targets), taps)

    if recipe.delays or (recipe.feedback_delays is not None and (recipe.input_delays is not None or not data.inputs)):
        return build(recipe.delays or 1), ""
    training = data.table[data.parts == TRAIN]
    run = int(clock.order(training).ages.max()) + 1
    longest = min(
        _LONGEST_WITH_INPUTS if data.inputs else _LONGEST_ALONE, run // 4, len(training) // (8 * len(sources))
    )
    delays = min(_SHORTEST, max(run - 2, 1))
    if longest > _SHORTEST and build(longest).depth < run:
        timeline = build(longest)
        values = timeline.delayed(training)
        measured = np.column_stack([column.read(training[column.name]) for column in targets])
        rows = np.flatnonzero(~np.isnan(values).any(axis=1) & ~np.isnan(measured).any(axis=1))[:_MOST_ROWS]
        numeric = [tap for tap in timeline.taps if not sources[tap.source].categories]
        criteria = {
            count: _criterion(
                values[rows][:, [timeline.taps.index(t) for t in build(count).taps if t in numeric]], measured[rows]
            )
            for count in range(_SHORTEST, longest + 1)
            if len(rows) > len(timeline.taps)
        }
        delays = min(criteria, key=criteria.__getitem__, default=delays)
    why = "by the BIC of a linear model of the training rows" if longest > _SHORTEST else "for so short a series"
    # Noise in the fed-back values averages out over a longer line, which a one-step criterion does not reward.
    longer = min(
        2 * delays + 2, _ENOUGH_FOR_SIMULATION, longest, 2 * _ENOUGH_FOR_SIMULATION * len(targets) // len(sources)
    )
    if data.inputs and longer > delays:
        delays, why = longer, f"{why}, which asks for {delays}, and with more for a steadier simulation"
    return build(delays), f"Chose {delays} delays, {why}."


def _criterion(inputs: Floats, targets: Floats) -> float:
    """Return the Bayesian information criterion of least squares."""
    inputs, targets = ((each - each.mean(axis=0)) / (each.std(axis=0) + 1e-300) for each in (inputs, targets))
    errors = targets - inputs @ np.linalg.lstsq(inputs, targets, rcond=None)[0]
    variances = np.square(errors).mean(axis=0) + 1e-12
    return float((len(targets) * np.log(variances) + inputs.shape[1] * np.log(len(targets))).sum())
