"""How often a strong output has its target's sign."""

from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.agreement import Pairs, pairs_in, parted
from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.axes import round_up
from nbtrain.analyses.result import Result, Slider
from nbtrain.analyses.selection import output_choice, output_number, remembered
from nbtrain.analyses.wording import joined, rows_of, sentences
from nbtrain.arrays import Floats, Integers
from nbtrain.charts import Axis, Chart, Line, Mark, Points, Rule, Sets, number, percent
from nbtrain.options import Option
from nbtrain.training.snapshot import Snapshot

_LEAST_CALLS = 5  # a hit rate of fewer is not drawn


class _Calls(NamedTuple):
    """The sorted magnitudes of the outputs with the right sign and with the wrong one, and the targets' signs."""

    right: Floats
    wrong: Floats
    ups: int
    downs: int

    @classmethod
    def of(cls, pairs: Pairs) -> "_Calls":
        sizes, agree = np.abs(pairs.outputs), np.sign(pairs.outputs) == np.sign(pairs.targets)
        ups, downs = int((pairs.targets > 0).sum()), int((pairs.targets < 0).sum())
        return cls(np.sort(sizes[agree]), np.sort(sizes[~agree]), ups, downs)

    def counts(self, thresholds: Floats | float) -> Integers:
        """Return the correct, the wrong and the ignored."""
        correct, wrong = (len(each) - np.searchsorted(each, thresholds, "right") for each in (self.right, self.wrong))
        return np.array([correct, wrong, len(self.right) + len(self.wrong) - correct - wrong])


@analysis("Up or down", "Fit", 30, "numbers")
def threshold(
    snapshot: Snapshot,
    *,
    threshold: Annotated[float, Option("Outputs no further than this from zero are ignored.", 0)] = 0.0,
    split: Split = "all",
    output: Output = None,
) -> Result:
    """For a target that goes up or down, count how often an output beyond a threshold has the target's sign.

    A higher threshold makes fewer calls. If the model knows when it is sure, more of them are right.

    Parameters
    ----------
    threshold : float
        Outputs whose magnitude is this or less are ignored.
    split : {"all", "train", "validation", "test"}
        The rows to count.
    output : str, optional
        The target; the first by default.

    Returns
    -------
    Result
        Its values are ``threshold``, ``correct``, ``wrong``, ``ignored``, ``hit_rate`` (the share of calls that
        are correct) and ``coverage`` (the share of rows that get a call). Its table has the last five by part.
    """
    picked = output_number(snapshot, output)
    name = snapshot.problem.decoding.names[picked]

    def sort() -> dict[str, _Calls]:
        return {part: _Calls.of(each) for part, each in parted(snapshot, pairs_in(snapshot, split, picked)).items()}

    calls = remembered(snapshot, f"threshold {split} {picked}", sort)
    counts = np.array([each.counts(threshold) for each in calls.values()])
    table = pd.DataFrame(_scored(counts.T), pd.Index(calls, name="split"))
    values = {"threshold": threshold} | {key: value.item() for key, value in _scored(counts.sum(axis=0)).items()}
    reach = round_up(max(float(sizes[-1]) for each in calls.values() for sizes in each[:2] if len(sizes)) or 1)
    x = Axis(f"threshold, {name}", limits=(0, max(reach, threshold)))
    charts = [
        _chart(calls, "hit_rate", "Hit rate", "calls that are correct", threshold, x),
        _chart(calls, "coverage", "Coverage", "rows that get a call", threshold, x),
    ]
    controls = {"threshold": Slider(threshold, 0, max(reach, threshold)), "output": output_choice(snapshot, picked)}
    return Result(table, values, _reading(calls, counts, name, split, threshold), charts, controls, show_table=True)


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
        marks.append(
            Line(steps, np.where(enough, _scored(counts)[score], np.nan), part, part, sets=Sets("threshold", steps))
        )
        marks.append(Points([threshold], [_scored(each.counts(threshold))[score]], part, size="large"))
    return Chart(title, marks, x, Axis(label, limits=(0, 1.03), percent=True))


def _reading(calls: dict[str, _Calls], counts: Integers, name: str, split: str, threshold: float) -> str:
    ups, downs = sum(each.ups for each in calls.values()), sum(each.downs for each in calls.values())
    if not (ups and downs):
        return (
            f'"{name}" is never {"negative" if ups else "positive"} in {rows_of(split, counts.sum())}, so its sign says nothing. '
            "This check is for targets that go up and down, such as changes or returns."
        )
    made = int(counts[:, :2].sum())
    if not made:
        return f'No output for "{name}" goes beyond ±{number(threshold)}, so all {rows_of(split)} are ignored.'
    rates = [
        f"{percent(correct / (correct + wrong))} of {correct + wrong:,} on {rows_of(part)}"
        for part, (correct, wrong, _) in zip(calls, counts.tolist(), strict=True)
        if correct + wrong
    ]
    return sentences(
        f'Outputs for "{name}" beyond ±{number(threshold)} make a call on {percent(made / counts.sum())} of the '
        f"{rows_of(split)}, with the right sign in {joined(rates)}.",
        f"Always calling {'up' if ups >= downs else 'down'} would be right for {percent(max(ups, downs) / counts.sum())}.",
    )
