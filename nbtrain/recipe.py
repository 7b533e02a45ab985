"""The recipe: every setting of a run, from which keywords, controls, flags, saved JSON and code all follow."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal, TypeAlias

from nbtrain.data.coding import Coding
from nbtrain.data.scaling import Scaling
from nbtrain.errors import NbtrainError, listing, unknown
from nbtrain.networks.initial import InitialName
from nbtrain.networks.losses import LossName
from nbtrain.networks.prototypes import PrototypesName, Topology
from nbtrain.networks.transfers import TransferName
from nbtrain.options import Option, Settings, settings_of
from nbtrain.trainers import TRAINERS, Trainer, TrainerName

ProblemName: TypeAlias = Literal["fitting", "classification", "clustering", "prediction"]
Names: TypeAlias = tuple[str, ...]
Counts: TypeAlias = tuple[int, ...]

_data = partial(Option, group="Data")
_preparation = partial(Option, group="Preparation")
_network = partial(Option, group="Network", needs="layers")
_series = partial(Option, group="Network", needs="time")
_map = partial(Option, group="Network", needs="prototypes")
_training = partial(Option, group="Training", needs="layers", live=True)
_stopping = partial(Option, group="Stopping", needs="layers", live=True)


@dataclass(frozen=True)
class Recipe(Settings):
    """The settings of a run. None leaves a choice to nbtrain."""

    target: Annotated[Names, _data("The columns to predict.", columns=True, needs="layers")] = ()
    inputs: Annotated[Names | None, _data("The columns to learn from; else all usable ones.", columns=True)] = None
    problem: Annotated[ProblemName | None, _data("The kind of problem; else it is inferred.")] = None
    split: Annotated[
        tuple[float | str, ...],
        _data("Shares of train, validation and test rows; or a column, or an array, of those labels.", 0, 1),
    ] = (0.7, 0.15, 0.15)
    groups: Annotated[str | None, _data("A column whose groups stay together in one part.", columns=True)] = None
    row_weights: Annotated[str | None, _data("A column that multiplies each row's error.", columns=True)] = None
    balance: Annotated[bool, _data("Weight the classes so that each counts the same.", needs="classes")] = False
    time: Annotated[str | None, _data("The column of times; else dates are found.", columns=True, needs="time")] = None
    label: Annotated[
        str | None, _data("A column to overlay, and not to train on.", columns=True, needs="prototypes")
    ] = None
    leave_out: Annotated[Counts, _data("Positions, from 0, of rows to leave out.", 0)] = ()
    split_seed: Annotated[int | None, _data("The seed of the split; else it is the run's seed.", 0)] = None

    scaling: Annotated[Scaling, _preparation("To mean 0 and variance 1, to -1..1, or not at all.")] = "standard"
    logarithm: Annotated[Names, _preparation("Columns to replace by their logarithm.", columns=True)] = ()
    reciprocal: Annotated[Names, _preparation("Columns to replace by their reciprocal.", columns=True)] = ()
    components: Annotated[
        int | float | None, _preparation("Principal components: how many or, below 1, the variance to keep.", 0.01)
    ] = None
    categories: Annotated[Names, _preparation("Numeric inputs to treat as categories.", columns=True)] = ()
    coding: Annotated[Coding, _preparation("How categories become numbers.")] = "one_of_n"
    class_coding: Annotated[Coding, _preparation("How classes become outputs.", needs="classes")] = "one_of_n"
    missing: Annotated[
        tuple[float, ...] | None, _preparation("Numbers that mean missing; else codes such as -999 are found.")
    ] = None

    hidden: Annotated[Counts | None, _network("Neurons in each hidden layer; none for a linear model.", 1)] = None
    transfer: Annotated[tuple[TransferName, ...] | None, _network("The hidden layers' transfer function.")] = None
    output_transfer: Annotated[
        TransferName | Literal["softmax"] | None, _network("The output layer's; else linear, or softmax for classes.")
    ] = None
    initial: Annotated[InitialName | PrototypesName | None, _network("How weights start.", needs=None)] = None
    separate: Annotated[bool, _network("Train one network for each target.", needs="numbers")] = False
    members: Annotated[int, _network("Networks in a committee, whose outputs are joined.", 1, 1000)] = 1
    vote: Annotated[bool, _network("Join a committee by votes, not mean probability.", needs="classes")] = False
    delays: Annotated[int | None, _series("How many past values of each target and input to use.", 1, 1000)] = None
    input_delays: Annotated[Counts | None, _series("The inputs' delays, such as 0, 1, 2.", 0, 10_000)] = None
    feedback_delays: Annotated[Counts | None, _series("The targets' delays, such as 1, 2, 12.", 1, 10_000)] = None
    grid: Annotated[Counts | None, _map("Rows and columns of a self-organising map.", 1)] = None
    topology: Annotated[Topology, _map("The shape of a map's cells.", needs="grid")] = "rectangular"
    clusters: Annotated[int | None, _map("Nodes of a competitive layer, in place of a map.", 1)] = None

    trainer: Annotated[TrainerName | Trainer[Any], _training("The training algorithm.", needs=None)] = "auto"
    loss: Annotated[LossName | None, _training("What is minimised; else square, or cross-entropy for classes.")] = None
    exponent: Annotated[float, _training("The power of the Minkowski loss; 1 is mean absolute error.", 1, 8)] = 1.0
    decay: Annotated[float | None, _training("Times the squared weights, added to the summed loss.", 0)] = None
    closed_loop: Annotated[
        bool | None, _training("Go on to train on the network's own fed-back outputs.", needs="time", live=False)
    ] = None
    restarts: Annotated[
        int, _training("Initial weights to try; the best is kept.", 1, 1000, needs=None, live=False)
    ] = 1
    seed: Annotated[int | None, _training("Makes a run repeatable; else one is drawn.", 0, needs=None, live=False)] = (
        None
    )
    dtype: Annotated[
        Literal["float64", "float32"] | None, _training("The precision of training.", needs=None, live=False)
    ] = None

    epochs: Annotated[int | None, _stopping("The most epochs.", 0, needs=None)] = None
    patience: Annotated[
        int | Literal["auto"] | None, _stopping("Epochs allowed with no better validation error; None for any.", 1)
    ] = "auto"
    best_by: Annotated[
        Literal["error", "correlation", "tolerance"], _stopping("What makes an epoch the best.", needs="numbers")
    ] = "error"
    tolerance: Annotated[
        tuple[float, ...] | None,
        _stopping("Errors up to this count as right; else 5% of each target's range.", 0, needs="numbers", live=False),
    ] = None
    goal: Annotated[float | None, _stopping("Stop when the training RMSE falls to this.", 0)] = None
    min_gradient: Annotated[float, _stopping("Stop when the gradient is shorter than this.", 0)] = 1e-9
    flat_rule: Annotated[bool | None, _stopping("Stop when the curve is flat; else only if epochs is not given.")] = (
        None
    )
    time_limit: Annotated[float | None, _stopping("Stop after this many seconds.", 0, needs=None)] = None

    def __post_init__(self) -> None:
        if self.dtype is not None and not isinstance(self.dtype, str):
            object.__setattr__(self, "dtype", getattr(self.dtype, "__name__", str(self.dtype)))
        if self.target is None:
            object.__setattr__(self, "target", ())
        super().__post_init__()
        if isinstance(self.trainer, str) and self.trainer != "auto":
            object.__setattr__(self, "trainer", TRAINERS[self.trainer]())
        if not self.split or len({isinstance(item, str) for item in self.split}) > 1:
            raise NbtrainError("split must be three shares, a column's name, or a label for each row.")
        if (shares := self.shares) and (len(shares) != 3 or abs(sum(shares) - 1) > 0.011 or not shares[0]):
            raise NbtrainError(
                f"split is {shares}. Give three shares that sum to 1, of which only validation and test may be 0, "
                "such as (0.7, 0.15, 0.15)."
            )
        if self.grid is not None and (len(self.grid) != 2 or self.clusters):
            raise NbtrainError("Give either a grid of rows and columns, such as (10, 15), or a number of clusters.")
        if both := set(self.logarithm) & set(self.reciprocal):
            raise NbtrainError(f"{listing(both)} is under both logarithm and reciprocal. Choose one.")

    @property
    def shares(self) -> tuple[float, ...]:
        """The split's shares, or nothing where the user labelled the rows."""
        return () if isinstance(self.split[0], str) else tuple(map(float, self.split))

    @property
    def algorithm(self) -> Trainer[Any]:
        """The trainer of a recipe that has been completed."""
        assert isinstance(self.trainer, Trainer)
        return self.trainer

    def changed(self, **keywords: Any) -> "Recipe":
        """Return a recipe with other settings, which may include the trainer's own, such as `learning_rate`."""
        own = settings_of(Recipe)
        recipe = replace(self, **{name: value for name, value in keywords.items() if name in own})
        others = {name: value for name, value in keywords.items() if name not in own}
        for name in others:
            owners = [key for key, kind in TRAINERS.items() if name in settings_of(kind)]
            if not owners:
                raise unknown("setting", name, [*own, *(n for kind in TRAINERS.values() for n in settings_of(kind))])
            if isinstance(recipe.trainer, str) or recipe.trainer.name not in owners:
                raise NbtrainError(f'{name} is a setting of {listing(owners)}. Pass trainer="{owners[0]}" with it.')
        return replace(recipe, trainer=replace(recipe.algorithm, **others)) if others else recipe
