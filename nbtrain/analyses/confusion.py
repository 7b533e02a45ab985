"""Which classes are taken for which."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import Split, analysis
from nbtrain.analyses.common.selection import NothingToShow, by_part, rows_in
from nbtrain.analyses.common.wording import joined, rows_of, sentences
from nbtrain.analyses.result import Result
from nbtrain.arrays import Integers
from nbtrain.charts import Axis, Cells, Chart, Mark, Text, percent
from nbtrain.problems.classification import Classification
from nbtrain.training.snapshot import Snapshot

_UNSEEN = "(unseen)"
_MOST_DRAWN = 50
_MOST_WITH_RATES = 10


@analysis("Confusion matrix", "Fit", 0, "classes")
def confusion(snapshot: Snapshot, *, split: Split = "all") -> Result:
    """Count the rows of each target class (columns) by the class that the model gave them (rows).

    The diagonal is right and the rest is wrong. Recall is the share of a column that is right, and precision the
    share of a row. Click a cell to list its rows.

    Parameters
    ----------
    split : {"all", "train", "validation", "test"}
        The rows to use.

    Returns
    -------
    Result
        Its table holds the counts. Its values are ``accuracy``, ``balanced_accuracy`` (the mean recall),
        ``correct`` and ``wrong``.
    """
    problem = snapshot.problem
    assert isinstance(problem, Classification)
    rows, decoding = rows_with_chances(snapshot, split), problem.decoding
    given, true = decoding.choose(snapshot.outputs)[rows], problem.classes[rows]
    targets = decoding.index
    if (unseen := true < 0).any():
        true, targets = np.where(unseen, len(targets), true), pd.Index([*decoding.labels, _UNSEEN])
    shape = len(decoding.labels), len(targets)
    cells = given * shape[1] + true
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    right, sizes = given == true, counts.sum(axis=0)
    values = {
        "accuracy": float(right.mean()),
        "balanced_accuracy": float((counts.diagonal() / np.maximum(sizes[: shape[0]], 1)).sum() / (sizes > 0).sum()),
        "correct": int(right.sum()),
        "wrong": int((~right).sum()),
    }
    names = [*decoding.names, _UNSEEN][: shape[1]]
    accuracies = [f"{percent(right[within].mean())} of {rows_of(part)}" for part, within in by_part(snapshot, rows)]
    reading = sentences(f'"{decoding.name}" is right for {joined(accuracies)}.', _remarks(counts, names, split))
    order = np.argsort(cells.astype(np.min_scalar_type(counts.size)), kind="stable")  # small types sort by radix
    chart = matrix_chart(f"Confusion: {percent(values['accuracy'])} right", counts, names, rows[order])
    return Result(
        pd.DataFrame(counts, decoding.index.rename("output"), targets.rename("target")), values, reading, [chart]
    )


def rows_with_chances(snapshot: Snapshot, split: str) -> Integers:
    """Return the rows of a part that have finite class probabilities."""
    rows = rows_in(snapshot, split)
    known = np.isfinite(snapshot.outputs[:, 0][rows])
    if not known.any():
        raise NothingToShow(f"None of the {rows_of(split)} has a finite output.")
    return rows if known.all() else rows[known]


def matrix_chart(title: str, counts: Integers, names: Sequence[str], rows: Integers | None = None) -> Chart:
    """Draw counts of outputs by targets. `rows` holds the rows of each cell in turn."""
    hits, sizes, calls = counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1)
    across, note = np.arange(len(names)), ""
    if len(names) > _MOST_DRAWN:
        mistakes = sizes[: len(hits)] + calls - 2 * hits
        across = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_DRAWN])
        note = f"The {_MOST_DRAWN} of {len(names):,} classes with the most mistakes. The table has them all."
    down = across[across < len(hits)]
    y, x = np.divmod(np.arange(len(down) * len(across)), len(across))
    shown = counts[down[y], across[x]]
    shares = shown / np.maximum(sizes[across[x]], 1)
    small = len(across) <= _MOST_WITH_RATES
    members = None
    if rows is not None:
        ends = np.cumsum(counts)[down[y] * len(names) + across[x]]
        members = [rows[end - count : end] for end, count in zip(ends.tolist(), shown.tolist(), strict=True)]
    marks: list[Mark] = [
        Cells(
            x,
            y,
            np.where(shown > 0, 0.12 + 0.88 * shares, np.nan),  # one mistake among many rows still shows
            limits=(0, 1),
            colors=["accent" if right else "warning" for right in (x == y).tolist()],
            texts=[f"{count:,}" if count or small else "" for count in shown.tolist()],
            rows=members,
        )
    ]
    targets, outputs = [names[each] for each in across.tolist()], [names[each] for each in down.tolist()]
    if small:
        recalls, precisions = np.append(hits, 0)[across] / sizes[across], hits / calls
        marks.append(Text(across, np.full(len(across), len(down)), [percent(each) for each in recalls]))
        marks.append(Text(np.full(len(down), len(across)), down, [percent(each) for each in precisions]))
        targets, outputs = [*targets, "precision"], [*outputs, "recall"]
    x_axis, y_axis = Axis("target class", categories=targets), Axis("output class", categories=outputs)
    return Chart(title, marks, x_axis, y_axis, width=1 if small else 2, height=1 if small else 2, note=note)


def _remarks(counts: Integers, names: list[str], split: str) -> str:
    sizes, calls = counts.sum(axis=0), counts.sum(axis=1)
    if np.count_nonzero(sizes) == 1:
        return f'Every one of the {rows_of(split)} is "{names[sizes.argmax()]}", so they cannot test the other classes.'
    if np.count_nonzero(calls) == 1:
        return f'The model calls every row "{names[calls.argmax()]}".'
    mistakes = counts.copy()
    np.fill_diagonal(mistakes, 0)
    if not mistakes.any():
        return ""
    given, true = np.unravel_index(mistakes.argmax(), mistakes.shape)
    commonest = (
        f'The commonest mistake is "{names[true]}" taken for "{names[given]}": '
        f"{counts[given, true]:,} of its {rows_of(split, int(sizes[true]))}."
    )
    missed = [f'"{names[each]}"' for each in np.flatnonzero((calls == 0) & (sizes[: len(calls)] > 0))]
    return sentences(commonest, f"The model never predicts {joined(missed)}." if missed else "")
