"""Scores by epoch."""

import math
from typing import Annotated, Literal

import numpy as np

from nbtrain.analyses import curves
from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.axes import round_down, round_up
from nbtrain.analyses.result import Result
from nbtrain.analyses.selection import choice, position_of
from nbtrain.analyses.wording import joined, rows_of, sentences
from nbtrain.arrays import Floats
from nbtrain.charts import Axis, Chart, Line, Mark, Rule, Sets, Span, number, percent
from nbtrain.data.splitting import PARTS
from nbtrain.options import Option
from nbtrain.training.code import literal
from nbtrain.training.snapshot import Snapshot

_LABELS = {
    "rmse": "RMS error",
    "cross_entropy": "cross-entropy",
    "tolerance": "percent within tolerance",
    "gradient": "gradient norm",
    "gamma": "effective weights γ",
    "radius": "neighbourhood radius",
}
_PERFECT = {"correlation": 1.0, "tolerance": 100.0, "accuracy": 1.0}  # for the scores that rise as a model improves
_NEVER_LOG = {*_PERFECT, "gamma", "radius", "topographic_error"}
_MOST_FAINT = 20
_BOOKKEEPING = {"epochs", "flat_rule"}


@analysis("History", "Progress", 0)
def history(
    snapshot: Snapshot,
    *,
    measure: Annotated[str | None, Option("The score to plot, or all of them.")] = None,
    scale: Annotated[Literal["log", "linear", "log-log"], Option("Which axes are logarithmic.")] = "log",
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

    Returns
    -------
    Result
        Its table is the history. Its values are ``epoch``, ``best_epoch``, ``overtraining`` (the epoch of its
        onset, or None), and ``plateaus`` and ``oscillations`` (lists of first and last epochs).
    """
    table = snapshot.history
    columns = dict(zip(table.columns.tolist(), table.to_numpy().T, strict=True))
    scores = [name.removeprefix("train_") for name in columns if name.startswith("train_")]
    scores.sort(key=lambda name: (name != "cross_entropy", name == "loss"))
    reports = [name for name in columns if name.partition("_")[0] not in PARTS and _was_recorded(columns[name])]
    offered = [*scores, *reports, "all"]
    picked = position_of("measure", measure, offered)
    shown = offered[:-1] if offered[picked] == "all" else [offered[picked]]
    if "learning_rate" in reports and "learning_rate" not in shown:
        shown.append("learning_rate")
    judged = shown[0] if shown[0] in scores else scores[0]
    features = _Features(snapshot, columns, judged, scores[0])
    charts = [
        _chart(
            snapshot, columns, name, scale, features.marks() if name == shown[0] else [], len(shown) == 2 and order > 0
        )
        for order, name in enumerate(shown)
    ]
    values = {"epoch": snapshot.epoch, "best_epoch": snapshot.best_epoch, "overtraining": features.onset}
    values |= {"plateaus": features.plateaus, "oscillations": features.oscillations}
    reading = sentences(_standing(snapshot, columns, shown[0]), features.remark() or _change_reading(snapshot))
    return Result(table.copy(deep=False), values, reading, charts, {"measure": choice(offered, picked)})


class _Features:
    """What stands out in the curves. Overtraining is judged by the score shown, and the rest by the error."""

    def __init__(self, snapshot: Snapshot, columns: dict[str, Floats], judged: str, error: str) -> None:
        self.snapshot, self.label = snapshot, _label(judged)
        self.validation, self.onset = columns.get(f"validation_{judged}"), None
        self.judged, self.has_rate = judged, "learning_rate" in columns
        learns = "layers" in snapshot.capabilities  # a map's error follows its schedule
        errors = np.ascontiguousarray(columns[f"train_{error}"])
        self.plateaus = curves.plateaus(errors) if learns else []
        self.oscillations = curves.oscillations(errors) if learns else []
        if learns and self.validation is not None:
            train, validation = columns[f"train_{judged}"], self.validation
            if judged in _PERFECT:
                train, validation = _PERFECT[judged] - train, _PERFECT[judged] - validation
            self.onset = curves.overtraining(train, np.ascontiguousarray(validation))
        self.marks_best = learns and self.validation is not None

    def marks(self) -> list[Mark]:
        overtrained = [] if self.onset is None else [(self.onset, self.snapshot.epoch)]
        spans = ("plateau", "muted", self.plateaus), ("oscillation", "accent", self.oscillations)
        marks: list[Mark] = [
            Span([start for start, _ in found], [end for _, end in found], color, label)
            for label, color, found in (*spans, ("overtraining", "warning", overtrained))
            if found
        ]
        if self.marks_best:
            marks.append(Rule(x=self.snapshot.best_epoch, color="ink", label="best"))
        if changes := _changes(self.snapshot):
            marks.append(Rule(x=[epoch for epoch, _ in changes], color="accent", label="change", dashed=False))
        return marks

    def remark(self) -> str:
        last = self.snapshot.epoch
        if any(member.stop == "diverged" for member in self.snapshot.chosen):
            return "Training diverged, and the last healthy weights were kept."
        if self.onset is not None and self.validation is not None:
            then, now = (_written(self.judged, self.validation[epoch]) for epoch in (self.onset, last))
            return (
                f"Overtraining set in after epoch {self.onset:,}: validation {self.label} has gone from {then} "
                f"to {now} while the training rows improved."
            )
        if self.oscillations:
            start, end = max(self.oscillations, key=lambda stretch: stretch[1] - stretch[0])
            advice = "; a lower learning rate, or a lower limit on it, would steady it" * self.has_rate
            return f"The training error oscillates from epoch {start:,} to {end:,}{advice}."
        if not self.plateaus:
            return ""
        start, end = self.plateaus[-1]
        if end < last:
            return f"The error sat on a plateau from epoch {start:,} to {end:,}, and then fell again."
        return f"The training error has gained under 2% since epoch {start:,}, which is a minimum or a plateau."


def _was_recorded(values: Floats) -> bool:
    return len(values) == 1 or not math.isnan(values[-1]) or not np.isnan(values).all()


def _label(measure: str) -> str:
    return _LABELS.get(measure, measure.replace("_", " "))


def _written(measure: str, value: float) -> str:
    shares = {"accuracy": value, "topographic_error": value, "tolerance": value / 100}
    return percent(shares[measure]) if measure in shares else number(value)


def _changes(snapshot: Snapshot) -> list[tuple[int, str]]:
    """Return the epoch and the text of each change of settings that led to this snapshot."""
    changes: list[tuple[int, str]] = []
    for call in snapshot.calls:
        changed = [f"{name}={literal(value)}" for name, value in call.keywords.items() if name not in _BOOKKEEPING]
        if call.name == "at":
            changes = [change for change in changes if change[0] < call.epoch]
        elif call.name == "resume" and changed:
            changes.append((call.epoch, ", ".join(changed)))
    return changes


def _change_reading(snapshot: Snapshot) -> str:
    changes = _changes(snapshot)
    return f"The last change, at epoch {changes[-1][0]:,}, was {changes[-1][1]}." if changes else ""


def _standing(snapshot: Snapshot, columns: dict[str, Floats], measure: str) -> str:
    if measure in columns:
        values = columns[measure][np.isfinite(columns[measure])]
        if not len(values):
            return f"The trainer has not set its {_label(measure)} yet."
        low, high, last = map(number, (values.min(), values.max(), values[-1]))
        return f"The {_label(measure)} has ranged from {low} to {high}, and was last {last}."
    kept = {member.kept.epoch for member in snapshot.chosen}
    epoch = kept.pop() if len(snapshot.chosen) == 1 else snapshot.epoch
    listed = [
        f"{_written(measure, columns[name][epoch])} on {rows_of(part)}"
        for part in PARTS
        if (name := f"{part}_{measure}") in columns
    ]
    when = f"At epoch {epoch:,}" + ("" if epoch == snapshot.epoch else ", whose weights are kept,")
    whose = "" if len(snapshot.chosen) == 1 else f" of the {len(snapshot.chosen)} networks, on average,"
    if math.isnan(columns[f"train_{measure}"][epoch]):
        return f"{when} the {_label(measure)} is undefined, since the target or the output is constant or not finite."
    return f"{when} the {_label(measure)}{whose} is {joined(listed)}."


def _chart(
    snapshot: Snapshot, columns: dict[str, Floats], measure: str, scale: str, marks: list[Mark], low: bool
) -> Chart:
    epochs = np.arange(snapshot.epoch + 1)
    rewind, end = Sets("epoch", epochs), snapshot.epoch
    series = {part: columns[name] for part in PARTS if (name := f"{part}_{measure}") in columns}
    lines = [Line(epochs, values, part, part, sets=rewind) for part, values in series.items()]
    if series and len(snapshot.members) > 1:
        part = "validation" if "validation" in series else "train"
        for member in snapshot.members[:_MOST_FAINT]:
            if (name := f"{part}_{measure}") in member.history.columns:
                lines.insert(0, Line(np.arange(member.epoch + 1), member.history.column(name), part, faint=True))
                end = max(end, member.epoch)
    lines = lines or [Line(epochs, columns[measure], sets=rewind)]
    if not snapshot.finished:
        end = min(int(round_up(max(end, 10))), max(member.last_epoch for member in snapshot.members))
    x = Axis("epoch", log=scale == "log-log", limits=(int(scale == "log-log"), max(end, 2)), integers=True)
    label, names = _label(measure), snapshot.problem.decoding.names
    title = label[0].upper() + label[1:]
    if measure == "rmse" and "numbers" in snapshot.capabilities:
        label += f", {names[0]}" if len(names) == 1 else ", scaled"
    y = _axis(label, measure, scale, [np.asarray(line.y) for line in lines])
    return Chart(title, [*marks, *lines], x, y, height=0.5 if low else 1)


def _axis(label: str, measure: str, scale: str, series: list[Floats]) -> Axis:
    """Return a y axis whose ends move in steps, and only when a curve reaches them."""
    values = np.concatenate(series)
    least, most = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    share = measure in ("accuracy", "topographic_error")
    if measure in _PERFECT:
        return Axis(label, limits=(-1 if least < 0 else 0, _PERFECT[measure] * 1.02), percent=share)
    if not 0 < most < 1e300:
        return Axis(label, log=scale != "linear" and most > 0 and measure not in _NEVER_LOG, percent=share)
    if scale == "linear" or measure in _NEVER_LOG:
        return Axis(label, limits=(0, round_up(most)), percent=share)
    least = least if least > 0 else float(values[values > 0].min())
    return Axis(label, log=True, limits=(round_down(max(least * 0.97, 1e-300)), round_up(most * 1.03)))
