"""From a recipe to a complete one: the size, the trainer and the decay, wherever the user left them open."""

from dataclasses import replace

import numpy as np

from nbtrain.data.splitting import TRAIN, VALIDATION
from nbtrain.problems.problem import Problem
from nbtrain.problems.supervised import Supervised
from nbtrain.recipe import Recipe
from nbtrain.trainers import LBFGS, LM, Adam, Bayes
from nbtrain.training import designs
from nbtrain.training.designs import (
    LIKELIHOOD_NOISE,
    MOST_MATRIX_WEIGHTS,
    bayesian,
    describe,
    selective,
    smooth,
    uses_cross_entropy,
    wide,
)
from nbtrain.training.race import Entry, Race, allowances, patience
from nbtrain.training.trials import error_size, learnable

_FEWEST_FOR_TRIALS = 60  # rows: a fifth of fewer cannot tell designs apart
_MANY_INPUTS = 20  # from here on, some are likely to be of no use
_LIGHTER = 0.4  # a committee's decay against one network's, since averaging regularizes too
_NOISY = 0.25  # the share of the targets' variance that is left unexplained


def complete(problem: Problem, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose the size, the trainer and the decay where the user has not, and say what was chosen and why."""
    assert isinstance(problem, Supervised)
    if recipe.trainer != "auto":
        return _sized(problem, recipe)
    if recipe.hidden == ():
        return _linear(problem, recipe)
    likelihood = uses_cross_entropy(problem, recipe)
    # For classes, early stopping does better than heavy decay. For numbers it only flatters a trial.
    race = Race(problem, recipe, stops_early=likelihood and recipe.members == 1 and _validated(problem, recipe))
    if len(learnable(problem)) < _FEWEST_FOR_TRIALS or len(race.folds) < 2:
        return _untried(problem, recipe)
    winner, *others = race.finish(_enter_for_probabilities(race) if likelihood else _enter_for_numbers(race))
    chosen = _finished(problem, race.lengthened(winner), recipe)
    return chosen, [*_verdict(problem, winner, others), _restraint(problem, chosen)]


def _enter_for_numbers(race: Race) -> Entry:
    """Measure the noise with a first design, and set the others' decay in proportion to it. Return the favourite."""
    rows, lighter = race.rows, _LIGHTER if race.asked.members > 1 else 1
    small = race.enter(bayesian((8,), 0.1, relevance=True, epochs=60))
    first = small or race.enter(wide(rows, 1))
    assert first
    noisy = first.loss > _NOISY
    favourite = race.enter(wide(rows, (10 if noisy else 3) * lighter * first.first.noise)) or first
    noise = min(first.first.noise, favourite.first.noise)
    if race.problem.width >= _MANY_INPUTS:
        race.enter(selective(rows, noise))
    unit = lighter * noise
    if noisy and favourite.loss > _NOISY:
        race.enter(wide(rows, 35 * unit))
        race.enter(bayesian((3,), 10 * unit, relevance=True, epochs=60))
        race.enter(wide(rows, 3 * unit))
    elif small and small.loss < 0.8 * favourite.loss:
        favourite = race.enter(bayesian((20,), unit, relevance=True)) or small
        race.enter(smooth((32, 32), 2 * unit))
        race.enter(bayesian((24,) if rows < 3000 else (16, 12), unit))
    else:
        curved = race.enter(smooth((32, 32), 2 * unit))
        if curved and curved.loss < favourite.loss / 3:  # the function is smooth, and the first network was too small
            race.enter(bayesian((16, 12), unit))
        race.enter(wide(rows, (2 if noisy else 12) * unit))
    return favourite


def _enter_for_probabilities(race: Race) -> Entry:
    """Start from a middling decay, and follow it up or down for as long as that helps. Return the favourite."""
    decay = 0.5 if race.stops_early or race.asked.members > 1 else 1.0
    favourite = last = race.enter(wide(race.rows, decay))
    assert favourite and last
    race.enter(smooth((24,), decay, epochs=200))
    race.enter(bayesian((8,), decay, relevance=True, epochs=80))
    if race.problem.width >= _MANY_INPUTS:
        race.enter(selective(race.rows, LIKELIHOOD_NOISE))
    overfitting = last.first.curve[-1] > 1.05 * last.first.noise
    for _ in range(0 if overfitting and race.stops_early and race.rows < 1000 else 2):
        decay *= 3 if overfitting else 1 / 6
        entry = race.enter(wide(race.rows, decay))
        if entry is None or entry.loss > last.loss:
            break
        last = entry
    return favourite


def _finished(problem: Supervised, chosen: Recipe, asked: Recipe) -> Recipe:
    """Return a tried recipe with the stopping rules and the precision of a real run."""
    if asked.patience == "auto" and asked.members > 1:
        chosen = replace(chosen, patience=None)  # averaging removes more error than each member's stopping would
    elif asked.patience == "auto" and (uses_cross_entropy(problem, asked) or not isinstance(chosen.trainer, Bayes)):
        chosen = replace(chosen, patience=patience(chosen))
    if asked.dtype is None and chosen.algorithm.matrices:
        chosen = replace(chosen, dtype="float64")  # single precision would blur the last digits of precise data
    if asked.epochs is not None:
        return replace(chosen, epochs=asked.epochs)
    return replace(chosen, flat_rule=asked.flat_rule is not False)


def _verdict(problem: Supervised, winner: Entry, others: list[Entry]) -> list[str]:
    if not others:
        return [f"Chose {describe(problem, winner.recipe)}, the one design that suits these settings and this size."]
    losses = np.concatenate(winner.losses[: len(others[0].losses)])
    own, rival = (error_size(problem, each, winner.recipe) for each in (losses, np.concatenate(others[0].losses)))
    favoured = " That is too close to call, and the first is more often the safer." * (own > rival)
    measure = "error in probability" if "classes" in problem.offers(winner.recipe) else "error"
    return [
        f"Chose {describe(problem, winner.recipe)}, after short trials of {len(others) + 1} designs. On "
        f"{len(losses):,} held-out rows, none of them test rows, its {measure} was {own:.3g}, against {rival:.3g} "
        f"for {describe(problem, others[0].recipe)}.{favoured}"
    ]


def _restraint(problem: Supervised, recipe: Recipe) -> str:
    """Say what keeps the network from overfitting."""
    if isinstance(recipe.trainer, Bayes):
        return "Bayesian regularization sets its own weight decay from the training rows, which limits overfitting."
    means = {
        "weight decay": recipe.decay,
        "averaging the weights": isinstance(recipe.trainer, Adam),
        "early stopping": recipe.patience is not None and _validated(problem, recipe),
        "averaging the members": recipe.members > 1,
    }
    return f"What limits overfitting: {', '.join(name for name, used in means.items() if used) or 'nothing'}."


def _validated(problem: Supervised, recipe: Recipe) -> bool:
    return recipe.members > 1 or bool((problem.data.parts[problem.usable] == VALIDATION).any())


def _untried(problem: Supervised, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose by rule, where there are too few rows or groups for trials."""
    rows = len(learnable(problem))
    decay = min(rows / 200, 0.5)
    options = [bayesian((int(np.clip(rows // 4, 3, 10)),), decay / 10, epochs=80), smooth((12,), decay, epochs=150)]
    allowed = options[uses_cross_entropy(problem, recipe) :]
    fitted = (designs.fitted(problem, recipe, design, rows, allowances(rows)[1]) for design in allowed)
    chosen = _finished(problem, next(filter(None, fitted)), recipe)
    reason = f"Chose {describe(problem, chosen)}, by rule: there are too few rows or groups to compare designs on."
    return chosen, [reason, _restraint(problem, chosen)]


def _linear(problem: Supervised, recipe: Recipe) -> tuple[Recipe, list[str]]:
    recipe = replace(recipe, patience=None if recipe.patience == "auto" else recipe.patience)
    if uses_cross_entropy(problem, recipe):
        recipe = replace(recipe, trainer=LBFGS(), decay=0.5 if recipe.decay is None else recipe.decay)
        return recipe, [f"Chose L-BFGS with decay {recipe.decay:g}: with no hidden layer this is logistic regression."]
    if problem.network(recipe).size > MOST_MATRIX_WEIGHTS:
        return replace(recipe, trainer=LBFGS()), ["Chose L-BFGS, which needs little memory for so many weights."]
    exact = problem.output_transfer == "linear" and recipe.loss != "minkowski"
    reason = "solves a linear model exactly" if exact else "is the quickest with so few weights"
    return replace(recipe, trainer=LM(damping=1e-10) if exact else LM()), [
        f"Chose Levenberg-Marquardt, which {reason}."
    ]


def _sized(problem: Supervised, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """Choose a size for the user's own trainer, which is left exactly as it was given."""
    if recipe.hidden is not None:
        return recipe, []
    trainer, layers = recipe.algorithm, len(recipe.transfer or ("tanh",))
    rows = int((problem.data.parts[problem.usable] == TRAIN).sum())
    guarded = isinstance(trainer, Bayes) or recipe.decay or (recipe.patience and _validated(problem, recipe))
    if isinstance(trainer, Adam) and guarded and layers == 1:
        recipe = replace(recipe, hidden=(64, 64), transfer=recipe.transfer or ("relu",))
        return recipe, [f"Chose {problem.network(recipe)}: Adam does best with wide layers."]
    cells = rows * problem.outputs
    most = min(cells if guarded else cells / 6, 600 if trainer.matrices else np.inf)
    sizes = (replace(recipe, hidden=(size,) * layers) for size in range(20, 2, -1))
    fitting = (each for each in sizes if problem.network(each).size <= most)
    recipe = next(fitting, replace(recipe, hidden=(3,) * layers))
    network = problem.network(recipe)
    reason = "" if guarded else " It is small, since neither early stopping nor decay limits overfitting."
    return recipe, [f"Chose {network}, with {network.size:,} weights for {rows:,} training rows.{reason}"]
