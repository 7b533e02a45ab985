"""The rules that turn evidence into a verdict."""

from typing import Literal, NamedTuple, TypeAlias

from nbtrain.analyses.evidence import Cause, Errors, Evidence, Trial

Verdict: TypeAlias = Cause | Literal["good", "diverged", "extrapolation"]

_CLEAR = 0.2  # the share by which a trial must lower the RMS error
_SLIGHT = 0.05  # the same, where the model is known not to do
_NEGLIGIBLE, _NEGLIGIBLE_FOR_CLASSES = 0.02, 0.08  # a gain in RMS error, as a share of the guess's
_SURE, _LIKELY = 2.0, 1.0  # Student's t
_MOST_OF = 0.7  # of the best gain in squared error: the simplest trial with this much names the cause
_GAP = 1.5  # held-out RMS error over training error
_MEMORISED = 0.4  # training error, as a share of a restrained network's


class Finding(NamedTuple):
    """A verdict, and the trial that shows it, if one does."""

    verdict: Verdict
    trial: Trial | None = None


def beats_guessing(evidence: Evidence, errors: Errors) -> bool:
    """Tell whether a model does better on held-out rows than the mean, or the commonest class."""
    guess = evidence.guess
    if errors.wrong >= guess.wrong:
        return False
    likely = errors.held < 0.99 * guess.held and evidence.sureness(guess, errors) > _LIKELY
    return likely or errors.held < 0.7 * guess.held


def decide(evidence: Evidence, wanting: bool) -> Finding:
    """Name what holds a model back. One that is `wanting` is known not to do, so something must."""
    finding = _shown(evidence, _CLEAR, _SURE)
    if finding.trial or not wanting:
        return finding
    if (finding := _shown(evidence, _SLIGHT, _LIKELY)).trial:
        return finding
    unseen = evidence.unseen
    if unseen.held > _GAP * unseen.train:
        return Finding("overfitting")
    return Finding("unfinished" if finding.verdict == "unfinished" else "underfitting")


def _shown(evidence: Evidence, least: float, sure: float) -> Finding:
    model, unseen = evidence.model, evidence.unseen
    restrained = [trial for trial in evidence.trials if trial.cause == "overfitting"]
    if restrained and unseen.held > (1 + least) * unseen.train:
        best = min(restrained, key=lambda trial: trial.errors.held)
        closer = unseen.train < best.errors.train  # or else the trial wins by fitting more, not less
        memorised = unseen.train < _MEMORISED * best.errors.train and unseen.held > _GAP * unseen.train
        if closer and (
            _helps(evidence, unseen, best, least, sure / 2)
            or (memorised and _helps(evidence, unseen, best, _SLIGHT, 0))
        ):
            return Finding("overfitting", best)
    closer_fits = [
        trial
        for trial in evidence.trials
        if trial.errors.train < (1 - least / 2) * model.train and _helps(evidence, model, trial, least, sure)
    ]
    if not closer_fits:
        return Finding("unfinished" if evidence.falling else "good")
    enough = _MOST_OF * max(model.held**2 - trial.errors.held**2 for trial in closer_fits)
    for trial in closer_fits:
        if model.held**2 - trial.errors.held**2 >= enough or (trial.cause == "unfinished" and evidence.cut_short):
            break
    return Finding("local_minimum" if trial.cause == "overfitting" else trial.cause, trial)


def _helps(evidence: Evidence, model: Errors, trial: Trial, least: float, sure: float) -> bool:
    negligible = (_NEGLIGIBLE_FOR_CLASSES if evidence.classes else _NEGLIGIBLE) * evidence.guess.held
    gain = model.held - trial.errors.held
    return gain > max(least * model.held, negligible * least / _CLEAR) and evidence.sureness(model, trial.errors) > sure
