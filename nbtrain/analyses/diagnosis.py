"""Whether a model can be trusted and, if not, what to change."""

import math
from typing import Annotated, Any

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.wording import sentences
from nbtrain.analyses.diagnosing.evidence import Evidence, Judge
from nbtrain.analyses.diagnosing.exhibits import exhibits
from nbtrain.analyses.diagnosing.remedies import remedies
from nbtrain.analyses.diagnosing.trials import gather
from nbtrain.analyses.diagnosing.verdicts import Finding, beats_guessing, decide
from nbtrain.analyses.extrapolation import extrapolation, place_of
from nbtrain.analyses.probing.region import region_of
from nbtrain.analyses.probing.subjects import unmoved
from nbtrain.analyses.result import Result
from nbtrain.charts import Chart, number, percent
from nbtrain.errors import counted
from nbtrain.options import Option
from nbtrain.training.member import Member
from nbtrain.training.snapshot import Snapshot

_FEWEST_OUTSIDE = 3
_WORSE_OUTSIDE, _WORSE_OVERALL = 1.7, 1.3  # times the held-out RMS error
_NEGLIGIBLE = 0.03  # a rise in RMS error, as a share of the guess's
_BLOWN_UP = 3  # times the lowest training loss


@analysis("Diagnosis", "Diagnosis", 0, "layers", slow=True)
def diagnosis(
    snapshot: Snapshot,
    *,
    acceptable_error: Annotated[
        float | None, Option("The largest RMSE that will do; for classes, the largest share of wrong rows.", 0)
    ] = None,
) -> Result:
    """Say whether the model is good and, if it is not, why not and what to change.

    Errors alone cannot tell noise from a poor fit, so short trials train on, restart, widen and restrain the network.
    The simplest one that does clearly better on the validation rows names the fault, and its settings are the remedy.
    Test rows are read only once the model is found good, to see whether it extrapolates.

    Parameters
    ----------
    acceptable_error : float, optional
        The largest validation RMSE that will do or, for classes, the largest share of wrong rows. A model above it
        is never good, and one within it needs no trials.

    Returns
    -------
    Result
        The values are ``verdict`` ("good", "unfinished", "diverged", "local_minimum", "underfitting", "overfitting"
        or "extrapolation"; None for a constant target), ``remedy`` (keywords for ``run.retrain``, empty where there
        is none) and ``region`` (where data are needed). The table is the evidence: the ``train`` and ``validation``
        RMSE of the model, of guessing and of each trial.
    """
    values: dict[str, Any] = {"verdict": None, "remedy": {}, "region": ""}
    if all(constant := [unmoved(snapshot, n, 1) for n in range(len(snapshot.problem.decoding.names))]):
        return Result(pd.DataFrame(), values, constant[0], [Chart("Diagnosis", [], note=constant[0], width=2)])
    judge = Judge(snapshot)
    evidence = gather(snapshot, judge, with_trials=False)
    error = max(each.wrong if evidence.classes else each.held for each in (evidence.model, evidence.unseen))
    useless = not beats_guessing(evidence, evidence.unseen)
    too_large = acceptable_error is not None and error > acceptable_error
    if blown := _divergence(snapshot):
        finding, reading = Finding("diverged"), blown
    else:
        if acceptable_error is None or too_large or useless:
            if "diagnosis" not in snapshot.memo:
                snapshot.memo["diagnosis"] = gather(snapshot, judge)
            evidence = snapshot.memo["diagnosis"]
        finding = decide(evidence, useless or too_large)
        reading = sentences(
            _reading(snapshot, evidence, finding),
            _against_guessing(evidence) if useless else "",
            "" if acceptable_error is None else _against_limit(evidence, error, acceptable_error),
        )
    if finding.verdict == "good" and (outside := _extrapolation(snapshot, judge, evidence)):
        finding, (values["region"], reading) = Finding("extrapolation"), outside
    actions = remedies(snapshot, finding, evidence.trials)
    values |= {"verdict": finding.verdict, "remedy": dict(actions[0].keywords) if actions else {}}
    table, charts = exhibits(snapshot, evidence, finding.verdict, None if evidence.classes else acceptable_error)
    return Result(table, values, sentences(reading, _footing(judge)), charts, {}, actions)


def _divergence(snapshot: Snapshot) -> str:
    """Say how training blew up, if it did."""
    for member in filter(_blew_up, snapshot.chosen):
        losses = member.history.column("train_loss")
        end = f"{number(losses[-1])}" if math.isfinite(losses[-1]) else "beyond any number"
        rate = getattr(member.recipe.trainer, "learning_rate", None)
        return sentences(
            f"Diverged: the training loss began at {number(losses[0])}, and by epoch {member.epoch:,} it was {end}.",
            f"The learning rate of {number(rate)} is the likely cause." if rate else "",
        )
    return ""


def _blew_up(member: Member) -> bool:
    losses = member.history.column("train_loss")
    if member.stop == "diverged" or member.stage:  # a later stage has another loss, which may well start higher
        return member.stop == "diverged"
    lately = np.median(losses[-max(len(losses) // 4, 1) :])
    return bool(lately > losses[0] and losses[-1] > losses[0] and losses.max() > _BLOWN_UP * losses.min())


def _extrapolation(snapshot: Snapshot, judge: Judge, evidence: Evidence) -> tuple[str, str] | None:
    """Return the region and a reading, if test rows outside the training data do clearly worse than held-out rows."""
    if not len(rows := snapshot.rows("test")):
        return None
    judged, squares = extrapolation(snapshot).table, judge.squares(judge.outputs(snapshot, rows), rows)
    outside, usual = judged["outside"].to_numpy(), max(evidence.model.held, evidence.unseen.held)
    if outside.sum() < _FEWEST_OUTSIDE:
        return None
    there, overall = math.sqrt(squares[outside].mean()), math.sqrt(squares.mean())
    repeated = np.count_nonzero(squares[outside] > (_WORSE_OUTSIDE * usual) ** 2) >= _FEWEST_OUTSIDE
    worse = overall > max(_WORSE_OVERALL * usual, usual + _NEGLIGIBLE * evidence.guess.held)
    if not (repeated and worse and there > _WORSE_OUTSIDE * usual):
        return None
    region = region_of(snapshot)
    where = place_of(region, region.values[rows[outside]], judged[outside])
    return where, (
        f"Extrapolation: the model is sound where it was trained, but {outside.sum():,} of the {len(rows):,} test rows "
        f"lie outside the training data, and their RMSE is {number(there)} against {number(usual)} on "
        f"validation rows. Retraining cannot mend that: collect data at {where}."
    )


def _reading(snapshot: Snapshot, evidence: Evidence, finding: Finding) -> str:
    verdict, trial = finding
    model = evidence.unseen if verdict == "overfitting" else evidence.model
    held_out = "cross-validated" if _rests_on_folds(evidence, finding) else "on validation rows"
    if evidence.folded and _rests_on_folds(evidence, finding):
        model = evidence.folded.model
    rmse = "RMSE of the probabilities" if evidence.classes else "RMSE"
    rmse = f"with these settings, {rmse}" if verdict == "overfitting" and model is not evidence.model else rmse
    state = f"{rmse} is {number(model.train)} on training rows and {number(model.held)} {held_out}"
    if verdict == "good":
        best = min((each.errors.held for each in evidence.trials), default=None)
        rivals = f"The best of {len(evidence.trials)} trials got {number(best or 0)}"
        if best is not None and best < 0.8 * evidence.unseen.held:
            rivals += ", a gain too small beside the error of guessing, or too uncertain, to show a fault"
        return sentences(
            f"Good: {rmse} is {number(evidence.model.train)} on training rows and {number(evidence.unseen.held)} on "
            f"validation rows, where guessing gets {number(evidence.guess.held)}.",
            f"Validation accuracy is {percent(1 - evidence.unseen.wrong)}." if evidence.classes else "",
            "" if best is None else f"{rivals}.",
        )
    opening = {
        "unfinished": f"Unfinished: after {counted(snapshot.epoch, 'epoch')}, {state}.",
        "local_minimum": f"Local minimum: {state}.",
        "underfitting": f"Underfitting: {state}.",
        "overfitting": f"Overfitting: {state}.",
    }[verdict]
    if trial is None:
        if verdict == "unfinished":
            return f"{opening} The error is still falling fast."
        return f"{opening} No trial did clearly better, so it may take more rows or more telling inputs."
    how = {"unfinished": "Training on", "local_minimum": f"The {trial.name}"}.get(
        trial.cause, f"A trial with {trial.name}"
    )
    if trial.errors.held >= model.held:
        return f"{opening} {how} got {number(trial.errors.train)} and {number(trial.errors.held)}. More rows may help."
    return f"{opening} {how} brought the latter down to {number(trial.errors.held)}."


def _rests_on_folds(evidence: Evidence, finding: Finding) -> bool:
    return evidence.folded is not None and any(trial is finding.trial for trial in evidence.folded.trials)


def _against_guessing(evidence: Evidence) -> str:
    if evidence.classes:
        own, guess = (percent(1 - each.wrong) for each in (evidence.unseen, evidence.guess))
        return f"The model is not clearly better than always giving the commonest class: {own} right against {guess}."
    return f"The model is not clearly better than always giving the mean, which gets {number(evidence.guess.held)}."


def _against_limit(evidence: Evidence, error: float, limit: float) -> str:
    write = percent if evidence.classes else number
    return f"Its error of {write(error)} is {'above' if error > limit else 'within'} the acceptable {write(limit)}."


def _footing(judge: Judge) -> str:
    """Say what the verdict stands on, where that is not simply the run's own rows."""
    return sentences(
        "Errors are those of closed-loop simulation." * judge.simulates,
        f"For want of validation rows, {counted(len(judge.held), 'row')} stood in for them." * judge.borrowed,
        f"Trials trained on {len(judge.train):,} of the training rows." * judge.sampled,
    )
