"""Completing the recipe of a time series.

A model with inputs is built to be simulated, so its design is chosen by closed-loop error on held-out blocks.
"""

from typing import Any

import numpy as np

from nbtrain.data.splitting import LEFT_OUT, TEST
from nbtrain.problems.prediction import MOST_LM_WEIGHTS, Prediction
from nbtrain.problems.problem import Problem
from nbtrain.recipe import Recipe
from nbtrain.training.committee import holding_out
from nbtrain.training.loop import new_member, trained

_DESIGNS: dict[str, dict[str, Any]] = {
    "light weight decay": {"decay": 1e-4},
    "moderate weight decay": {"decay": 0.1},
    "heavy weight decay": {"decay": 1.0},
    "a start from the linear model": {"initial": "linear", "decay": 0.0},
}
_LINEAR = {"hidden": (), "closed_loop": False, "decay": 0.0, "patience": None}
_CLEAR_GAIN = 0.85  # of the linear model's error: trials stop early on the blocks that judge them, which flatters
# With little to restrain them these can go far wrong on new inputs, so they must win by more than luck.
_RISKY, _HANDICAP = ("light weight decay", "a start from the linear model"), 2.0
_FOLDS, _TRIAL_EPOCHS, _TRIAL_ROWS = 3, 60, 3000
_EPOCHS, _PATIENCE, _RESTARTS = 150, 50, 4


def complete(problem: Problem, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose the network and how it is trained where the user has not, and say why."""
    assert isinstance(problem, Prediction)
    asked, recipe = recipe, _usual(problem, recipe)
    choices = ["After one-step training, it trains on its own fed-back outputs, to simulate well."]
    choices *= bool(recipe.closed_loop and asked.closed_loop is None)
    if asked.trainer != "auto":
        return recipe, choices
    if not recipe.closed_loop or not recipe.hidden:
        return recipe, [
            f"Chose {recipe.algorithm.title}, which suits a network of this size.",
            *choices,
        ]
    designs = {name: each for name, each in _DESIGNS.items() if _allowed(problem, asked, each)}
    if asked.hidden is None and asked.closed_loop is None:
        designs["linear"] = _LINEAR | ({} if asked.decay is None else {"decay": asked.decay})
    errors = _judged(problem, recipe, designs) if len(designs) > 1 else {}
    linear = errors.pop("linear", np.inf)
    best = min(errors, key=lambda name: errors[name] * (_HANDICAP if name in _RISKY else 1), default=None)
    if linear < np.inf and min(errors.values(), default=np.inf) > _CLEAR_GAIN * linear:
        choice = "A linear model: no network simulated held-out blocks clearly better. Set hidden= to train one anyway."
        return recipe.changed(**designs["linear"]), [choice]
    if best:
        against = f" (a linear model: {linear:.3g})" if linear < np.inf else ""
        choices.append(
            f"Chose {recipe.algorithm.title} with {best}: in short trials it simulated held-out blocks with an RMSE of "
            f"{errors[best]:.3g}{against}."
        )
    recipe = recipe.changed(**designs[best]) if best else recipe
    if recipe.restarts == recipe.members == 1 and asked.hidden is None:
        recipe = recipe.changed(restarts=_RESTARTS if problem.usable.size < 20_000 else 2)
        choices.append(f"The best of {recipe.restarts} restarts is kept, since closed-loop errors have many minima.")
    return recipe.changed(epochs=_EPOCHS if asked.epochs is None else asked.epochs), choices


def candidate(problem: Problem, recipe: Recipe, random: np.random.Generator) -> Recipe:
    """Draw a design for a search to try, leaving what the user gave as it is."""
    assert isinstance(problem, Prediction)
    units = int(random.choice([4, 6, 6, 8, 10])) + 2 * (problem.outputs - 1)
    drawn: dict[str, Any] = {"hidden": (units, units // 2 + problem.outputs) if random.random() < 0.2 else units}
    linear_start = {"initial": "linear", "decay": 0.0}
    drawn |= linear_start if random.random() < 0.15 else {"decay": float(f"{10 ** random.uniform(-4, 0.3):.1g}")}
    if drawn.get("initial") and not _allowed(problem, recipe, linear_start):
        del drawn["initial"]
    if isinstance(drawn["hidden"], tuple) and len(recipe.transfer or ()) > 1:
        drawn["hidden"] = units
    open_ = {name: value for name, value in (drawn | {"epochs": _EPOCHS}).items() if getattr(recipe, name) is None}
    return _usual(problem, recipe.changed(**open_))


def _usual(problem: Prediction, recipe: Recipe) -> Recipe:
    """Fill in what needs no trial."""
    driven = len(problem.timeline.sources) > problem.timeline.targets
    if recipe.closed_loop is None:
        recipe = recipe.changed(closed_loop=driven and problem.can_close_loop)
    if recipe.hidden is None:
        recipe = recipe.changed(hidden=(4 + 2 * problem.outputs,) * len(recipe.transfer or [1]))
    if recipe.trainer != "auto":
        return recipe
    if problem.network(recipe).size > MOST_LM_WEIGHTS:
        return recipe.changed(trainer="lbfgs", decay=0.1 if recipe.decay is None else recipe.decay)
    if recipe.hidden and not recipe.closed_loop and recipe.decay is None and recipe.loss != "minkowski":
        return recipe.changed(trainer="bayes")
    patience = _PATIENCE if recipe.hidden else None
    return recipe.changed(trainer="lm", patience=patience if recipe.patience == "auto" else recipe.patience)


def _allowed(problem: Prediction, asked: Recipe, design: dict[str, Any]) -> bool:
    if design.get("initial") == "linear" and (asked.transfer or min(asked.hidden or [np.inf]) < problem.outputs):
        return False
    return all(getattr(asked, name) is None for name in design)


def _judged(problem: Prediction, recipe: Recipe, designs: dict[str, dict[str, Any]]) -> dict[str, float]:
    """Return each design's closed-loop RMSE on held-out blocks, as a geometric mean."""
    rows = problem.order.within(problem.usable & (problem.data.parts < TEST)).rows[-_TRIAL_ROWS:]
    if len(rows) < 10 * _FOLDS:
        return {}
    within = np.full(len(problem.usable), LEFT_OUT)
    within[rows] = problem.data.parts[rows]
    trial = recipe.changed(epochs=_TRIAL_EPOCHS, patience=15, goal=None, flat_rule=None)
    errors = {}
    for name, design in designs.items():
        logarithms = []
        for number, fold in enumerate(np.array_split(rows, _FOLDS)):
            member = new_member(problem, trial.changed(**design), holding_out(within, fold))
            member = trained(problem, member._replace(seat=number, budget=0))
            task = problem.task(member.recipe.changed(closed_loop=True), problem.network(member.recipe), member.parts)
            with np.errstate(all="ignore"):
                error = dict(zip(task.columns, task.score(member.weights), strict=True))["validation_simulation_rmse"]
            logarithms.append(np.log(np.nan_to_num(error, nan=1e300, posinf=1e300) + 1e-300))
        errors[name] = float(np.exp(np.mean(logarithms)))
    return errors
