"""How the error grows with the number of steps ahead."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, analysis
from nbtrain.analyses.common.rivals import last_values
from nbtrain.analyses.common.selection import (
    NothingToShow,
    filled_parts,
    output_choice,
    output_number,
    remembered,
    rows_in,
)
from nbtrain.analyses.common.wording import rows_of, sentences
from nbtrain.analyses.result import Choice, Control, Result, Slider
from nbtrain.analyses.time_series.series import held_out_part, series_of
from nbtrain.charts import Axis, Chart, Line, Mark, Rule, number
from nbtrain.errors import counted
from nbtrain.options import Option
from nbtrain.predictor.simulation import look_ahead
from nbtrain.training.baseline import linear_model
from nbtrain.training.snapshot import Snapshot

_MOST_STEPS_IN_ALL = 40_000


@analysis("Error by horizon", "Fit", 5, "time")
def horizon(
    snapshot: Snapshot,
    *,
    steps: Annotated[int | None, Option("How far to look ahead.", 1, 10_000)] = None,
    split: Annotated[Literal["all", "train", "validation", "test"] | None, Option("The rows to use.")] = None,
    output: Output = None,
) -> Result:
    """Plot the RMS error of forecasts by how many steps ahead they look, beside that of two simple models.

    Forecasts start from many rows, are fed their own outputs, and know the measured inputs.

    Parameters
    ----------
    steps : int, optional
        The longest horizon. By default 50, or a third of the longest unbroken stretch if that is less.
    split : {"all", "train", "validation", "test"}, optional
        The rows to use. By default the test rows, or else the validation or the training rows.
    output : str, optional
        The target; the first by default.

    Returns
    -------
    Result
        Its table is indexed by steps, with ``rmse``, ``linear_rmse``, ``last_value_rmse`` and ``forecasts``. Its
        values are ``one_step_rmse``, ``last_step_rmse`` and ``useful_steps``, for which it beats guessing the mean.
    """
    problem, picked, part = series_of(snapshot), output_number(snapshot, output), split or held_out_part(snapshot)
    target = problem.described[picked]
    order = remembered(snapshot, f"stretches {part}", lambda: problem.stretches(rows_in(snapshot, part)))
    longest = int(order.ages.max()) + 1
    steps = min(steps, longest) if steps else max(min(longest // 3, 50), 1)
    origins = np.flatnonzero(order.ages >= steps - 1) - (steps - 1)  # so that every horizon has the same forecasts
    stride = -(-len(origins) * steps // _MOST_STEPS_IN_ALL)
    paths = order.paths(origins[::stride], steps)
    measured = problem.targets[paths, picked]
    forecasts = {
        "rmse": look_ahead(snapshot.predictor_for(order.rows), snapshot.data.values, paths)[:, :, picked],
        "linear_rmse": look_ahead(linear_model(snapshot).predictor, snapshot.data.values, paths)[:, :, picked],
        "last_value_rmse": last_values(problem)[paths[:, :1], picked],
    }
    known = ~np.isnan(measured) & ~np.isnan(forecasts["last_value_rmse"])
    if not known.any():
        raise NothingToShow(f'"{target.column.name}" was not measured in the {rows_of(part)}.')
    counts = known.sum(axis=0)
    errors = {
        name: np.sqrt(np.square(measured - each).sum(axis=0, where=known) / counts) for name, each in forecasts.items()
    }
    table = pd.DataFrame(errors | {"forecasts": counts}, pd.RangeIndex(1, steps + 1, name="steps"))
    guess = float(np.sqrt(np.square(measured - target.mean)[known].mean()))
    useful = int(np.append((errors["rmse"] < guess) | (counts == 0), False).argmin())

    marks: list[Mark] = [
        Line(table.index, errors["rmse"], "accent" if part == "all" else part, "network"),
        Line(table.index, errors["linear_rmse"], "ink", "linear", dashed=True),
        Line(table.index, errors["last_value_rmse"], "muted", "last value"),
        Rule(y=guess, label="the mean"),
    ]
    y = Axis(
        f"RMS error, {target.column.name}",
        limits=(0, 2.5 * guess if np.max(list(errors.values())) > 2.5 * guess > 0 else None),
    )
    chart = Chart("Error by horizon", marks, Axis("steps ahead", integers=True), y)
    own, linear, last = (number(each[-1]) for each in errors.values())
    far = f" and {own} at {steps:,} steps" * (steps > 1)
    reading = sentences(
        f"From {len(paths):,}{f' of {len(origins):,}' * (stride > 1)} starting points in the {rows_of(part)}, the RMS "
        f'error of "{target.column.name}" is {number(errors["rmse"][0])} one step ahead{far}, where a linear model '
        f"has {linear} and repeating the last value {last}.",
        f"At {counted(useful + 1, 'step')} it does no better than guessing the mean." * (useful < steps),
    )
    values = {
        "one_step_rmse": float(errors["rmse"][0]),
        "last_step_rmse": float(errors["rmse"][-1]),
        "useful_steps": useful,
    }
    controls: dict[str, Control | None] = {
        "steps": Slider(steps, 1, max(min(longest, 500), steps), whole=True),
        "split": Choice(part, ["all", *filled_parts(snapshot)]),
        "output": output_choice(snapshot, picked),
    }
    return Result(table, values, reading, [chart], controls)
