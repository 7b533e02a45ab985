"""Time to a given error, summed over seeds. Where a tool cannot stop at a goal, its epochs are found beforehand."""

from functools import partial

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier, MLPRegressor

import nbtrain as nt
from benchmarks.speed.lm import torch_lm
from benchmarks.speed.rows import DTYPES, Row, rmse, standard, train

SEEDS = range(3)


def over_seeds(works):
    """Return work that does each seed's, and is scored by the worst."""

    def work():
        judges = [each() for each in works]
        return lambda: max(judge() for judge in judges)

    return work


def shortest(work, goal, lengths):
    """Return `work` for the fewest of these epochs that reach the goal, or None."""
    return next((partial(work, int(length)) for length in lengths if work(int(length))() <= goal), None)


def peaks_row():
    table = nt.example("peaks")
    x, y = standard(table[["x", "y"]].to_numpy()), table[["z"]].to_numpy()

    def ours(dtype, seed):
        run = train(x, y, hidden=30, trainer="lm", goal=0.05, epochs=2000, dtype=dtype, seed=seed)
        return lambda: rmse(run.predict(x), y)

    def scikit(seed, epochs):
        settings = {"solver": "lbfgs", "alpha": 0, "tol": 0, "max_fun": 10**6, "max_iter": epochs, "random_state": seed}
        model = MLPRegressor(hidden_layer_sizes=(30,), activation="tanh", **settings).fit(x, y.ravel())
        return lambda: rmse(model.predict(x), y)

    entrants = {("nbtrain", dtype): over_seeds([partial(ours, dtype, seed) for seed in SEEDS]) for dtype in DTYPES}
    for dtype, solver in ("float32", "solve"), ("float64", "cholesky"):  # its float32 Cholesky breaks down here
        peers = [partial(torch_lm, x, y, 30, dtype, 2000, goal=0.05, seed=seed, solver=solver) for seed in SEEDS]
        entrants["torch-levenberg-marquardt", dtype] = over_seeds(peers)
    # It is timed for as long as that, whether or not it gets there: its RMSE tells.
    entrants["scikit-learn L-BFGS, 2,000 steps", "float64"] = over_seeds(
        [partial(scikit, seed, 2000) for seed in SEEDS]
    )
    return Row(entrants, 10, "worst RMSE", note=f"{len(x):,} rows, 2-30-1, {len(SEEDS)} seeds")


def digits_row():
    x, y = load_digits(return_X_y=True)
    x, order = x / 16, np.random.default_rng(1).permutation(len(x))
    learn, test = order[:1350], order[1350:]

    def ours(trainer, dtype, seed, epochs):
        settings = {
            "problem": "classification",
            "hidden": 50,
            "transfer": "relu",
            "scaling": "none",
            "dtype": dtype,
            "seed": seed,
        }
        run = train(x[learn], y[learn], trainer=trainer, epochs=epochs, **settings)
        return lambda: float(np.mean(run.predict(x[test]) != y[test]))

    def scikit(solver, dtype, seed, epochs):
        settings = {"solver": solver[0], "learning_rate_init": solver[1], "max_iter": epochs, "random_state": seed}
        model = MLPClassifier((50,), n_iter_no_change=epochs, **settings).fit(x[learn].astype(dtype), y[learn])
        return lambda: float(np.mean(model.predict(x[test]) != y[test]))

    solvers = [("lbfgs", 1), ("adam", 0.02), ("sgd", 0.2)]
    trainers = [nt.LBFGS(), nt.Adam(0.02, 200), nt.Backprop(2.0, batch_size=200, control=False)]
    lengths, entrants = np.unique(np.geomspace(2, 60, 16).round()), {}
    for name, work, methods in ("nbtrain", ours, trainers), ("scikit-learn", scikit, solvers):
        for method in methods:
            for dtype in DTYPES:
                if all(works := [shortest(partial(work, method, dtype, seed), 0.03, lengths) for seed in SEEDS]):
                    entrants[name, f"{dtype} {getattr(method, 'name', method)}"] = over_seeds(works)
    return Row(entrants, 2, "worst test error", note=f"64-50-10, {len(SEEDS)} seeds")


ROWS = {"Time to RMSE 0.05 on peaks": peaks_row, "Time to 3% test error on digits": digits_row}
