"""Scores by epoch."""

import math
from typing import Annotated, Any, Literal

import numpy as np

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.axes import round_down, round_up
from nbtrain.analyses.common.selection import choice, position_of
from nbtrain.analyses.common.wording import joined, rows_of, sentences
from nbtrain.analyses.epochs.events import Events
from nbtrain.analyses.epochs.measures import PERFECT, Columns, label_of, written
from nbtrain.analyses.result import Result
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Chart, Line, Mark, Rule, Sets, number
from nbtrain.data.splitting import PARTS
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

_LEADING = "simulation_rmse", "cross_entropy"  # what training minimises, where it is not the first score
_NEVER_LOG = {*PERFECT, "gamma", "radius", "topographic_error"}
_MOST_FAINT = 20


@analysis("History", "Progress", 0)
def history(
    snapshot: Snapshot,
    *,
    measure: Annotated[str | None, Option("The score to plot, or all of them.")] = None,
    scale: Annotated[Literal["log", "linear", "log-log"], Option("Which axes are logarithmic.")] = "log",
    shown_epoch: Annotated[int | None, Option("An epoch to mark and to read the scores at.", 0)] = None,
) -> Result:
    """Plot each part's score by epoch. Click an epoch to rewind to it.

    Validation error that rises while training error falls is overtraining. A plateau is often followed by a
    steep descent, so it does not prove convergence. Oscillation asks for a lower learning rate.

    Parameters
    ----------
    measure : str, optional
        A column of ``run.history`` without its part, such as "rmse", "correlation", "tolerance", "accuracy" or
        "damping"; or "all". The error by default. The learning rate is shown too where the trainer has one.
    scale : {"log", "linear", "log-log"}
        Whether the error axis, neither axis or both are logarithmic.
    shown_epoch : int, optional
        An epoch to mark, and to read the scores at.

    Returns
    -------
    Result
        Its table is the history. Its values are ``epoch``, ``best_epoch``, ``overtraining`` (the epoch of its
        onset, or None), and ``plateaus`` and ``oscillations`` (lists of first and last epochs).
    """
    table = snapshot.history
    columns = dict(zip(table.columns.tolist(), table.to_numpy().T, strict=True))
    recorded = [name for name, values in columns.items() if _was_recorded(values)]
    scores = [name.removeprefix("train_") for name in columns if name.startswith("train_")]
    scores.sort(key=lambda name: (name not in _LEADING or f"train_{name}" not in recorded, name == "loss"))
    reports = [name for name in recorded if name.partition("_")[0] not in PARTS]
    offered = [*scores, *reports, "all"]
    picked = position_of("measure", measure, offered)
    main, *others = offered[:-1] if offered[picked] == "all" else [offered[picked]]
    events = Events(snapshot, columns, main if main in scores else scores[0], scores[0])
    marks = events.marks()
    if shown_epoch is not None:
        shown_epoch = min(shown_epoch, snapshot.epoch)
        marks.append(Rule(x=shown_epoch, color="ink", label="on show", dashed=False))
    charts = [_chart(snapshot, columns, main, scale, marks)]
    charts += [_chart(snapshot, columns, name, scale, []) for name in others]
    if "learning_rate" in reports and "learning_rate" not in (main, *others):
        charts.append(_chart(snapshot, columns, "learning_rate", scale, [], height=0.5))
    values: dict[str, Any] = {"epoch": snapshot.epoch, "best_epoch": snapshot.best_epoch, "overtraining": events.onset}
    values |= {"plateaus": events.plateaus, "oscillations": events.oscillations}
    reading = sentences(_standing(snapshot, columns, main, shown_epoch), events.remark())
    controls = {"measure": choice(offered, picked), "shown_epoch": None}
    return Result(table.copy(deep=False), values, reading, charts, controls)


def _was_recorded(values: Floats) -> bool:
    return len(values) == 1 or not math.isnan(values[-1]) or not np.isnan(values).all()


def _standing(snapshot: Snapshot, columns: Columns, measure: str, epoch: int | None) -> str:
    label, count = label_of(measure), len(snapshot.chosen)
    if measure in columns:
        values = columns[measure][np.isfinite(columns[measure])]
        if not len(values):
            return f"The trainer has not set its {label} yet."
        low, high, last = map(number, (values.min(), values.max(), values[-1]))
        return f"The {label} has ranged from {low} to {high}, and was last {last}."
    aside = ""
    if epoch is None:
        epoch = snapshot.chosen[0].kept.epoch if count == 1 else snapshot.epoch
        aside = ", whose weights are kept," * (epoch != snapshot.epoch)
    if math.isnan(columns[f"train_{measure}"][epoch]):
        if measure == "simulation_rmse":
            return _standing(snapshot, columns, "rmse", epoch)
        return f"At epoch {epoch:,} the {label} is undefined, since the target or the output is constant or not finite."
    listed = [
        f"{written(measure, columns[name][epoch])} on {rows_of(part)}"
        for part in PARTS
        if (name := f"{part}_{measure}") in columns
    ]
    whose = f" of the {count} networks, on average," * (count > 1)
    return f"At epoch {epoch:,}{aside} the {label}{whose} is {joined(listed)}."


def _chart(
    snapshot: Snapshot, columns: Columns, measure: str, scale: str, marks: list[Mark], height: float = 1
) -> Chart:
    epochs, end = np.arange(snapshot.epoch + 1), max(member.epoch for member in snapshot.members)
    rewind = Sets("epoch", epochs)
    parts = [part for part in PARTS if f"{part}_{measure}" in columns]
    lines = [Line(epochs, columns[f"{part}_{measure}"], part, part, sets=rewind) for part in parts]
    behind = []
    if measure == "simulation_rmse":
        behind = [Line(epochs, columns[f"{part}_rmse"], part, faint=True, sets=rewind) for part in parts]
    elif parts and len(snapshot.members) > 1:
        part = "validation" if "validation" in parts else "train"
        behind = [
            Line(np.arange(member.epoch + 1), member.history.column(name), part, faint=True)
            for member in snapshot.members[:_MOST_FAINT]
            if (name := f"{part}_{measure}") in member.history.columns
        ]
    lines = behind + lines or [Line(epochs, columns[measure], sets=rewind)]
    if not snapshot.finished:
        end = min(int(round_up(max(end, 10))), max(end, *(member.last_epoch for member in snapshot.members)))
    x = Axis("epoch", log=scale == "log-log", limits=(int(scale == "log-log"), max(end, 2)), integers=True)
    label, names = label_of(measure), snapshot.problem.decoding.names
    title = label[0].upper() + label[1:] + " (faint: one step ahead)" * (measure == "simulation_rmse")
    if measure.endswith("rmse") and "numbers" in snapshot.capabilities:
        label = f"RMS error, {names[0] if len(names) == 1 else 'scaled'}"
    y = _axis(label, measure, scale, np.concatenate([np.asarray(line.y) for line in lines]))
    return Chart(title, [*lines, *marks], x, y, height=height)


def _axis(label: str, measure: str, scale: str, values: Floats) -> Axis:
    """Return a y axis whose ends move in steps, and only when a curve reaches them."""
    least, most = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    share, log = measure in ("accuracy", "topographic_error"), scale != "linear" and measure not in _NEVER_LOG
    if measure in PERFECT:
        return Axis(label, limits=(-1 if least < 0 else 0, PERFECT[measure] * 1.02), percent=share)
    if not 0 < most < 1e300:
        return Axis(label, log=log and most > 0, percent=share)
    if not log:
        return Axis(label, limits=(0, round_up(most)), percent=share)
    least = least if least > 0 else float(values[values > 0].min())
    return Axis(label, log=True, limits=(round_down(max(least * 0.97, 1e-300)), round_up(most * 1.03)))
