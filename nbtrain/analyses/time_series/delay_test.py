"""One Ljung-Box test of whether a series needs longer delays."""

import math
from typing import Any, NamedTuple

import numpy as np

from nbtrain.analyses.common.measured import measured_inputs
from nbtrain.analyses.common.selection import remembered
from nbtrain.analyses.common.wording import chance_text
from nbtrain.analyses.result import Action
from nbtrain.analyses.time_series.lagged import normalised, products, spaced, whitened
from nbtrain.analyses.time_series.series import leading, one_step_model, series_of
from nbtrain.arrays import Floats, Integers
from nbtrain.data.splitting import TEST
from nbtrain.training.snapshot import Snapshot

MOST_ROWS = 50_000
_LEAST_ROWS = 20
_ROUNDING = 1e-6
_LEVEL = 0.01
_TELLING = 0.05  # with many rows, a weaker correlation is real and still not worth a longer delay line


class DelayTest(NamedTuple):
    """The test, and the strongest correlation in it: of the errors with `source`, or with themselves if None."""

    statistic: float = math.nan
    freedom: int = 0
    p_value: float = math.nan
    correlation: float = 0.0
    lag: int = 0
    source: str | None = None

    @property
    def lengthen(self) -> bool:
        """Whether the errors hold something that longer delays could explain."""
        return self.p_value < _LEVEL and abs(self.correlation) >= _TELLING


def usual_lags(snapshot: Snapshot, rows: int) -> int:
    """Return how many lags to look at: well past the delay line, as far as the rows allow."""
    return max(min(max(25, 2 * series_of(snapshot).timeline.depth), rows // 4), 1)


def driving_inputs(snapshot: Snapshot) -> dict[str, Floats]:
    """Return the inputs that are not targets. A category stands as 1 in the rows of its commonest value."""
    inputs = {}
    for column, values in list(measured_inputs(snapshot).items())[series_of(snapshot).timeline.targets :]:
        if column.categories:
            learnt = values[(snapshot.data.parts < TEST) & ~np.isnan(values)]
            values = np.where(np.isnan(values), np.nan, values == np.bincount(learnt.astype(int), minlength=1).argmax())
        inputs[column.name] = values
    return inputs


def advice(snapshot: Snapshot) -> tuple[dict[str, Any], str, list[Action]]:
    """Return the values, the sentence and the button that follow from the test."""
    test = remembered(snapshot, "delay test", lambda: _tested(snapshot))
    values: dict[str, Any] = {"ljung_box": test.statistic, "degrees_of_freedom": test.freedom, "p_value": test.p_value}
    values |= {"lengthen": test.lengthen, "suggested_delays": None}
    if math.isnan(test.p_value):
        return values, "There are too few rows, or too little error, to test the delays.", []
    chance, opening = chance_text(test.p_value), "Without the test rows, a Ljung-Box test"
    if any(member.stage for member in snapshot.chosen):
        opening = "Closed-loop training gives up patternless one-step errors. A Ljung-Box test of the model before it"
    if not test.lengthen:
        found = "only correlations too weak to matter" if test.p_value < _LEVEL else "no clear pattern"
        return values, f"{opening} finds {found} ({chance}), so the delays look long enough.", []
    source = "their own past" if test.source is None else f'"{test.source}"'
    found = f"{opening} finds a pattern ({chance}), strongest with {source} at lag {test.lag:,}"
    timeline = series_of(snapshot).timeline
    room = min(len(snapshot.rows("train")) // (4 * len(timeline.sources)), 1000)
    delays = min(max(2 * timeline.depth, timeline.depth + 2, test.lag), room)
    if delays <= timeline.depth:
        return values, f"{found}, but the series is too short for longer delays.", []
    help = "Retrain with a longer memory of every target and input."
    action = Action(f"Lengthen the delays to {delays} and retrain", "retrain", _lengthened(snapshot, delays), help)
    return (
        values | {"suggested_delays": delays},
        f"{found}: try {delays} delays in place of {timeline.depth}.",
        [action],
    )


def _lengthened(snapshot: Snapshot, delays: int) -> dict[str, Any]:
    """Return the keywords for longer delays, keeping a line that is off, and an input delay of 0."""
    timeline = series_of(snapshot).timeline
    inputs = {tap.delay for tap in timeline.taps if tap.source >= timeline.targets}
    input_delays = tuple(range(delays + 1)) if 0 in inputs else () if snapshot.recipe.input_delays == () else None
    return {"delays": delays, "input_delays": input_delays, "feedback_delays": None if timeline.feedback else ()}


def _tested(snapshot: Snapshot) -> DelayTest:
    """Sum the squared correlations of the errors with their own past and with each input's news."""
    from scipy.special import chdtrc

    problem = series_of(snapshot)
    rows = np.flatnonzero(problem.usable & (snapshot.data.parts < TEST))
    if len(rows) < _LEAST_ROWS:
        return DelayTest()
    order = leading(snapshot, rows, MOST_ROWS)
    most = usual_lags(snapshot, len(order.rows))
    lags, misses = np.arange(1, most + 1), np.full(problem.targets.shape, np.nan)
    misses[order.rows] = _unexplained(one_step_model(snapshot), order.rows)
    lines = [spaced(each, order, most) for each in misses.T]
    inputs = {name: whitened(spaced(values, order, most)) for name, values in driving_inputs(snapshot).items()}
    errors = np.column_stack([normalised(line) for line in lines])
    sources = np.column_stack([errors, *map(normalised, inputs.values())])
    present = (~np.isnan(lines).all(axis=0)).astype(float)
    count, pairs = present.sum(), products(present, present, lags)
    lags, pairs = lags[pairs > 0], pairs[pairs > 0]
    if not (errors.any() and len(lags)):
        return DelayTest()
    # Lines that move together would be counted twice, so the sum runs over uncorrelated mixtures of them.
    squares = np.square(products(_uncorrelated(errors), _uncorrelated(sources), lags))
    statistic = float(count * (count + 2) * (squares.sum(axis=(1, 2)) / pairs).sum())
    fitted = sum(0 < tap.delay <= most for tap in problem.timeline.taps) * squares.shape[1]
    freedom = max(squares.size - fitted, squares.size // 2, 1)
    correlations = products(errors, sources, lags)
    lag, target, source = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    name = [*[None] * len(lines), *inputs][source]
    strongest = float(correlations[lag, target, source])
    return DelayTest(statistic, freedom, float(chdtrc(freedom, statistic)), strongest, int(lags[lag]), name)


def _unexplained(snapshot: Snapshot, rows: Integers) -> Floats:
    """Return the errors, less what is linear in the present delay line: that asks for more training, not delays."""
    problem = series_of(snapshot)
    errors, inputs = problem.targets[rows] - snapshot.outputs_at(rows), problem.rows(rows, "float64").inputs
    for column in errors.T:
        known = np.isfinite(column)
        if known.sum() > 2 * inputs.shape[1]:
            taps, size = inputs[known], np.linalg.norm(column[known])
            column[known] -= taps @ np.linalg.lstsq(taps.T @ taps, taps.T @ column[known], rcond=None)[0]
            column[known] *= np.linalg.norm(column[known]) > _ROUNDING * size
    return errors


def _uncorrelated(lines: Floats) -> Floats:
    variances, axes = np.linalg.eigh(lines.T @ lines)
    mixed: Floats = lines @ (axes[:, variances > 1e-9] / np.sqrt(variances[variances > 1e-9]))
    return mixed
