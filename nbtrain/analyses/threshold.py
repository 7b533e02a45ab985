"""How often a strong output points the right way."""

from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.axes import round_up
from nbtrain.analyses.common.paired_test import share_interval
from nbtrain.analyses.common.selection import by_part, output_choice, output_number, remembered
from nbtrain.analyses.common.wording import joined, rows_of
from nbtrain.analyses.confusion import rows_with_chances
from nbtrain.analyses.result import Result, Slider
from nbtrain.analyses.scoring.agreement import pairs_in
from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.charts import Axis, Chart, Line, Mark, Points, Rule, Sets, number, percent
from nbtrain.options import Option
from nbtrain.problems.classification import Classification
from nbtrain.training.snapshot import Snapshot

_LEAST_CALLS = 5  # a hit rate of fewer is not drawn


class _Calls(NamedTuple):
    """The sorted strengths of the right calls and of the wrong ones."""

    right: Floats
    wrong: Floats

    def counts(self, thresholds: Floats | float) -> Integers:
        """Return the correct, the wrong and the ignored."""
        correct, wrong = (len(each) - np.searchsorted(each, thresholds, "right") for each in self)
        return np.array([correct, wrong, len(self.right) + len(self.wrong) - correct - wrong])


class _Question(NamedTuple):
    """Each part's calls, with words for what is thresholded, and the answer that is right most often."""

    calls: dict[str, _Calls]
    strength: str
    usual: str
    usual_share: float
    one_sided: bool


@analysis("Threshold check", "Fit", 30, "layers")
def threshold(
    snapshot: Snapshot,
    *,
    threshold: Annotated[float, Option("Outputs no stronger than this are ignored.", 0)] = 0.0,
    split: Split = "all",
    output: Output = None,
) -> Result:
    """For a target that goes up or down, count how often an output beyond a threshold has the target's sign.

    A higher threshold makes fewer calls. If the model knows when it is sure, more of them are right. For classes,
    the output is the likeliest class's lead in probability over the next.

    Parameters
    ----------
    threshold : float
        Outputs whose magnitude is this or less are ignored.
    split : {"all", "train", "validation", "test"}
        The rows to count.
    output : str, optional
        The numeric target; the first by default.

    Returns
    -------
    Result
        Its values are ``threshold``, ``correct``, ``wrong``, ``ignored``, ``hit_rate`` (the share of calls that
        are correct) and ``coverage`` (the share of rows that get a call). Its table has the last five by part.
    """
    picked, classes = output_number(snapshot, output), "classes" in snapshot.capabilities
    question = remembered(
        snapshot,
        f"threshold {split} {picked}",
        lambda: _of_classes(snapshot, split) if classes else _of_numbers(snapshot, split, picked),
    )
    calls = question.calls
    counts = np.array([each.counts(threshold) for each in calls.values()])
    table = pd.DataFrame(_scored(counts.T), pd.Index(list(calls), name="split"))
    values = {"threshold": threshold} | {key: value.item() for key, value in _scored(counts.sum(axis=0)).items()}
    strongest = max(float(sizes[-1]) for each in calls.values() for sizes in each if len(sizes))
    reach = max(round_up(strongest or 1), threshold)
    x = Axis(f"threshold on {question.strength}", limits=(0, reach))
    charts = [
        _chart(calls, "hit_rate", "Hit rate", "calls that are correct", threshold, x),
        _chart(calls, "coverage", "Coverage", "rows that get a call", threshold, x),
    ]
    controls = {
        "threshold": Slider(threshold, 0, reach),
        "output": None if classes else output_choice(snapshot, picked),
    }
    return Result(table, values, _reading(question, counts, split, threshold), charts, controls, show_table=True)


def _of_numbers(snapshot: Snapshot, split: str, output: int) -> _Question:
    rows, targets, outputs = pairs_in(snapshot, split, output)
    calls = _sorted(snapshot, rows, np.abs(outputs), np.sign(outputs) == np.sign(targets))
    up, down = float((targets > 0).mean()), float((targets < 0).mean())
    strength = f'the size of "{snapshot.problem.decoding.names[output]}"'
    return _Question(calls, strength, "up" if up >= down else "down", max(up, down), not (up and down))


def _of_classes(snapshot: Snapshot, split: str) -> _Question:
    assert isinstance(snapshot.problem, Classification)
    rows, decoding = rows_with_chances(snapshot, split), snapshot.problem.decoding
    chances, true = snapshot.outputs[rows], snapshot.problem.classes[rows]
    second, first = np.partition(chances, -2, axis=1)[:, -2:].T
    calls = _sorted(snapshot, rows, first - second, chances.argmax(axis=1) == true)
    sizes = np.bincount(true[true >= 0], minlength=1)
    usual = f'"{decoding.names[sizes.argmax()]}"'
    return _Question(calls, f'the lead of the likeliest "{decoding.name}"', usual, sizes.max() / len(rows), False)


def _sorted(snapshot: Snapshot, rows: Integers, strengths: Floats, right: Mask) -> dict[str, _Calls]:
    return {
        part: _Calls(np.sort(strengths[within & right]), np.sort(strengths[within & ~right]))
        for part, within in by_part(snapshot, rows)
    }


def _scored(counts: Integers) -> dict[str, Integers | Floats]:
    correct, wrong, ignored = counts
    rates = {"hit_rate": correct / (correct + wrong), "coverage": (correct + wrong) / counts.sum(axis=0)}
    return {"correct": correct, "wrong": wrong, "ignored": ignored} | rates


def _chart(calls: dict[str, _Calls], score: str, title: str, label: str, threshold: float, x: Axis) -> Chart:
    steps = np.linspace(0, x.limits[1] or 1, 301)
    marks: list[Mark] = [Rule(x=threshold, color="ink", label="threshold")]
    for part, each in calls.items():
        counts = each.counts(steps)
        enough = (counts[:2].sum(axis=0) >= _LEAST_CALLS) | (score == "coverage")
        shares = np.where(enough, _scored(counts)[score], np.nan)
        marks.append(Line(steps, shares, part, part, sets=Sets("threshold", steps)))
        marks.append(Points([threshold], [_scored(each.counts(threshold))[score]], part, size="large"))
    return Chart(title, marks, x, Axis(label, limits=(0, 1.03), percent=True))


def _reading(question: _Question, counts: Integers, split: str, threshold: float) -> str:
    opening, made = f"A threshold of {number(threshold)} on {question.strength}", int(counts[:, :2].sum())
    if question.one_sided:
        return (
            f"The target never changes sign in {rows_of(split, counts.sum())}, so there is no direction to call from "
            f"{question.strength}. This check is for targets that go up and down, such as changes or returns."
        )
    if not made:
        return f"{opening} ignores all {rows_of(split, counts.sum())}."
    rates = [
        f"{percent(correct / (correct + wrong))} of {rows_of(part, correct + wrong)}"
        for part, (correct, wrong, _) in zip(question.calls, counts.tolist(), strict=True)
        if correct + wrong
    ]
    part, (correct, wrong, _) = [
        each for each in zip(question.calls, counts.tolist(), strict=True) if sum(each[1][:2])
    ][-1]
    low, high = share_interval(correct / (correct + wrong), correct + wrong)
    return (
        f"{opening} makes a call on {percent(made / counts.sum())} of the {rows_of(split)}, and is right for "
        f"{joined(rates)}. On {rows_of(part)} the true rate could be anything from {percent(low)} to "
        f"{percent(high)} (95% interval), and always calling {question.usual} would be right for "
        f"{percent(question.usual_share)}."
    )
