"""What can be chosen in the playground."""

from dataclasses import dataclass
from typing import Annotated, Literal

from nbtrain.errors import NbtrainError
from nbtrain.networks.transfers import TransferName
from nbtrain.options import Option, Settings
from nbtrain.recipe import Recipe
from nbtrain.ui.playground.shapes import ShapeName

MOST_LAYERS, MOST_NEURONS = 4, 8
EPOCHS = 3000
_TAKE_A_RATE = ("adam", "backprop")
_BATCH = 32


@dataclass(frozen=True)
class Choices(Settings):
    """The playground's settings."""

    shape: Annotated[ShapeName, Option("The points to start from.")] = "circle"
    noise: Annotated[float, Option("How far the shape's points are jolted out of place.", 0, 0.5)] = 0.0
    hidden: Annotated[tuple[int, ...], Option("Neurons in each hidden layer.", 1, MOST_NEURONS)] = (4, 2)
    transfer: Annotated[TransferName, Option("What each hidden neuron does to the sum of its inputs.")] = "tanh"
    trainer: Annotated[
        Literal["adam", "backprop", "lm", "bayes", "scg", "lbfgs", "kalman"],
        Option("The training algorithm. A new one goes on from the weights as they are."),
    ] = "adam"
    learning_rate: Annotated[float, Option("The size of a step, for adam and backprop.", 1e-6, 100, log=True)] = 0.01
    pace: Annotated[float | None, Option("The most epochs a second.", 0.01)] = 20
    seed: Annotated[int, Option("Decides the shape's points and the initial weights.", 0)] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.hidden) > MOST_LAYERS:
            raise NbtrainError(f"The playground draws at most {MOST_LAYERS} hidden layers. For more, use nt.workbench.")

    @property
    def takes_a_rate(self) -> bool:
        """Whether the trainer has a learning rate."""
        return self.trainer in _TAKE_A_RATE

    def recipe(self, attempt: int) -> Recipe:
        """Return the recipe for a table of points. Nothing is scaled, so the weights act on x and y as drawn."""
        recipe = Recipe(
            target=("class",),
            inputs=("x", "y"),
            problem="classification",
            split=("part",),
            scaling="none",
            missing=(),
            hidden=self.hidden,
            transfer=(self.transfer,) if self.hidden else None,
            trainer=self.trainer,
            epochs=EPOCHS,
            seed=self.seed + attempt,
        )
        steps = {"learning_rate": self.learning_rate, "batch_size": _BATCH} if self.takes_a_rate else {}
        return recipe.changed(**steps, **({"control": False} if self.trainer == "backprop" else {}))
