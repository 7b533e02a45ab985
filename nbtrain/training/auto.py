"""From a recipe to a complete one."""

from nbtrain.problems.problem import Problem
from nbtrain.recipe import Recipe


def complete(problem: Problem, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose the size, the trainer and the decay where the user has not, and say what was chosen and why."""
    if recipe.hidden is None:
        recipe = recipe.changed(hidden=20)
    if recipe.trainer != "auto":
        return recipe, []
    size = problem.network(recipe).size
    if not recipe.hidden:
        return recipe.changed(trainer="lm", patience=None), [
            "Levenberg-Marquardt, which solves a linear model exactly."
        ]
    if size > 600 or recipe.loss == "minkowski" or "classes" in problem.offers(recipe):
        decay = 0.3 if recipe.decay is None else recipe.decay
        return recipe.changed(trainer="lbfgs", decay=decay), [f"L-BFGS with weight decay, for {size:,} weights."]
    return recipe.changed(trainer="bayes"), [f"Bayesian regularization, for {size:,} weights."]
