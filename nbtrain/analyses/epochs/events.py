"""What happened in a run: its best epoch, changes of settings, plateaus, oscillation and overtraining."""

import numpy as np

from nbtrain.analyses.epochs import curves
from nbtrain.analyses.epochs.measures import PERFECT, Columns, label_of, written
from nbtrain.charts import Mark, Rule, Span
from nbtrain.training.code import literal
from nbtrain.training.snapshot import Snapshot

_BOOKKEEPING = {"epochs", "flat_rule"}


def changes(snapshot: Snapshot) -> list[tuple[int, str]]:
    """Return the epoch and the text of each change of settings that led to this snapshot."""
    made: list[tuple[int, str]] = []
    for call in snapshot.calls:
        changed = [f"{name}={literal(value)}" for name, value in call.keywords.items() if name not in _BOOKKEEPING]
        if call.name == "at":
            made = [change for change in made if change[0] <= call.epoch]
        elif call.name == "resume" and changed:
            made.append((call.epoch, ", ".join(changed)))
    return made


class Events:
    """Finds overtraining in the score that is `judged`, and plateaus and oscillation in the training `error`."""

    def __init__(self, snapshot: Snapshot, columns: Columns, judged: str, error: str) -> None:
        self.snapshot, self.columns, self.judged, self.changes = snapshot, columns, judged, changes(snapshot)
        self.plateaus: list[curves.Stretch] = []
        self.oscillations: list[curves.Stretch] = []
        self.onset: int | None = None
        self.validated = "layers" in snapshot.capabilities and f"validation_{judged}" in columns
        errors = np.ascontiguousarray(columns[f"train_{error}"])
        self.start = start = int(np.isnan(errors).argmin())  # closed-loop scores begin with the second stage
        if "layers" not in snapshot.capabilities:  # a map's error follows its schedule
            return
        # The mean of several networks flattens as they stop, which is no plateau.
        end = min(member.epoch for member in snapshot.chosen)
        if end > start:
            self.plateaus = [(first + start, last + start) for first, last in curves.plateaus(errors[start : end + 1])]
        self.oscillations = [(first + start, last + start) for first, last in curves.oscillations(errors[start:])]
        self._flat_to_the_end = bool(self.plateaus) and self.plateaus[-1][1] == end
        if self.validated:
            train, validation = (columns[f"{part}_{judged}"][start:] for part in ("train", "validation"))
            if judged in PERFECT:
                train, validation = PERFECT[judged] - train, PERFECT[judged] - validation
            onset = curves.overtraining(train, np.ascontiguousarray(validation))
            self.onset = None if onset is None else onset + start

    def marks(self) -> list[Mark]:
        """Return spans and rules for a chart of epochs."""
        overtrained = [] if self.onset is None else [(self.onset, self.snapshot.epoch)]
        spans = ("plateau", "muted", self.plateaus), ("oscillation", "accent", self.oscillations)
        marks: list[Mark] = [
            Span([first for first, _ in found], [last for _, last in found], color, label)
            for label, color, found in (*spans, ("overtraining", "warning", overtrained))
            if found
        ]
        if self.validated:
            marks.append(Rule(x=self.snapshot.best_epoch, color="ink", label="best"))
        if self.changes:
            marks.append(Rule(x=[epoch for epoch, _ in self.changes], color="accent", label="change", dashed=False))
        return marks

    def remark(self) -> str:
        """Return a sentence on the event that matters most, if there is one."""
        if diverged := [member.epoch for member in self.snapshot.chosen if member.stop == "diverged"]:
            return f"Training diverged at epoch {min(diverged):,}."
        if self.onset is not None:
            validation = self.columns[f"validation_{self.judged}"]
            then, now = written(self.judged, validation[self.onset]), written(self.judged, validation[-1])
            return (
                f"Overtraining set in after epoch {self.onset:,}: the validation {label_of(self.judged)} has gone "
                f"from {then} to {now} while the training rows improved."
            )
        if self.oscillations:
            first, last = max(self.oscillations, key=lambda stretch: stretch[1] - stretch[0])
            advice = "; try a lower learning rate, or a lower limit on it" * ("learning_rate" in self.columns)
            return f"The training error oscillates from epoch {first:,} to {last:,}{advice}."
        if self.plateaus:
            first, last = self.plateaus[-1]
            if self._flat_to_the_end:
                return f"From epoch {first:,} to {last:,} the training error fell by under 2%: a minimum or a plateau."
            return f"The training error sat on a plateau from epoch {first:,} to {last:,}, and then fell again."
        return f"The last change, at epoch {self.changes[-1][0]:,}, was {self.changes[-1][1]}." if self.changes else ""
