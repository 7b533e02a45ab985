"""Completing the recipe of a time series."""

from nbtrain.problems.prediction import Prediction
from nbtrain.problems.problem import Problem
from nbtrain.recipe import Recipe


def complete(problem: Problem, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose the network and how it is trained where the user has not, and say why."""
    assert isinstance(problem, Prediction)
    driven = len(problem.timeline.sources) > problem.timeline.targets
    defaults = {"hidden": 6, "closed_loop": driven and problem.can_close_loop}
    recipe = recipe.changed(**{name: value for name, value in defaults.items() if getattr(recipe, name) is None})
    return recipe.changed(trainer="lm") if recipe.trainer == "auto" else recipe, []
