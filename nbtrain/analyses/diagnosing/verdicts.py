"""The rules that turn evidence into a verdict."""

from typing import Literal, NamedTuple, TypeAlias

from nbtrain.analyses.diagnosing.evidence import Cause, Errors, Evidence, Trial

Verdict: TypeAlias = Cause | Literal["good", "diverged", "extrapolation"]


class _Proof(NamedTuple):
    """What a trial must show on the held-out rows."""

    gain: float  # as a share of the model's RMS error
    worth: float  # the same gain, as a share of the error of guessing
    sureness: float  # Student's t


_CLEAR = _Proof(0.2, 0.025, 2)
_SLIGHT = _Proof(0.05, 0, 1)  # where the model is known not to do
_BY_FAR = 0.6  # a trial's RMS error, as a share of the model's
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
    likely = errors.held < 0.99 * guess.held and evidence.sureness(guess, errors) > _SLIGHT.sureness
    return likely or errors.held < 0.7 * guess.held


def decide(evidence: Evidence, wanting: bool) -> Finding:
    """Name what holds a model back. One that is `wanting` is known not to do, so something must."""
    finding = _shown(evidence, _CLEAR)
    if finding.trial or not wanting:
        return finding
    if (finding := _shown(evidence, _SLIGHT)).trial:
        return finding
    unseen = evidence.unseen
    if unseen.held > _GAP * unseen.train:
        return Finding("overfitting")
    return Finding("unfinished" if finding.verdict == "unfinished" else "underfitting")


def _shown(evidence: Evidence, proof: _Proof) -> Finding:
    model, folded = evidence.model, evidence.folded
    # Beside cross-validation, a few held-out rows count only if the model does poorly on them.
    poor = evidence.unseen.held > _POOR * evidence.guess.held
    for source in [evidence] if folded is None else [folded, evidence] if poor else [folded]:
        restrained = [trial for trial in source.trials if trial.cause == "overfitting"]
        best = min(restrained, key=lambda trial: trial.errors.held, default=None)
        if best and _overfits(source, best, proof):
            return Finding("overfitting", best)
    gains = [
        (trial, model.held**2 - trial.errors.held**2)
        for trial in evidence.trials
        if trial.errors.train < (1 - proof.gain / 2) * model.train and _helps(evidence, model, trial, proof)
    ]
    for trial, gain in gains:
        if gain >= _MOST_OF * max(each for _, each in gains) or (trial.cause == "unfinished" and evidence.cut_short):
            # A restrained network that fits the training rows better has only found a better minimum.
            return Finding("local_minimum" if trial.cause == "overfitting" else trial.cause, trial)
    return Finding("unfinished" if evidence.falling else "good")


def _overfits(evidence: Evidence, restrained: Trial, proof: _Proof) -> bool:
    """Tell whether the model fits the training rows closer than a restrained network, and pays for it.

    Few held-out rows prove little, so the more it has memorised, the less proof is asked of them.
    """
    own = evidence.unseen
    if own.held <= (1 + proof.gain) * own.train or own.train >= restrained.errors.train:
        return False
    if own.train < _MEMORISED * restrained.errors.train and own.held > _GAP * own.train:
        glaring = own.held > max(_WIDE_GAP * own.train, _POOR * evidence.guess.held)
        return glaring or _helps(evidence, own, restrained, proof._replace(gain=_SLIGHT.gain, sureness=0))
    return _helps(evidence, own, restrained, proof._replace(sureness=proof.sureness / 2))


def _helps(evidence: Evidence, model: Errors, trial: Trial, proof: _Proof) -> bool:
    before, after, guess = model.held, trial.errors.held, evidence.guess.held
    if evidence.classes:  # by the square, because sharper probabilities for rows that are right already gain nothing
        worth = before**2 - after**2 > 2 * proof.worth * guess**2
    else:
        worth = before - after > proof.worth * guess
    if trial.errors.train < _BY_FAR * model.train and after < _BY_FAR * before:  # the training rows bear it out
        proof = proof._replace(sureness=min(proof.sureness, _SLIGHT.sureness))
    return worth and after < (1 - proof.gain) * before and evidence.sureness(model, trial.errors) > proof.sureness
