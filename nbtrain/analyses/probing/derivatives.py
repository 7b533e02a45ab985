"""Exact derivatives of a model's outputs by its scaled inputs."""

import numpy as np

from nbtrain.analyses.probing.probe import Probe
from nbtrain.arrays import Floats
from nbtrain.heartbeat import beat
from nbtrain.networks.transfers import TRANSFERS
from nbtrain.predictor.steps import Activation, Affine, Scale, Step, Transform


def derivatives(probe: Probe, values: Floats) -> tuple[Floats, Floats]:
    """Return the outputs, and their derivatives as outputs by rows by scaled columns.

    A vote has no slope, so a committee that votes is taken by its mean probability.
    """
    rows = probe.scaled(values)
    outputs, slopes = np.zeros((len(rows), probe.outputs)), np.zeros((probe.outputs, *rows.shape))
    for branch in probe.branches:
        steps = [branch.first, *(step for step in branch.rest if getattr(step, "name", "") != "vote")]
        signals = [rows]
        for step in steps:
            signals.append(step(signals[-1]))
        outputs[:, branch.outputs] += branch.share * signals[-1]
        for output, slope in enumerate(slopes[branch.outputs]):
            beat()
            delta = np.zeros_like(signals[-1])
            delta[:, output] = branch.share
            for step, before, after in reversed(list(zip(steps, signals, signals[1:], strict=False))):
                delta = _pulled_back(step, before, after, delta)
            slope += delta
    return outputs, slopes


def _pulled_back(step: Step, before: Floats, after: Floats, delta: Floats) -> Floats:
    """Turn a derivative by what a step puts out into one by what it takes in."""
    if isinstance(step, Affine):
        return (step.weights @ delta.T).T
    if isinstance(step, Activation):
        TRANSFERS[step.name].pull_back(before.T, after.T, delta.T, np.empty_like(delta.T))
        return delta
    if isinstance(step, Scale):
        return delta * step.spread if step.undo else delta / step.spread
    assert isinstance(step, Transform)
    slopes = {"same": np.ones_like(after), "log": 1 / before, "exp": after, "reciprocal": -(after**2)}
    return delta * np.column_stack([slopes[name][:, column] for column, name in enumerate(step.functions)])
