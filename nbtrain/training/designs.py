"""The kinds of network that `auto` and a search choose from, each sized to an allowance of work.

Work is counted in nominal seconds, which follow from shapes alone. So a seed gives the same choice on any machine,
however busy it is.
"""

from dataclasses import dataclass, replace
from typing import Any

from nbtrain.networks.multilayer import Multilayer
from nbtrain.networks.transfers import TransferName
from nbtrain.problems.supervised import Supervised
from nbtrain.recipe import Recipe
from nbtrain.trainers import LBFGS, LM, Adam, Bayes, Trainer

MOST_MATRIX_WEIGHTS = 2000  # past this, a trainer that factors a matrix of weights by weights is never worth it
LIKELIHOOD_NOISE = 0.15  # stands in for the noise variance under cross-entropy, which has none to measure
_FEWEST_NEURONS = 3


@dataclass(frozen=True)
class Design:
    """A network and a way to train it.

    Attributes
    ----------
    epochs, fewest_epochs : int
        How long it trains at best, and how long it must for the attempt to be worthwhile.
    """

    trainer: Trainer[Any]
    hidden: tuple[int, ...]
    transfer: TransferName
    decay: float
    epochs: int
    fewest_epochs: int


def bayesian(hidden: tuple[int, ...], decay: float, relevance: bool = False, epochs: int = 120) -> Design:
    """Return a small smooth network, for precise data. `decay` serves where Bayesian regularization cannot."""
    return Design(Bayes(relevance=relevance), hidden, "tanh", decay, epochs, epochs // 2)


def smooth(hidden: tuple[int, ...], decay: float, epochs: int = 500) -> Design:
    """Return a tanh network that is held back by weight decay alone."""
    return Design(LBFGS(), hidden, "tanh", decay, epochs, epochs // 3)


def wide(rows: int, decay: float, hidden: tuple[int, ...] | None = None) -> Design:
    """Return a ReLU network with averaged weights, for noisy data and sharp edges."""
    batch = 32 if rows < 400 else 64 if rows < 4000 else 128 if rows < 40_000 else 256
    trainer = Adam(learning_rate=0.01 if rows < 4000 else 0.005, batch_size=batch, averaging=0.4)
    hidden = hidden or ((64, 64) if rows < 4000 else (96, 96))
    return Design(trainer, hidden, "relu", decay, 120, 30 if rows < 40_000 else 8)


def selective(rows: int, noise: float) -> Design:
    """Return a wide network that silences inputs whose pull on the loss is no more than noise would give them."""
    design = wide(rows, 1.5 * noise, (48, 48))
    assert isinstance(design.trainer, Adam)
    return replace(design, trainer=replace(design.trainer, sparsity=_rounded(0.6 * (noise * rows) ** 0.5)))


def _rounded(value: float) -> float:
    """Keep one digit: it reads well, and a change of units cannot move it."""
    return float(f"{value:.1g}")


def uses_cross_entropy(problem: Supervised, recipe: Recipe) -> bool:
    """Tell whether the loss is a likelihood already, so that decay need not follow the noise."""
    return problem.serves_cross_entropy and recipe.loss in (None, "cross_entropy")


def epoch_work(network: Multilayer, trainer: Trainer[Any], rows: int) -> float:
    """Return the nominal seconds of one epoch. The factors were fitted to timings on one core."""
    weights, outputs = network.size, network.sizes[-1]
    if trainer.matrices and trainer.shuffles:
        return rows * (5e-5 + 1e-9 * outputs * weights**2)
    if trainer.matrices:
        products = outputs - (network.transfers[-1] == "softmax")
        if len(network.sizes) == 3 and network.transfers[-1] == "linear":
            products = 1  # the outputs share one Gram matrix
        jacobian = rows * products * weights * (1.7e-9 + 2e-11 * weights)
        return 6e-4 + 1.3e-7 * rows + jacobian + weights**2 * (1.8e-8 + 6e-11 * weights)
    passes = rows * (1e-7 + 2e-10 * weights + 5e-9 * sum(network.sizes[1:]))
    if batch := getattr(trainer, "batch_size", None):
        return 3e-4 + 0.7 * passes + rows / int(batch) * (3e-5 + 1e-8 * weights)
    return 4.5e-4 + passes + 1e-7 * weights


def work(problem: Supervised, recipe: Recipe, rows: int) -> float:
    """Return the nominal seconds of training one network under a complete recipe."""
    epochs = recipe.algorithm.epochs if recipe.epochs is None else recipe.epochs
    return epochs * epoch_work(problem.network(recipe), recipe.algorithm, rows)


def fitted(problem: Supervised, asked: Recipe, design: Design, rows: int, allowance: float) -> Recipe | None:
    """Return the recipe of a design under the user's settings, narrowed and shortened to an allowance of work.

    Its `epochs` are the design's, whatever the user asked for. None means that it cannot be afforded.
    """
    hidden = design.hidden
    if asked.transfer and len(asked.transfer) > 1:
        hidden = (hidden + hidden[-1:] * len(asked.transfer))[: len(asked.transfer)]
    recipe = _recipe(asked, design, hidden)
    while True:
        network = problem.network(recipe)
        epochs = min(int(allowance / epoch_work(network, recipe.algorithm, rows)), design.epochs)
        too_large = recipe.algorithm.matrices and network.size > MOST_MATRIX_WEIGHTS
        if epochs >= design.fewest_epochs and not too_large:
            return replace(recipe, epochs=epochs - epochs % 10 if epochs > 50 else epochs)
        fewest = _FEWEST_NEURONS if recipe.algorithm.matrices else max(16, problem.outputs)
        if asked.hidden is not None or max(hidden) <= fewest:
            declined = recipe.algorithm.matrices and asked.trainer == "auto"
            return None if declined else replace(recipe, epochs=design.fewest_epochs)
        hidden = tuple(min(size, max(size * 3 // 4, fewest)) for size in hidden)
        recipe = replace(recipe, hidden=hidden)


def _recipe(asked: Recipe, design: Design, hidden: tuple[int, ...]) -> Recipe:
    trainer = design.trainer if asked.trainer == "auto" else asked.algorithm
    own_decay = asked.decay is not None
    if asked.trainer == "auto" and isinstance(trainer, Adam) and own_decay:
        trainer = replace(trainer, sparsity=0.0)  # the user has said how much to regularize
    if asked.trainer == "auto" and isinstance(trainer, Bayes) and (own_decay or asked.loss == "minkowski"):
        trainer = LM()
    chosen: dict[str, Any] = {
        "hidden": hidden,
        "transfer": design.transfer,
        "decay": None if isinstance(trainer, Bayes) else _rounded(design.decay),
        "initial": "fan_in",
        "dtype": "float64" if asked.scaling == "none" else "float32",
    }
    return replace(asked, trainer=trainer, **{k: v for k, v in chosen.items() if getattr(asked, k) is None})


def describe(problem: Supervised, recipe: Recipe) -> str:
    """Name a complete recipe in a few words."""
    trainer = recipe.algorithm
    relevance = " (silencing weak inputs)" * selects_inputs(trainer)
    decay = f" with decay {recipe.decay:g}" if recipe.decay else ""
    return f"{problem.network(recipe)} by {trainer.title}{relevance}{decay}"


def selects_inputs(trainer: Trainer[Any]) -> bool:
    """Tell whether a trainer silences inputs that do not help."""
    return (isinstance(trainer, Bayes) and trainer.relevance) or (isinstance(trainer, Adam) and trainer.sparsity > 0)
