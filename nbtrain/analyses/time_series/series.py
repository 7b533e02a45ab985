"""What the analyses of a time series share."""

from dataclasses import replace

import numpy as np

from nbtrain.analyses.common.selection import filled_parts, rows_in
from nbtrain.analyses.common.wording import rows_of
from nbtrain.arrays import Integers
from nbtrain.data.timeline import Order
from nbtrain.problems.prediction import Prediction
from nbtrain.training.member import Member
from nbtrain.training.snapshot import Snapshot


def series_of(snapshot: Snapshot) -> Prediction:
    """Return the problem of a run that has time order."""
    assert isinstance(snapshot.problem, Prediction)
    return snapshot.problem


def held_out_part(snapshot: Snapshot) -> str:
    """Return the part that tests a model hardest: test, or else validation, or else train."""
    return filled_parts(snapshot)[-1]


def leading(snapshot: Snapshot, rows: Integers, most: int) -> Order:
    """Put rows in time order and keep the first `most`, since a random sample would break the series."""
    order = series_of(snapshot).stretches(rows)
    return Order(order.rows[:most], order.ages[:most])


def leading_part(snapshot: Snapshot, split: str, most: int) -> tuple[Order, str]:
    """Return the first rows of a part, and a sentence if that is not all of them."""
    rows = rows_in(snapshot, split)
    return leading(snapshot, rows, most), f"Based on the first {most:,} {rows_of(split)}." * (len(rows) > most)


def one_step_model(snapshot: Snapshot) -> Snapshot:
    """Return the run as it was at its best before any closed-loop training."""
    if not any(member.stage for member in snapshot.chosen):
        return snapshot
    return replace(snapshot, members=tuple(_before_closing(member) for member in snapshot.chosen))


def _before_closing(member: Member) -> Member:
    history = member.history
    if "train_simulation_rmse" not in history.columns:
        return member
    one_step = np.isnan(history.column("train_simulation_rmse"))
    losses = history.column("train_loss" if member.patience is None else "validation_loss")
    epochs = [epoch for epoch in member.restorable if one_step[epoch]]
    return member.at(min(epochs, key=lambda epoch: losses[epoch])) if epochs else member
