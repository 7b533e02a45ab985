"""Time the ROC curve beside scikit-learn's, and the analyses that are drawn for every frame of training.

    python benchmarks/scores.py

Times are medians of processor time on one thread. A frame's time includes the network's outputs, but no drawing.
"""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve

import nbtrain as nt
from nbtrain.analyses import find
from nbtrain.analyses.scoring.roc_curve import RocCurve
from nbtrain.threads import one_thread


def milliseconds(work, *arguments, repeats=9):
    spent = []
    for _ in range(repeats):
        start = time.process_time()
        work(*arguments)
        spent.append(time.process_time() - start)
    return 1000 * np.median(spent)


def our_curve(scores, positive):
    curve = RocCurve.of(scores, positive)
    return curve.table, curve.area


def their_curve(scores, positive):
    false, true, thresholds = roc_curve(positive, scores, drop_intermediate=False)
    return thresholds, auc(false, true)


def curves():
    random = np.random.default_rng(0)
    for rows in 10_000, 1_000_000:
        scores = random.random(rows)
        positive = random.random(rows) < scores
        assert np.isclose(our_curve(scores, positive)[1], their_curve(scores, positive)[1])
        ours, theirs = (milliseconds(work, scores, positive) for work in (our_curve, their_curve))
        print(f"ROC curve and area, {rows:,} rows: {ours:.2f} ms, scikit-learn {theirs:.2f} ms, {theirs / ours:.1f}x")


def frame(name, snapshot):
    return find(name)(replace(snapshot))  # a copy has computed nothing yet


def frames():
    random = np.random.default_rng(0)
    for rows in 1000, 50_000:
        table = pd.DataFrame(random.normal(size=(rows, 8))).add_prefix("x")
        amounts = np.sin(table["x0"]) + table["x1"] + random.normal(0, 0.2, rows)
        for name, target in ("regression", amounts), ("confusion", amounts > 0):
            run = nt.train(table.assign(y=target), "y", hidden=20, trainer="scg", epochs=20, seed=0, progress=False)
            print(f"{name}, {rows:,} rows: {milliseconds(frame, name, run.snapshot):.1f} ms")
    settings = {"hidden": 3, "trainer": "backprop", "patience": None, "min_gradient": 0, "seed": 0, "progress": False}
    for epochs in 1000, 100_000:
        run = nt.train(table.assign(y=amounts)[:50], "y", epochs=epochs, **settings)
        print(f"history, {run.epoch:,} epochs: {milliseconds(frame, 'history', run.snapshot):.1f} ms")


if __name__ == "__main__":
    with one_thread():
        curves()
        frames()
