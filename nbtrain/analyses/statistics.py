"""The errors of each target in each part, in a few numbers."""

import math

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.rivals import rival_outputs
from nbtrain.analyses.common.selection import NothingToShow, choice, position_of, rows_in
from nbtrain.analyses.common.wording import ALL_TARGETS, joined, rows_of, score_text, sentences
from nbtrain.analyses.result import Result
from nbtrain.analyses.scoring.agreement import Pairs, agreement, paired, parted, rms
from nbtrain.charts import number
from nbtrain.training.snapshot import Snapshot

_CLEAR_BIAS = 3  # standard errors
_TELLING_BIAS = 0.1  # of the RMS error


@analysis("Statistics", "Fit", 40, "numbers")
def statistics(snapshot: Snapshot, *, split: Split = "all", output: Output = None) -> Result:
    """Tabulate the errors of each target in each part, in the target's own units.

    Bias is positive when outputs run high. With no bias, the standard deviation is about the RMS error.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        One part, or each of them and all together.
    output : str, optional
        One target; all by default.

    Returns
    -------
    Result
        Its table is indexed by output and split, with ``rmse``, ``std``, ``bias``, ``max_error``, ``r``, ``r2``,
        ``mae`` and ``rows``. Its values are those of `split`, for the first target shown.
    """
    names = snapshot.problem.decoding.names
    offered = (*names, ALL_TARGETS) if len(names) > 1 else names
    picked = position_of("target", output, offered, len(offered) - 1)
    rows = rows_in(snapshot, split)
    lines: dict[tuple[str, str], dict[str, float]] = {}
    for target in range(len(names)) if picked == len(names) else [picked]:
        pairs = paired(snapshot, rows, target)
        parts = parted(snapshot, pairs) | ({split: pairs} if len(pairs.rows) else {})
        lines |= {(names[target], part): _measures(each) for part, each in parts.items()}
    if not lines:
        raise NothingToShow(f"None of the {rows_of(split)} has both a target and a finite output.")
    table = pd.DataFrame(list(lines.values()), pd.MultiIndex.from_tuples(lines, names=["output", "split"]))
    values = next(line for (_, part), line in lines.items() if part == split)
    return Result(
        table, values, _reading(snapshot, lines), controls={"output": choice(offered, picked)}, show_table=True
    )


def _measures(pairs: Pairs) -> dict[str, float]:
    errors, fit = pairs.errors, agreement(pairs)
    return {
        "rmse": fit.rmse,
        "std": float(errors.std(ddof=1)) if len(errors) > 1 else math.nan,
        "bias": -float(errors.mean()),
        "max_error": float(np.abs(errors).max()),
        "r": fit.r,
        "r2": fit.r2,
        "mae": float(np.abs(errors).mean()),
        "rows": len(errors),
    }


def _reading(snapshot: Snapshot, lines: dict[tuple[str, str], dict[str, float]]) -> str:
    part = [part for _, part in lines if part != "all"][-1]
    judged = {name: line for (name, each), line in lines.items() if each == part}
    name = min(judged, key=lambda name: np.nan_to_num(judged[name]["r2"], nan=2))
    line, output = judged[name], snapshot.problem.decoding.names.index(name)
    pairs = paired(snapshot, snapshot.rows(part), output)
    misses = {rival: pairs.targets - each[:, output] for rival, each in rival_outputs(snapshot, pairs.rows).items()}
    rivals = joined(f"{number(rms(errors[~np.isnan(errors)]))} for {rival}" for rival, errors in misses.items())
    biased = abs(line["bias"]) > max(_CLEAR_BIAS * line["std"] / math.sqrt(line["rows"]), _TELLING_BIAS * line["rmse"])
    return sentences(
        f'"{name}" is the worst fitted of {len(judged)} targets, with an R² of {score_text(line["r2"])}.'
        * (len(judged) > 1 and not math.isnan(line["r2"])),
        f'On the {rows_of(part)}, the RMS error of "{name}" is {number(line["rmse"])}, against {rivals}.',
        f"The largest error there is {number(line['max_error'])}"
        + f", and outputs run {'high' if line['bias'] > 0 else 'low'} by {number(abs(line['bias']))}" * biased
        + ".",
        "Its target or its output is constant there, so it has no correlation." * math.isnan(line["r"]),
    )
