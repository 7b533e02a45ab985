"""Running steps with their own outputs fed back, along many paths at once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from nbtrain.arrays import Floats, Integers
from nbtrain.heartbeat import beat
from nbtrain.networks.transfers import TRANSFERS
from nbtrain.predictor.steps import FUNCTIONS, Activation, Affine, Average, Scale, Stack, Steps, Transform

_BLOCK_CELLS = 2**18  # of first-layer net inputs that are worked out ahead


class Feedback(NamedTuple):
    """For each of the first inputs: it is `gain` times an output of `delay` steps ago, plus `offset`."""

    outputs: Integers
    delays: Integers
    gains: Floats
    offsets: Floats


class _Stage(NamedTuple):
    """An affine map, with the bias as its last column, and then functions that work in place on runs of units."""

    matrix: Floats
    functions: tuple[tuple[slice, Callable[[Floats, Floats], object]], ...] = ()


def _identity(size: int) -> _Stage:
    return _Stage(np.eye(size, size + 1))


def _then(stages: list[_Stage], more: list[_Stage]) -> list[_Stage]:
    """Chain stages, folding two affine maps into one where nothing comes between them."""
    if stages[-1].functions:
        return stages + more
    (first, functions), before = more[0], stages[-1].matrix
    matrix = first[:, :-1] @ before
    matrix[:, -1] += first[:, -1]
    return [*stages[:-1], _Stage(matrix, functions), *more[1:]]


def _side_by_side(stages: list[_Stage], same_input: bool) -> _Stage:
    height = sum(len(stage.matrix) for stage in stages)
    width = stages[0].matrix.shape[1] if same_input else sum(stage.matrix.shape[1] - 1 for stage in stages) + 1
    matrix, top, left = np.zeros((height, width)), 0, 0
    functions: list[tuple[slice, Callable[[Floats, Floats], object]]] = []
    for block, own in stages:
        matrix[top : top + len(block), left : left + block.shape[1] - 1] = block[:, :-1]
        matrix[top : top + len(block), -1] = block[:, -1]
        for units, function in own:
            start = top + units.start
            if functions and functions[-1][1] is function and functions[-1][0].stop == start:
                start = functions.pop()[0].start
            functions.append((slice(start, top + units.stop), function))
        top, left = top + len(block), left + (0 if same_input else block.shape[1] - 1)
    return _Stage(matrix, tuple(functions))


def _fused(steps: Steps, width: int) -> list[_Stage]:
    """Fuse steps into as few stages as can be, since a simulation's time goes on the number of calls."""
    stages = [_identity(width)]
    for step in steps:
        size = len(stages[-1].matrix)
        match step:
            case Affine(weights, bias):
                more = [_Stage(np.column_stack([weights.T, bias]))]
            case Scale(centre, spread, undo):
                gain, offset = (spread, centre) if undo else (1 / spread, -centre / spread)
                more = [_Stage(np.column_stack([np.diag(gain), offset]))]
            case Activation(name):
                more = [_identity(size)._replace(functions=((slice(0, size), TRANSFERS[name].apply),))]
            case Transform(names):
                functions = [(slice(at, at + 1), FUNCTIONS[name]) for at, name in enumerate(names) if name != "same"]
                more = [_identity(size)._replace(functions=tuple(functions))]
            case Average() | Stack():
                branches = [_fused(branch, size) for branch in step.branches]
                depth = max(map(len, branches))
                padded = [each + [_identity(len(each[-1].matrix))] * (depth - len(each)) for each in branches]
                more = [_side_by_side([each[level] for each in padded], not level) for level in range(depth)]
                if isinstance(step, Average):
                    mean = np.kron([step.shares], np.eye(len(branches[0][-1].matrix)))
                    more = _then(more, [_Stage(np.column_stack([mean, np.zeros(len(mean))]))])
            case _:
                raise TypeError(f"{type(step).__name__} cannot follow fed-back values.")
        stages = _then(stages, more)
    return stages


def recur(steps: Steps, feedback: Feedback, inputs: Floats, paths: Integers) -> Floats:
    """Run steps along paths of rows, and return the outputs as paths by places by outputs.

    A fed-back input keeps its measured value only while its delay reaches back before the path's first row.
    `paths` is padded with -1, where the outputs are NaN.
    """
    stages = _fused(steps, inputs.shape[1])
    first = stages[0]
    (count, length), outputs = paths.shape, len(stages[-1].matrix)
    taps, depth = len(feedback.delays), int(feedback.delays.max(initial=0))
    loop = np.zeros((len(first.matrix), depth * outputs))  # from the line of past outputs to the first net input
    loop[:, (depth - feedback.delays) * outputs + feedback.outputs] = first.matrix[:, :taps] * feedback.gains
    line = np.zeros(((depth + length) * outputs, count))
    signals = [np.ones((len(stage.matrix) + 1, count)) for stage in stages]
    nets = [signal[:-1] for signal in signals]
    calls: list[tuple[Callable[[Floats, Floats], object], Floats, Floats]] = []
    for stage, received, net in zip(stages, [line, *signals], nets, strict=False):
        calls += [(stage.matrix.dot, received, net)] * (stage is not first)
        calls += [(function, net[units], net[units]) for units, function in stage.functions]
    net, last, start = nets[0], nets[-1], 0
    with np.errstate(all="ignore"):
        for known in _known_nets(first.matrix, feedback, inputs, paths):
            for offered in known:
                end = start + depth * outputs
                loop.dot(line[start:end], net)
                net += offered
                for call, source, into in calls:
                    call(source, into)
                line[end : end + outputs] = last
                start += outputs
    result = line[depth * outputs :].reshape(length, outputs, count).transpose(2, 0, 1)
    return np.where(paths[:, :, None] < 0, np.nan, result)


def _known_nets(matrix: Floats, feedback: Feedback, inputs: Floats, paths: Integers) -> Iterator[Floats]:
    """Yield, for blocks of places, the part of the first net input that does not wait for an output."""
    step, taps = max(_BLOCK_CELLS // (len(matrix) * len(paths)), 1), len(feedback.delays)
    for start in range(0, paths.shape[1], step):
        beat()
        rows = inputs[paths[:, start : start + step].T].astype(float, copy=False)
        fed = np.arange(start, start + len(rows))[:, None, None] >= feedback.delays
        rows[:, :, :taps] = np.where(fed, feedback.offsets, rows[:, :, :taps])
        nets = rows.reshape(-1, rows.shape[2]) @ matrix[:, :-1].T + matrix[:, -1]
        yield np.ascontiguousarray(nets.reshape(len(rows), len(paths), -1).transpose(0, 2, 1))


def recur_stretches(steps: Steps, feedback: Feedback, inputs: Floats, ages: Integers) -> Floats:
    """Run steps along consecutive rows, starting afresh wherever the age is 0, and return rows by outputs."""
    starts = np.flatnonzero(ages == 0)
    lengths = np.diff(starts, append=len(ages))
    # Stretches of like length run together, so that one long one does not pad many short ones.
    crowded = len(starts) * lengths.max() > 8 * len(ages)
    sizes = np.log2(lengths).astype(int) if crowded else np.zeros(len(starts), int)
    pieces = []
    for size in np.unique(sizes):
        places = np.arange(lengths[sizes == size].max())
        paths = np.where(places < lengths[sizes == size, None], starts[sizes == size, None] + places, -1)
        pieces.append((paths[paths >= 0], recur(steps, feedback, inputs, paths)[paths >= 0]))
    rows, outputs = map(np.concatenate, zip(*pieces, strict=True))
    result: Floats = np.empty_like(outputs)
    result[rows] = outputs
    return result
