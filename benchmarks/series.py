"""Closed-loop test error of default time-series runs, beside a linear ARX model with the same delays.

python benchmarks/series.py DATA [--seeds 5] [--search SECONDS]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter, lfiltic

import nbtrain as nt

WARM_UP = 50  # rows of the tanks' test record that are not scored


def load(folder):
    """Yield each series as its name, the table to train on, and a separate record to test on or None."""
    tanks = pd.read_csv(folder / "series/dataBenchmark.csv")
    records = [pd.DataFrame({"u": tanks[f"u{part}"], "y": tanks[f"y{part}"]}) for part in ("Est", "Val")]
    yield "cascaded tanks", *records
    for name in ("gas-furnace", "ball-and-beam"):
        yield name, pd.read_csv(folder / f"series/{name}.csv").set_axis(["u", "y"], axis=1), None
    yield "maglev", pd.DataFrame({name: np.loadtxt(folder / f"hagan/maglev_{name}.txt") for name in "uy"}), None


def arx_simulation(train, test, delays):
    lagged = [train[name].shift(delay) for name in "yu" for delay in range(1, delays + 1)]
    design = np.column_stack([*lagged, np.ones(len(train))])[delays:]
    fit = np.linalg.lstsq(design, train.y[delays:], rcond=None)[0]
    poles, u, y = np.append(1, -fit[:delays]), test.u.to_numpy(), test.y.to_numpy()
    drive = lfilter(np.append(0, fit[delays:-1]), 1, u)[delays:] + fit[-1]
    return np.append(np.full(delays, np.nan), lfilter([1], poles, drive, zi=lfiltic([1], poles, y[:delays][::-1]))[0])


def errors(run, table, test):
    """Return the closed-loop test RMSE of a run and of the ARX model of its training rows."""
    delays = run.snapshot.data.timeline.depth
    skipped = delays if test is None else WARM_UP
    if test is None:
        test = table.iloc[(run.split == "test").argmax() - delays :]
    simulations = run.simulate(test).to_numpy(), arx_simulation(table[run.split == "train"], test, delays)
    return [float(np.sqrt(np.mean((each - test.y.to_numpy())[skipped:] ** 2))) for each in simulations]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--search", type=float, help="also search the tanks for this many seconds")
    options = parser.parse_args()
    settings = {"target": "y", "problem": "prediction", "progress": False}
    for name, table, test in load(options.data):
        start = time.process_time()
        runs = [nt.train(table, seed=seed, **settings) for seed in range(options.seeds)]
        seconds = (time.process_time() - start) / options.seeds
        ours, linear = np.transpose([errors(run, table, test) for run in runs])
        print(
            f"{name}: median {np.median(ours):.3g}, worst {ours.max():.3g}, ARX {linear[0]:.3g}, {seconds:.1f} s a run"
        )
        if test is not None and options.search:
            best = nt.search(table, seconds=options.search, seed=0, **settings)
            print(f"  search: {errors(best, table, test)[0]:.3g} after {len(best.trials)} trials")
    start = time.perf_counter()
    runs[0].simulate(pd.concat([table] * 25, ignore_index=True))
    print(f"Simulating {25 * len(table):,} steps: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
