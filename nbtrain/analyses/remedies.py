"""From a finding to the settings that mend it."""

from typing import Any

from nbtrain.analyses.evidence import Trial
from nbtrain.analyses.result import Action
from nbtrain.analyses.verdicts import Finding
from nbtrain.training.session import retraining
from nbtrain.training.snapshot import Snapshot

_RESTARTS = 10
_FAST = "lm", "bayes", "lbfgs"
_LABELS = {
    "diverged": "Retrain with a safe trainer",
    "unfinished": "Retrain to the end",
    "local_minimum": "Retrain with {restarts} restarts",
    "underfitting": "Retrain with {name}",
    "overfitting": "Retrain with {name}",
}


def remedies(snapshot: Snapshot, finding: Finding, trials: list[Trial]) -> list[Action]:
    """Return the remedy, and then other things worth trying."""
    verdict, trial = finding
    if verdict not in _LABELS:
        return []
    rivals = sorted((each for each in trials if each.cause == verdict), key=lambda each: each.errors.held)
    trial = trial or next(iter(rivals), None)
    actions = [_retraining(snapshot, verdict, trial)]
    member = snapshot.chosen[0]
    if verdict == "overfitting":
        slower = [each for each in rivals if each.settings["trainer"] == "scg" and each is not trial]
        actions += [_retraining(snapshot, verdict, each) for each in slower]
        if len(snapshot.chosen) == 1 and (best := member.best.epoch) < member.kept.epoch:
            actions.append(Action(f"Go back to epoch {best}", "at", {"epoch": best}, "Validation error was lowest."))
    elif verdict == "diverged" and (rate := getattr(member.recipe.trainer, "learning_rate", None)):
        keywords = {"learning_rate": min(rate / 10, type(member.recipe.algorithm)().learning_rate)}  # type: ignore[attr-defined]
        actions.append(Action(f"Retrain at learning rate {keywords['learning_rate']:g}", "retrain", keywords))
    return actions


def _retraining(snapshot: Snapshot, verdict: str, trial: Trial | None) -> Action:
    """Ask for what the trial did, and lift any limit that would cut it short."""
    asked, trainer = retraining(snapshot, {}), snapshot.recipe.algorithm
    keywords: dict[str, Any] = dict(trial.settings) if trial else {}
    if verdict == "diverged":
        keywords["trainer"] = "lbfgs" if asked.trainer == "auto" else "auto"
    elif verdict in ("unfinished", "local_minimum") and trial and trial.cause != "overfitting":
        keywords = {name: value for name, value in keywords.items() if trainer.name not in _FAST or name == "patience"}
    if verdict == "local_minimum":
        keywords["restarts"] = min(max(_RESTARTS, 2 * asked.restarts), 1000)
    limits = {name: None for name in ("epochs", "goal", "time_limit") if getattr(asked, name) is not None}
    if verdict == "unfinished":
        ran_out = trainer.name in _FAST and snapshot.epoch >= trainer.epochs
        limits["epochs"] = 4 * snapshot.epoch if ran_out else None  # type: ignore[assignment]
    keywords |= limits
    label = _LABELS[verdict].format(name=trial.name if trial else "more nodes", restarts=keywords.get("restarts"))
    spelt = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
    return Action(label, "retrain", keywords, f"Train anew on the same rows, with {spelt}.")
