"""The outputs that a study of the inputs is about, and how to speak of them."""

from typing import Any

import numpy as np

from nbtrain.analyses.common.selection import output_choice, output_number
from nbtrain.analyses.probing.region import region_of
from nbtrain.analyses.result import Choice
from nbtrain.errors import listing
from nbtrain.problems.fitting import Fitting
from nbtrain.training.snapshot import Snapshot

_STILL = 1e-7  # of the target's standard deviation


def output_shown(snapshot: Snapshot, output: Any) -> tuple[int, dict[str, Any]]:
    """Return the output that was asked for, or the default one, and the option's control."""
    number = output_number(snapshot, output)
    return number, {"output": output_choice(snapshot, number)}


def outputs_shown(snapshot: Snapshot, output: Any) -> tuple[list[int], dict[str, Any]]:
    """Return the output that was asked for or else all, and the option's control. One of two classes says it all."""
    names, number = snapshot.problem.decoding.names, output_number(snapshot, output)
    if len(names) <= (2 if "classes" in snapshot.capabilities else 1):
        return [number], {"output": None}
    control = Choice(None if output is None else names[number], [None, *names])
    return list(range(len(names))) if output is None else [number], {"output": control}


def output_label(snapshot: Snapshot, output: int) -> str:
    """Name an output for an axis."""
    name = snapshot.problem.decoding.names[output]
    return f"probability of {name}" if "classes" in snapshot.capabilities else name


def subject(snapshot: Snapshot, outputs: list[int]) -> str:
    """Name some outputs for a sentence."""
    names = [snapshot.problem.decoding.names[output] for output in outputs]
    if "classes" in snapshot.capabilities:
        return f"the probability of {listing(names)}" if len(names) == 1 else "the class probabilities"
    return listing(names) if len(names) <= 2 else f"the {len(names)} targets"


def unmoved(snapshot: Snapshot, output: int, swing: float, where: str = "") -> str:
    """Say so if an output's target is constant, or if its `swing` is none. Otherwise return nothing."""
    problem, name, scale = snapshot.problem, subject(snapshot, [output]), 1.0
    if isinstance(problem, Fitting):
        scale, rows = problem.described[output].deviation, region_of(snapshot).rows
        if scale == 1 and np.nanmin(targets := problem.targets[rows, output]) == np.nanmax(targets):
            return f"{name} is the same in every training row, so there is nothing for the inputs to explain."
    if not np.isfinite(swing):
        return f"The model's output for {name} is not finite{where}."
    return f"The model's output for {name} does not change with the inputs{where}." if swing <= _STILL * scale else ""
