"""Whether an input foretells the errors."""

from typing import Annotated

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.selection import NothingToShow, choice, output_choice, output_number, position_of
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.result import Result
from nbtrain.analyses.time_series.correlogram import Errors, Lags
from nbtrain.analyses.time_series.delay_test import advice, driving_inputs
from nbtrain.analyses.time_series.lagged import normalised, products, spaced, whitened
from nbtrain.analyses.time_series.series import series_of
from nbtrain.charts import number
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot


@analysis("Input-error correlation", "Diagnosis", 21, "time")
def cross_correlation(
    snapshot: Snapshot,
    *,
    input: Annotated[str | None, Option("The input to draw.", columns=True)] = None,
    split: Split = "all",
    output: Output = None,
    lags: Lags = None,
    prewhiten: Annotated[bool, Option("Keep only what the input's own past does not predict.")] = False,
) -> Result:
    """Correlate the one-step errors with each input. A bar at a positive lag is an effect that the model missed.

    The band is for the eye. The advice comes from one Ljung-Box test over all lags, targets and prewhitened
    inputs, which never sees the test rows.

    Parameters
    ----------
    input : str, optional
        The input to draw. By default, the one that correlates most.
    split : {"all", "train", "validation", "test"}
        The rows to draw.
    output : str, optional
        The target; the first by default.
    lags : int, optional
        The longest lag. By default 25 or twice the delays, and at most a quarter of the rows.
    prewhiten : bool
        Whether to keep only what each input's own past does not predict, which sharpens a slow input's peaks.

    Returns
    -------
    Result
        Its table has a column for each input, by lag: the error at t with the input at t - lag. Its values are
        those of `autocorrelation`.
    """
    inputs, picked = driving_inputs(snapshot), output_number(snapshot, output)
    if not inputs:
        raise NothingToShow("This model has no input but the target's own past. Look at autocorrelation instead.")
    errors, names = Errors.of(snapshot, split, picked, lags), list(inputs)
    steps, lines = np.arange(-errors.lags, errors.lags + 1), []
    for values in inputs.values():
        line = spaced(values, errors.order, errors.lags)
        lines.append(normalised(whitened(line) if prewhiten else line))
    correlations = products(errors.line, np.column_stack(lines), steps)
    past = np.abs(correlations[errors.lags :])
    shown = position_of("input", input, names, int(past.max(axis=0).argmax()))
    lag, name = int(past[:, shown].argmax()), names[shown]
    found = (
        f'The errors in "{errors.name}" correlate most with "{name}" at lag {lag:,} '
        f"({number(correlations[errors.lags + lag, shown], 2)}, where the band is ±{number(errors.band, 2)})."
    )
    unused = all(tap.delay for tap in series_of(snapshot).timeline.taps)
    at_once = unused and lag == 0 and past[0, shown] > 2 * errors.band
    tested, advised, actions = advice(snapshot)
    reading = sentences(
        found if lines[shown].any() else f'"{name}" has nothing that varies, so nothing correlates with it.',
        "If it is known by the time of the prediction, add 0 to input_delays." * int(at_once),
        advised,
        errors.note,
    )
    table = pd.DataFrame(correlations, pd.Index(steps, name="lag"), names)
    chart = errors.chart(f'Errors with "{name}"', steps, correlations[:, shown], "lag (positive: the input came first)")
    controls = {"input": choice(names, shown), "output": output_choice(snapshot, picked), "lags": errors.slider}
    return Result(table, tested | {"band": errors.band}, reading, [chart], controls, actions)
