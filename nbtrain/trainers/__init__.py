"""Training algorithms, one a file."""

from typing import Any, Literal, TypeAlias

from nbtrain.trainers.adam import Adam
from nbtrain.trainers.backprop import Backprop
from nbtrain.trainers.bayes import Bayes
from nbtrain.trainers.kalman import Kalman
from nbtrain.trainers.kohonen import Kohonen
from nbtrain.trainers.lbfgs import LBFGS
from nbtrain.trainers.lm import LM
from nbtrain.trainers.scg import SCG
from nbtrain.trainers.trainer import Trainer

TrainerName: TypeAlias = Literal["auto", "backprop", "adam", "lm", "bayes", "scg", "lbfgs", "kalman", "kohonen"]
TRAINERS: dict[str, type[Trainer[Any]]] = {
    each.name: each for each in (Backprop, Adam, LM, Bayes, SCG, LBFGS, Kalman, Kohonen)
}

__all__ = ["LBFGS", "LM", "SCG", "TRAINERS", "Adam", "Backprop", "Bayes", "Kalman", "Kohonen", "Trainer", "TrainerName"]
