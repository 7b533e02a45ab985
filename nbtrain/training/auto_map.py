"""Completing the recipe of a map or a competitive layer."""

import math
from dataclasses import replace

import numpy as np

from nbtrain.data.splitting import TRAIN
from nbtrain.problems.clustering import Clustering
from nbtrain.problems.problem import Problem
from nbtrain.recipe import Recipe
from nbtrain.trainers import Kohonen

_MOST_CHOSEN_NODES = 400
_MANY_ROWS = 20_000


def complete(problem: Problem, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose the grid, the initial prototypes and the schedule where the user has not, and say why."""
    assert isinstance(problem, Clustering)
    rows, choices = np.flatnonzero(problem.data.parts == TRAIN), []
    if not recipe.grid and not recipe.clusters:
        nodes = min(5 * math.sqrt(len(rows)), len(rows) / 2, _MOST_CHOSEN_NODES)
        spreads = np.linalg.svd(problem.points(rows[:_MANY_ROWS]), compute_uv=False)
        ratio = min(spreads[0] / spreads[1], 2) if len(spreads) > 1 and spreads[1] > 0 else 2
        grid = max(round(math.sqrt(nodes / ratio)), 1), max(round(math.sqrt(nodes * ratio)), 2)
        recipe = replace(recipe, grid=grid)
        choices.append(f"A {grid[0]}×{grid[1]} map, sized for {len(rows):,} rows and shaped like their spread.")
    if recipe.initial is None:
        recipe = replace(recipe, initial="spread" if recipe.clusters else "components")
        start = (
            "on rows that lie far apart" if recipe.clusters else "on the plane of the first two principal components"
        )
        choices.append(f"Prototypes start {start}.")
    trainer = Kohonen() if recipe.trainer == "auto" else recipe.algorithm
    if isinstance(trainer, Kohonen):
        usual = 100 if recipe.clusters and trainer.batch else Kohonen.epochs
        schedule = trainer.schedule or recipe.epochs or usual
        trainer = replace(trainer, schedule=schedule)
        recipe = replace(recipe, epochs=schedule if recipe.epochs is None else recipe.epochs)
    dtype = recipe.dtype or ("float32" if len(rows) >= _MANY_ROWS and recipe.scaling != "none" else "float64")
    return recipe.changed(trainer=trainer, dtype=dtype), choices
