"""A series beside its one-step and its closed-loop outputs."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import round_up, row_axis, widened
from nbtrain.analyses.common.rivals import last_values
from nbtrain.analyses.common.selection import NothingToShow, filled_parts, output_choice, output_number
from nbtrain.analyses.common.wording import rows_of, sentences
from nbtrain.analyses.result import Result
from nbtrain.analyses.scoring.agreement import rms
from nbtrain.analyses.time_series.series import leading_part, series_of
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Chart, Line, Mark, Rule, number
from nbtrain.data.timeline import Order
from nbtrain.predictor.simulation import closed_loop
from nbtrain.problems.problem import Problem
from nbtrain.training.baseline import linear_model
from nbtrain.training.snapshot import Snapshot

_MOST_ROWS = 20_000  # of each part
_BLOWN_UP = 100  # times the target's deviation
_rivals: WeakKeyDictionary[Problem, dict[tuple[str, int], dict[str, float]]] = WeakKeyDictionary()


@analysis("Simulation", "Fit", -10, "time")
def simulation(snapshot: Snapshot, *, split: Split = "all", output: Output = None) -> Result:
    """Plot the measured series with the model's one-step outputs and its closed-loop simulation.

    One step ahead, the model sees the measured past, which is easy. In the simulation it starts each part from
    measured values and is then fed its own outputs, so that errors can build up.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.
    output : str, optional
        The target; the first by default.

    Returns
    -------
    Result
        Its table has each part's ``one_step_rmse`` and ``simulation_rmse``, beside ``last_value_rmse``,
        ``linear_one_step_rmse`` and ``linear_simulation_rmse``. Its values are those of the last part shown.
    """
    problem, picked = series_of(snapshot), output_number(snapshot, output)
    target, (places, x) = problem.described[picked], row_axis(snapshot)
    parts = {
        part: leading_part(snapshot, part, _MOST_ROWS)
        for part in (filled_parts(snapshot) if split == "all" else [split])
    }
    simulations: list[Mark] = []
    misses: list[Mark] = [Rule(y=0, color="ink")]
    scores, drawn = {}, []
    for part, (order, _) in parts.items():
        measured, (one_step, simulated) = problem.targets[order.rows, picked], _outputs(snapshot, order, picked)
        scores[part] = {"one_step_rmse": _error(measured, one_step), "simulation_rmse": _error(measured, simulated)}
        scores[part] |= _rival_errors(snapshot, part, order, picked)
        times = _broken(places[order.rows], order, None)
        drawn.append((times, _broken(measured, order), _broken(one_step, order)))
        simulations.append(Line(times, _broken(simulated, order), part, f"simulated, {part}"))
        misses.append(Line(times, _broken(measured - simulated, order), part))
    times, measured, one_step = map(np.concatenate, zip(*drawn, strict=True))
    if np.isnan(measured).all():
        raise NothingToShow(f'"{target.column.name}" was not measured in the {rows_of(split)}.')
    marks: list[Mark] = [Line(times, measured, "ink", "measured")]
    if problem.timeline.feedback:
        marks.append(Line(times, one_step, "accent", "one step ahead", faint=True))
    low, high = float(np.fmin.reduce(measured)), float(np.fmax.reduce(measured))
    y = Axis(target.column.name, limits=widened(low, high, low - (high - low) / 12, high + (high - low) / 12))
    reach = round_up(np.nanmin([4 * np.nanmax([each["simulation_rmse"] for each in scores.values()]), high - low]) or 1)
    charts = [
        Chart("Measured and simulated", marks + simulations, x, y, width=2),
        Chart("Error of the simulation", misses, x, Axis("error", limits=(-reach, reach)), width=2, height=0.5),
    ]
    cut = f"Each part is cut to its first {_MOST_ROWS:,} rows." * any(note for _, note in parts.values())
    reading = sentences(_reading(snapshot, picked, part, scores[part]), cut)
    table = pd.DataFrame(list(scores.values()), pd.Index(scores, name="split"))
    return Result(table, scores[part], reading, charts, {"output": output_choice(snapshot, picked)})


def _outputs(snapshot: Snapshot, order: Order, output: int) -> tuple[Floats, Floats]:
    """Return the one-step and the closed-loop outputs along some rows."""
    simulated = closed_loop(snapshot.predictor_for(order.rows), snapshot.data.values, order)[order.rows, output]
    return snapshot.outputs_at(order.rows)[:, output], simulated


def _error(measured: Floats, outputs: Floats) -> float:
    errors = (measured - outputs)[~np.isnan(measured)]
    return rms(errors) if np.isfinite(errors).all() else math.inf


def _rival_errors(snapshot: Snapshot, part: str, order: Order, output: int) -> dict[str, float]:
    """Score the simple models, which stay the same from frame to frame."""
    problem = series_of(snapshot)
    known = _rivals.setdefault(problem, {})
    if (part, output) not in known:
        measured = problem.targets[order.rows, output]
        one_step, simulated = _outputs(linear_model(snapshot), order, output)
        repeated = measured - last_values(problem)[order.rows, output]
        known[part, output] = {
            "last_value_rmse": rms(repeated[~np.isnan(repeated)]),
            "linear_one_step_rmse": _error(measured, one_step),
            "linear_simulation_rmse": _error(measured, simulated),
        }
    return known[part, output]


def _broken(values: NDArray[Any], order: Order, gap: float | None = np.nan) -> NDArray[Any]:
    """Put a `gap`, or else the next value again, before each new stretch, so that no line joins two of them."""
    starts = np.flatnonzero(order.ages == 0)
    return np.insert(values, starts, values[starts] if gap is None else gap)


def _reading(snapshot: Snapshot, output: int, part: str, errors: dict[str, float]) -> str:
    problem = series_of(snapshot)
    target = problem.described[output]
    if math.isnan(errors["one_step_rmse"]):
        return f'"{target.column.name}" was not measured in the {rows_of(part)}.'
    one_step = (
        f'One step ahead, the RMS error of "{target.column.name}" on the {rows_of(part)} is '
        f"{number(errors['one_step_rmse'])}, against {number(errors['linear_one_step_rmse'])} for a linear model and "
        f"{number(errors['last_value_rmse'])} for repeating the last value."
    )
    own, linear = errors["simulation_rmse"], errors["linear_simulation_rmse"]
    if not problem.timeline.feedback:
        return f"{one_step} No output is fed back, so the simulation is the same."
    if own > _BLOWN_UP * target.deviation:
        return f"{one_step} Fed its own outputs, the model is unstable and blows up. Retrain with closed_loop=True."
    rival = (
        "a linear model blows up" if linear > _BLOWN_UP * target.deviation else f"a linear model's is {number(linear)}"
    )
    return f"{one_step} Fed its own outputs it is {number(own)}, where {rival}."
