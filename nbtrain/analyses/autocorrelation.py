"""Whether one error foretells the next."""

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.selection import output_choice, output_number
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.result import Result
from nbtrain.analyses.time_series.correlogram import Errors, Lags
from nbtrain.analyses.time_series.delay_test import advice
from nbtrain.analyses.time_series.lagged import products
from nbtrain.charts import number
from nbtrain.training.snapshot import Snapshot


@analysis("Error autocorrelation", "Diagnosis", 20, "time")
def autocorrelation(snapshot: Snapshot, *, split: Split = "all", output: Output = None, lags: Lags = None) -> Result:
    """Correlate the one-step errors with their own past. A model that has learnt all it can leaves only lag 0.

    The band is for the eye: pure noise leaves it at some lag more often than not. The advice comes from one
    Ljung-Box test over all lags, targets and inputs, which never sees the test rows.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to draw.
    output : str, optional
        The target; the first by default.
    lags : int, optional
        The longest lag. By default 25 or twice the delays, and at most a quarter of the rows.

    Returns
    -------
    Result
        Its table has the ``correlation`` by lag. Its values are ``band`` (2/√N), and the test's ``ljung_box``,
        ``degrees_of_freedom``, ``p_value``, ``lengthen`` and ``suggested_delays``.
    """
    picked = output_number(snapshot, output)
    errors = Errors.of(snapshot, split, picked, lags)
    steps = np.arange(errors.lags + 1)
    correlations = products(errors.line, errors.line, steps)
    values, advised, actions = advice(snapshot)
    sizes = np.abs(correlations[1:])
    reading = sentences(
        f'The errors in "{errors.name}" leave the band at {(sizes > errors.band).sum():,} of {errors.lags:,} lags, and '
        f"correlate most at lag {sizes.argmax() + 1:,} ({number(correlations[sizes.argmax() + 1], 2)}).",
        advised,
        errors.note,
    )
    table = pd.DataFrame({"correlation": correlations}, pd.Index(steps, name="lag"))
    chart = errors.chart(f'Errors in "{errors.name}" with their own past', steps, correlations, "lag")
    controls = {"output": output_choice(snapshot, picked), "lags": errors.slider}
    return Result(table, values | {"band": errors.band}, reading, [chart], controls, actions)
