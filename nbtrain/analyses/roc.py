"""The ROC curve, and what a threshold on it does."""

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from nbtrain.analyses.analysis import Output, Split, analysis
from nbtrain.analyses.common.paired_test import share_interval
from nbtrain.analyses.common.selection import filled_parts, output_choice, output_number, remembered, tuning_part
from nbtrain.analyses.common.wording import joined, rows_of, score_text, sentences
from nbtrain.analyses.confusion import matrix_chart, rows_with_chances
from nbtrain.analyses.result import Action, Result, Slider
from nbtrain.analyses.scoring.roc_curve import RocCurve, grade
from nbtrain.charts import Axis, Bars, Chart, Line, Mark, Points, Rule, Segments, Sets, number, percent
from nbtrain.options import Option
from nbtrain.problems.classification import Classification
from nbtrain.training.snapshot import Snapshot

_BINS = 20
_SHARES = -0.02, 1.02


@analysis("ROC curve", "Fit", 10, "classes")
def roc(
    snapshot: Snapshot,
    *,
    threshold: Annotated[float | None, Option("The probability from which a row counts as the class.", 0, 1)] = None,
    split: Split = "all",
    output: Output = None,
    false_positive_cost: Annotated[float, Option("The cost of a false alarm.", 1e-6, 1e9, log=True)] = 1.0,
    false_negative_cost: Annotated[float, Option("The cost of a miss.", 1e-6, 1e9, log=True)] = 1.0,
) -> Result:
    """Trade hits against false alarms for one class, by moving a threshold or dragging along the curve.

    The area under the curve is 1 for a perfect model and 0.5 for a guess. The suggested threshold has the least
    cost on the validation rows. The reliability plot shows whether the probabilities can be taken at their word.

    Parameters
    ----------
    threshold : float, optional
        A row counts as the class when its probability is at least this. The run's own by default, or else 0.5.
    split : {"all", "train", "validation", "test"}
        The rows to count.
    output : optional
        The class to tell from the rest. Of two, it is the second by default.
    false_positive_cost, false_negative_cost : float
        The costs of a false alarm and of a miss, for the suggestion.

    Returns
    -------
    Result
        Its table is the curve. Its values are ``auc``, ``grade``, each part's area such as ``test_auc``,
        ``threshold``, ``sensitivity``, ``specificity``, ``precision``, ``accuracy``, ``calibration_error`` and
        ``suggested_threshold``.
    """
    assert isinstance(snapshot.problem, Classification)
    decoding, positive = snapshot.problem.decoding, output_number(snapshot, output)
    if threshold is None:
        threshold = 0.5 if decoding.threshold is None or decoding.positive != positive else decoding.threshold
    name = decoding.names[positive]
    names = name, decoding.names[1 - positive] if len(decoding.names) == 2 else "the rest"
    curve = _curve(snapshot, split, positive)
    curves = {part: _curve(snapshot, part, positive) for part in filled_parts(snapshot)}
    counts, tuning = curve.counts(threshold), tuning_part(snapshot)
    costs = false_positive_cost, false_negative_cost
    suggested = None if math.isnan(curves[tuning].area) else curves[tuning].cheapest(*costs)
    stated, observed, sizes = curve.reliability
    values: dict[str, Any] = {
        "auc": curve.area,
        "grade": grade(curve.area),
        **{f"{part}_auc": each.area for part, each in curves.items()},
        "threshold": threshold,
        "sensitivity": float(counts[0, 0] / counts[:, 0].sum()),
        "specificity": float(counts[1, 1] / counts[:, 1].sum()),
        "precision": float(counts[0, 0] / counts[0].sum()),
        "accuracy": float(counts.trace() / counts.sum()),
        "calibration_error": float(np.abs(stated - observed) @ sizes / sizes.sum()),
        "suggested_threshold": suggested,
    }
    rates = ", ".join(f"{key} {percent(values[key])}" for key in ("sensitivity", "specificity", "precision"))
    charts = [
        _curve_chart(curves, split, threshold, name),
        _score_chart(curve, threshold, names),
        replace(matrix_chart(f"At a threshold of {number(threshold)}", counts, names), note=rates.capitalize()),
        _reliability_chart(curve, name),
    ]
    charts = [replace(chart, height=0.8) for chart in charts]  # so that all four follow the slider on one screen
    reading = _reading(curve, curves, split, threshold, name)
    actions = []
    if suggested is not None:
        if not np.array_equal(curves[tuning].counts(suggested), curves[tuning].counts(threshold)):
            (_, alarms), (misses, _) = curves[tuning].counts(suggested).tolist()
            reading += (
                f" On the {rows_of(tuning)}, a threshold of {suggested:g} costs least, with misses on {misses:,} rows "
                f"and false alarms on {alarms:,}."
            )
        actions.append(_adopting(f"Adopt the suggested {suggested:g}", suggested, name))
    actions.append(_adopting("Adopt this threshold", threshold, name))
    controls = {
        "threshold": Slider(threshold, 0, 1),
        "output": output_choice(snapshot, positive),
        "false_positive_cost": Slider(costs[0], min(costs[0], 1), max(costs[0], 100), log=True),
        "false_negative_cost": Slider(costs[1], min(costs[1], 1), max(costs[1], 100), log=True),
    }
    return Result(curve.table.copy(deep=False), values, reading, charts, controls, actions)


def _curve(snapshot: Snapshot, split: str, positive: int) -> RocCurve:
    def count() -> RocCurve:
        assert isinstance(snapshot.problem, Classification)
        rows = rows_with_chances(snapshot, split)
        return RocCurve.of(snapshot.outputs[:, positive][rows], snapshot.problem.classes[rows] == positive)

    return remembered(snapshot, f"roc {split} {positive}", count)


def _adopting(label: str, threshold: float, name: str) -> Action:
    keywords = {"threshold": threshold, "positive": name}
    return Action(label, "with_threshold", keywords, f'Predict "{name}" from a probability of {threshold:g} up.')


def _reading(curve: RocCurve, curves: dict[str, RocCurve], split: str, threshold: float, name: str) -> str:
    if math.isnan(curve.area):
        return (
            f'{"All" if curve.positives else "None"} of the {rows_of(split)} are "{name}", so they have no ROC curve.'
        )
    areas = [
        f"{score_text(each.area)} ({grade(each.area)}) on {rows_of(part)}"
        for part, each in curves.items()
        if split in (part, "all") and not math.isnan(each.area)
    ]
    (hits, alarms), _ = curve.counts(threshold).tolist()
    return sentences(
        f'The area under the curve for "{name}" is {joined(areas) or score_text(curve.area)}.',
        "Every row has the same score, so no threshold tells them apart." * (len(curve.thresholds) == 2),
        f"A threshold of {number(threshold)} catches {hits:,} of its {rows_of(split, curve.positives)} "
        f"({percent(hits / curve.positives)}), with a false alarm on {alarms:,} of the other {curve.negatives:,} "
        f"({percent(alarms / curve.negatives)}).",
    )


def _curve_chart(curves: dict[str, RocCurve], split: str, threshold: float, name: str) -> Chart:
    lines: list[Mark] = [Line([0, 1], [0, 1], "muted", dashed=True)]
    points: list[Mark] = []
    for part, curve in curves.items():
        if math.isnan(curve.area):
            continue
        counted = split in (part, "all")
        drag = Sets("threshold", np.minimum(curve.thresholds[curve.outline], 1), nearest="xy") if counted else None
        label = f"{part} {score_text(curve.area)}"
        lines.append(Line(*curve.rates(curve.outline), part, label, faint=not counted, sets=drag))
        if counted:
            points.append(Points(*curve.rates(np.searchsorted(curve.thresholds, [threshold])), part, size="large"))
    x = Axis("false positive rate (1 - specificity)", limits=_SHARES, percent=True)
    y = Axis("true positive rate (sensitivity)", limits=_SHARES, percent=True)
    return Chart(f'ROC curve for "{name}"', lines + points, x, y)


def _score_chart(curve: RocCurve, threshold: float, names: tuple[str, str]) -> Chart:
    centres, steps = (np.arange(_BINS) + 0.5) / _BINS, np.arange(101) / 100
    marks: list[Mark] = [
        Bars(centres, counts / counts.sum(), color, name, width=1 / _BINS, overlaid=True)
        for counts, name, color in zip(curve.binned(_BINS), names, ("accent", "muted"), strict=True)
    ]
    marks.append(Line(steps, np.zeros(len(steps)), "muted", faint=True, sets=Sets("threshold", steps)))
    marks.append(Rule(x=threshold, color="ink", label="threshold"))
    x = Axis(f'probability of "{names[0]}"', limits=_SHARES)
    return Chart("Scores of each class", marks, x, Axis("share of the class", percent=True))


def _reliability_chart(curve: RocCurve, name: str) -> Chart:
    stated, observed, sizes = curve.reliability
    low, high = share_interval(observed, sizes)
    marks: list[Mark] = [
        Line([0, 1], [0, 1], "muted", "calibrated", dashed=True),
        Segments(stated, low, stated, high, "accent", "95% interval"),
        Points(stated, observed, "accent", "observed"),
    ]
    x = Axis(f'probability of "{name}"', limits=_SHARES)
    return Chart("Reliability", marks, x, Axis(f'share that is "{name}"', limits=_SHARES, percent=True))
