"""The rules that turn evidence into a verdict."""

from typing import Literal, NamedTuple, TypeAlias

from nbtrain.analyses.evidence import Cause, Errors, Evidence, Trial

Verdict: TypeAlias = Cause | Literal["good", "diverged", "extrapolation"]

_CLEAR = 0.2  # the share by which a trial must lower the RMS error
_SLIGHT = 0.05  # the same, where the model is known not to do
_NEGLIGIBLE, _NEGLIGIBLE_FOR_CLASSES = 0.02, 0.08  # a gain in RMS error, as a share of the guess's
_SURE, _LIKELY = 2.0, 1.0  # Student's t
_MOST_OF = 0.7  # of the best gain in squared error: the simplest trial with this much names the cause
_GAP, _WIDE_GAP = 1.5, 5  # held-out RMS error over training error
_POOR = 0.4  # held-out RMS error, as a share of the guess's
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
    model, restrained = evidence.model, [trial for trial in evidence.trials if trial.cause == "overfitting"]
    best = min(restrained, key=lambda trial: trial.errors.held, default=None)
    if best and _overfits(evidence, best, least, sure):
        return Finding("overfitting", best)
    gains = [
        (trial, model.held**2 - trial.errors.held**2)
        for trial in evidence.trials
        if trial.errors.train < (1 - least / 2) * model.train and _helps(evidence, model, trial, least, sure)
    ]
    for trial, gain in gains:
        if gain >= _MOST_OF * max(each for _, each in gains) or (trial.cause == "unfinished" and evidence.cut_short):
            # A restrained network that fits the training rows better has only found a better minimum.
            return Finding("local_minimum" if trial.cause == "overfitting" else trial.cause, trial)
    return Finding("unfinished" if evidence.falling else "good")


def _overfits(evidence: Evidence, restrained: Trial, least: float, sure: float) -> bool:
    """Tell whether the model fits the training rows closer than a restrained network, and pays for it.

    Few held-out rows prove little, so the more it has memorised, the less proof is asked of them.
    """
    own = evidence.unseen
    if own.held <= (1 + least) * own.train or own.train >= restrained.errors.train:
        return False
    if own.train < _MEMORISED * restrained.errors.train and own.held > _GAP * own.train:
        glaring = own.held > max(_WIDE_GAP * own.train, _POOR * evidence.guess.held)
        return glaring or _helps(evidence, own, restrained, _SLIGHT, 0)
    return _helps(evidence, own, restrained, least, sure / 2)


def _helps(evidence: Evidence, model: Errors, trial: Trial, least: float, sure: float) -> bool:
    negligible = (_NEGLIGIBLE_FOR_CLASSES if evidence.classes else _NEGLIGIBLE) * evidence.guess.held
    gain = model.held - trial.errors.held
    return gain > max(least * model.held, negligible * least / _CLEAR) and evidence.sureness(model, trial.errors) > sure
