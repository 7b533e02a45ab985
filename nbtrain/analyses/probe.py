"""A model opened at its first layer, to be asked about many variations of the same rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nbtrain.analyses.scaled_inputs import ScaledInputs
from nbtrain.arrays import Floats, Mask
from nbtrain.heartbeat import beat
from nbtrain.predictor.steps import Affine, Steps, walk
from nbtrain.training.snapshot import Snapshot

_CHUNK = 2**16  # activations at a time, which stay in the processor's cache
_SINGLE_PRECISION_WEIGHT = 100  # larger weights cancel each other, which needs all the digits


class Branch(NamedTuple):
    """One network: its layers from the scaled inputs on, the outputs that it serves, and its share in them."""

    first: Affine
    rest: Steps
    outputs: slice
    share: float


@dataclass(frozen=True, eq=False)
class Probe:
    """The networks of a run. Moving an input only shifts the first layer's net input, so the rest is summed once.

    Attributes
    ----------
    cost : int
        The work of one row, in activations. Samples are sized by it.
    """

    scaled: ScaledInputs
    branches: tuple[Branch, ...]
    outputs: int
    cost: int

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """Open a run's networks."""
        scaled, branches, cost = ScaledInputs.of(snapshot.problem), [], 0
        for member in snapshot.chosen:
            first, *rest = snapshot.member_steps(member)
            assert isinstance(first, Affine)
            total = sum(other.share for other in snapshot.chosen if other.target == member.target)
            outputs = slice(None) if member.target is None else slice(member.target, member.target + 1)
            branches.append(Branch(scaled.absorbed(first), tuple(rest), outputs, member.share / total))
            later = [step.weights for step in rest if isinstance(step, Affine)]
            cost += len(first.bias) + sum(weights.size // 32 + 3 * weights.shape[1] for weights in later) + 3
        return cls(scaled, tuple(branches), len(snapshot.problem.decoding.names), cost)

    def about(self, values: Floats) -> "Variations":
        """Get ready to vary some rows."""
        return Variations(self, self.scaled(values))


class Variations:
    """Rows whose inputs can be set, some at a time, to one value after another."""

    def __init__(self, probe: Probe, rows: Floats) -> None:
        layers = [step for each in probe.branches for step in (each.first, *each.rest) if isinstance(step, Affine)]
        largest = max(np.abs(layer.weights).max() for layer in layers) * max(np.abs(rows).max() / 10, 1)
        self.probe = probe
        self.dtype = np.float32 if largest < _SINGLE_PRECISION_WEIGHT else np.float64
        self.rows = np.ascontiguousarray(rows.T, self.dtype)
        self.weights = [branch.first.weights.T.astype(self.dtype) for branch in probe.branches]
        self.nets = [branch.first(rows).T.astype(self.dtype) for branch in probe.branches]
        self.rests = [self._cast(branch.rest) for branch in probe.branches]

    def _cast(self, steps: Steps) -> Steps:
        return tuple(
            Affine(step.weights.astype(self.dtype), step.bias.astype(self.dtype)) if isinstance(step, Affine) else step
            for step in steps
        )

    def outputs(self, moved: Mask, settings: Floats) -> Iterator[Floats]:
        """Yield outputs by settings by rows, a few settings at a time.

        `settings` are scaled rows, whose `moved` columns replace those of every row.
        """
        others = [net - np.dot(w[:, moved], self.rows[moved]) for net, w in zip(self.nets, self.weights, strict=True)]
        shifts = [(weights[:, moved] @ settings[:, moved].T).astype(self.dtype) for weights in self.weights]
        step = max(_CHUNK // max(net.size for net in self.nets), 1)
        for start in range(0, len(settings), step):
            beat()
            joint = np.zeros((self.probe.outputs, min(step, len(settings) - start), self.rows.shape[1]))
            for branch, rest, other, shift in zip(self.probe.branches, self.rests, others, shifts, strict=True):
                net = other[:, None] + shift[:, start : start + step, None]
                outputs = walk(rest, net.reshape(len(net), -1).T).T
                joint[branch.outputs] += branch.share * outputs.reshape(-1, *joint.shape[1:])
            yield joint
