"""Fitting the steps that turn a dataset's values into a network's inputs."""

from collections.abc import Sequence

import numpy as np

from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.data.coding import codes
from nbtrain.data.columns import Column
from nbtrain.data.limits import check_size
from nbtrain.data.scaling import centre_and_spread, principal_axes
from nbtrain.errors import NbtrainError
from nbtrain.heartbeat import beat
from nbtrain.predictor.model import CHUNK_ROWS, check_domain
from nbtrain.predictor.steps import FUNCTIONS, Affine, Code, Fill, Function, Scale, Step, Steps, Transform, walk
from nbtrain.problems.dataset import Dataset
from nbtrain.recipe import Recipe


def transform_for(columns: Sequence[Column], recipe: Recipe) -> Transform:
    """Return the logarithms and reciprocals that the recipe asks of these columns."""
    functions: list[Function] = []
    for column in columns:
        wanted: Function = "log" if column.name in recipe.logarithm else "same"
        functions.append("reciprocal" if column.name in recipe.reciprocal else wanted)
        if column.categories and functions[-1] != "same":
            raise NbtrainError(f'"{column.name}" holds categories. Take it out of logarithm and reciprocal.')
    return Transform(tuple(functions))


def fit_preparation(data: Dataset, recipe: Recipe, fitted: Mask, flags: bool = True) -> Steps:
    """Return steps that transform, code, fill, scale and, on request, rotate the inputs."""
    timeline = data.timeline
    transform = transform_for(
        [timeline.sources[tap.source] for tap in timeline.taps] if timeline else data.inputs, recipe
    )
    check_domain(transform, data.values, [column.name for column in data.inputs], data.table.index)
    tables = [codes(len(column.categories), recipe.coding) if column.categories else None for column in data.inputs]
    check_size(len(data.table), sum(1 if table is None else table.shape[1] for table in tables))
    means: list[float] = []
    scales: list[tuple[float, float]] = []
    flagged: dict[int, float] = {}
    for values, function, table in zip(data.values.T, transform.functions, tables, strict=True):
        column = FUNCTIONS[function](values[fitted])
        missing = np.isnan(column)
        if flags and missing.any():
            flagged[len(means)] = float(missing.mean())
        if table is None:
            standard = centre_and_spread(column, "standard")
            means.append(standard[0])
            scales.append(standard if recipe.scaling == "standard" else centre_and_spread(column, recipe.scaling))
        else:
            shares = np.bincount(column[~missing].astype(int), minlength=len(table)) / max((~missing).sum(), 1)
            means += (shares @ table).tolist()
            scales += [_scale_of_code(mean, recipe) for mean in means[len(scales) :]]
    scales += [_scale_of_code(share, recipe) for share in flagged.values()]
    steps: list[Step] = [transform] if set(transform.functions) != {"same"} else []
    if any(table is not None for table in tables):
        steps.append(Code(tuple(tables)))
    centres, spreads = np.array(scales).T
    steps += [Fill(np.array(means), tuple(flagged)), Scale(centres, spreads)]
    if recipe.components:
        scaled = prepared(tuple(steps), data.values, np.flatnonzero(fitted), "float64")[:, :-1]
        centre = scaled.mean(axis=0)
        axes, variances = principal_axes(scaled - centre, recipe.components)
        axes = axes / np.sqrt(variances.mean() or 1)  # one factor for all, so that minor components stay minor
        steps.append(Affine(axes, -centre @ axes))
    return tuple(steps)


def _scale_of_code(mean: float, recipe: Recipe) -> tuple[float, float]:
    """Scale 0 and 1 to lie 2 apart: at unit variance, a rare category would be a huge input."""
    return {"standard": (mean, 0.5), "range": (0.5, 0.5), "none": (0.0, 1.0)}[recipe.scaling]


def prepared(steps: Steps, values: Floats, rows: Integers, dtype: str) -> Floats:
    """Return some rows as a network takes them, ending in a column of ones."""
    inputs = np.ones((len(rows), walk(steps, values[:1]).shape[1] + 1), dtype)
    for start in range(0, len(rows), CHUNK_ROWS):
        beat()
        inputs[start : start + CHUNK_ROWS, :-1] = walk(steps, values[rows[start : start + CHUNK_ROWS]])
    return inputs


def preparation_notes(data: Dataset, steps: Steps, fitted: Mask) -> list[str]:
    """Say what the preparation does beyond scaling."""
    notes = []
    counts = np.isnan(data.values)[fitted].sum(axis=0).tolist()
    if gaps := [f'"{column.name}" ({count:,})' for column, count in zip(data.inputs, counts, strict=True) if count]:
        flag = ", and a flag says so" if any(isinstance(step, Fill) and step.flagged for step in steps) else ""
        more = f" and {len(gaps) - 8} more columns" if len(gaps) > 8 else ""
        notes.append(
            f"Missing inputs get the training mean{flag}. Gaps in the training rows: {', '.join(gaps[:8])}{more}."
        )
    if isinstance(steps[-1], Affine):
        coded, kept = steps[-1].weights.shape
        notes.append(f"{kept} principal components stand for {coded} coded inputs.")
    return notes
