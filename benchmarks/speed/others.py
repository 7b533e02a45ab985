"""Maps, analyses, closed-loop training and committees."""

import contextlib
import io
from dataclasses import replace
from functools import partial

import numpy as np
import pyrenn
from minisom import MiniSom
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import auc, roc_curve
from sklearn.neural_network import MLPRegressor

import nbtrain as nt
from benchmarks.speed.rows import DTYPES, Row, regression, rmse, standard, train
from nbtrain.analyses.scoring.roc_curve import RocCurve


def map_row():
    random = np.random.default_rng(1)
    x = standard(random.normal(0, 2, (30, 16))[random.integers(30, size=50_000)] + random.normal(size=(50_000, 16)))

    def minisom():
        som = MiniSom(20, 20, 16, sigma=3, learning_rate=0.5, random_seed=0)
        som.random_weights_init(x)
        som.train(x, len(x), random_order=True)
        return lambda: som.quantization_error(x)

    def ours(dtype, epochs):
        run = train(x, None, grid=(20, 20), epochs=epochs, dtype=dtype)
        return lambda: run.scores.quantization_error["train"]

    reached = minisom()()
    epochs = next(epochs for epochs in range(2, 41) if ours("float32", epochs)() <= reached)
    entrants = {("nbtrain", dtype): partial(ours, dtype, epochs) for dtype in DTYPES}
    note = f"one pass of MiniSom, {epochs} batch epochs"
    return Row(entrants | {("MiniSom", "float64"): minisom}, 10, "quantization error", epochs * len(x) * 400 * 32, note)


def afresh(run):
    """Return the run with nothing remembered from earlier analyses."""
    return nt.Run(replace(run.snapshot))


def twins(rows):
    """Return data, a run, and scikit-learn's network with the run's weights."""
    x, y = regression(rows, 20)
    run = train(x, y, hidden=20, trainer="lbfgs", epochs=100)
    member, model = run.snapshot.chosen[0], MLPRegressor(hidden_layer_sizes=(20,), activation="tanh", max_iter=1)
    model.fit(x, y.ravel())
    layers = member.network.layers(member.weights)
    model.coefs_, model.intercepts_ = [each.links for each in layers], [each.whole[-1] for each in layers]
    return x, y.ravel(), run, model


def interrogator_row():
    x, y, run, model = twins(10_000)
    rows = run.analyses.interrogator().values["rows"]  # ours samples, so the peer gets no more

    def ours():
        table = afresh(run).analyses.interrogator().table
        return lambda: int(table.iloc[:, 0].idxmax().removeprefix("column_"))

    def scikit():
        result = permutation_importance(model, x[:rows], y[:rows], n_repeats=11, random_state=0)
        return lambda: result.importances_mean.argmax() + 1

    entrants = {("nbtrain", ""): ours, ("permutation_importance", ""): scikit}
    return Row(entrants, 3, "the strongest input", note=f"{rows:,}×20; 11 steps an input, and 11 permutations")


def contours_row():
    x, _, run, model = twins(1000)
    rows = run.analyses.contours(x="column_1", y="column_2", average=True).values["rows"]

    def ours():
        result = afresh(run).analyses.contours(x="column_1", y="column_2", average=True, points=50)
        return lambda: np.ptp(result.table.to_numpy())

    def scikit():
        result = partial_dependence(model, x[:rows], [0, 1], percentiles=(0, 1), grid_resolution=50)
        return lambda: np.ptp(result.average)

    entrants = {("nbtrain", ""): ours, ("partial_dependence", ""): scikit}
    return Row(entrants, 6, "the surface's range", note=f"{rows:,}×20, a 50×50 grid")


def roc_row():
    x, y = regression(1_000_000, 2)
    labels = y.ravel() + np.random.default_rng(2).standard_normal(len(y)) > 0
    run = train(x, labels, hidden=3, trainer="lbfgs", epochs=5)
    scores = run.snapshot.outputs[:, 1].copy()

    def ours():
        run.snapshot.memo.clear()
        result = run.analyses.roc()
        return lambda: result.values["auc"]

    def scikit():
        curve = roc_curve(labels, scores)
        return lambda: auc(*curve[:2])

    def curve():
        counted = RocCurve.of(scores, labels)
        table, area = counted.table, counted.area
        return lambda: area if len(table) else np.nan

    entrants = {("nbtrain", ""): curve, ("nbtrain, the whole view", ""): ours, ("roc_curve", ""): scikit}
    return Row(entrants, 5, "area", note="from known scores")


def narx_row():
    table = nt.example("maglev")[:1000].pipe(standard).set_axis(["u", "y"], axis=1)
    u, y, epochs = table.u.to_numpy(), table.y.to_numpy(), 10
    settings = {"delays": 2, "hidden": 6, "trainer": "lm", "split": (1, 0, 0), "seed": 0, "progress": False}
    start = nt.train(table, "y", epochs=25, **settings)  # the end of one-step training
    assert start.snapshot.chosen[0].stage == 1

    def ours():
        run = start.resume(epochs)
        assert run.epoch == start.epoch + epochs
        return lambda: run.scores.simulation_rmse["train"]

    def peer():
        network = pyrenn.CreateNN([1, 6, 1], dIn=[1, 2], dOut=[1, 2])
        with contextlib.redirect_stdout(io.StringIO()):
            pyrenn.train_LM(u, y, network, k_max=epochs)
        return lambda: rmse(pyrenn.NNOut(u, network), y)

    note = f"1,000 rows, 4-6-1, {epochs} epochs; pyrenn starts from random weights, so the errors are not comparable"
    return Row({("nbtrain", "float64"): ours, ("pyrenn", "float64"): peer}, 20, "simulation RMSE", note=note)


def committee_row():
    x, y = regression(5000, 8)
    settings = {"hidden": 20, "trainer": "lm", "epochs": 100, "patience": None, "split": (0.9, 0.1, 0)}

    def ours():
        run = train(x, y, members=10, n_jobs=2, **settings)
        return lambda: rmse(run.predict(x), y)

    def singles():
        runs = [train(x, y, seed=seed, **settings) for seed in range(10)]
        return lambda: rmse(np.mean([run.predict(x) for run in runs], axis=0), y)

    note = "5,000 rows, 8-20-1, 100 LM epochs; the workers' start falls in the first repeat"
    return Row({("nbtrain", "float64"): ours, ("ten single runs", "float64"): singles}, 1.8, "RMSE", note=note)


ROWS = {
    "A 20×20 map of 50,000×16": map_row,
    "Interrogator": interrogator_row,
    "Averaged contours": contours_row,
    "ROC of a million rows": roc_row,
    "Closed-loop NARX training": narx_row,
    "A committee of 10 on two cores": committee_row,
}
