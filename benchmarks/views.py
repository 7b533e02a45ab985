"""Time to open every analysis, and to move its sliders, on tables of 20 inputs.

    python benchmarks/views.py [--rows 10000 1000000] [--only contours profiler] [--cpu]
    python benchmarks/views.py --peers      the interrogator and averaged contours beside scikit-learn

A time covers the analysis and the layout of its charts, but not the browser. Each analysis opens a snapshot that
nothing has read yet. The goals are 300 ms to open on 10,000 rows, 3 s on a million, and 100 ms for a slider.
"""

import argparse
import copy
import time
import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

import nbtrain as nt
from nbtrain.analyses import catalogue, find
from nbtrain.analyses.result import Slider
from nbtrain.charts.scene import compose
from nbtrain.threads import one_thread

INPUTS = 20
NETWORK = {"target": "y", "hidden": 20, "trainer": "lbfgs"}
KINDS = {
    "fitting": NETWORK,
    "classes": NETWORK,
    "series": NETWORK | {"inputs": ["x0", "x1", "x2", "x3"], "delays": 4, "closed_loop": False},
    "map": {"grid": (10, 10), "label": "y"},
}


def trained(kind, rows):
    random = np.random.default_rng(17)
    table = pd.DataFrame(random.normal(size=(rows, INPUTS))).add_prefix("x")
    y = np.sin(table["x0"]) + table["x1"] * table["x2"] / 2 + table["x3"] + random.normal(0, 0.2, rows)
    table["y"] = pd.cut(y, [-np.inf, -0.5, 0.5, np.inf], labels=list("abc")) if kind in ("classes", "map") else y
    return nt.train(table, **KINDS[kind], epochs=30 if rows <= 100_000 else 2, seed=0, progress=False)


def unread(snapshot):
    return replace(snapshot, problem=copy.copy(snapshot.problem))


def timed(clock, work, *arguments, **options):
    start = clock()
    result = work(*arguments, **options)
    return 1000 * (clock() - start), result


def shown(analysis, snapshot, **options):
    result = analysis(snapshot, **options)
    for chart in result.charts:
        compose(chart)
    return result


def moves(result):
    """Yield, for each option with a slider, the options of five moves of it."""
    for name, control in result.controls.items():
        key, slider = next(iter(control.items()), (None, None)) if isinstance(control, Mapping) else (None, control)
        if isinstance(slider, Slider):
            values = np.linspace(slider.low, slider.high, 7)[1:-1]
            values = (values.round().astype(int) if slider.whole else values).tolist()
            yield [{name: value if key is None else {key: value}} for value in values]


def views(sizes, only, clock):
    print(f"{'rows':>9} {'problem':8} {'analysis':18} {'open, ms':>9} {'slider, ms':>11}")
    for kind in KINDS:
        small = trained(kind, 500).snapshot
        wanted = [each for each in catalogue().values() if each.applies(small) and not each.slow]
        wanted = [each for each in wanted if not only or each.name in only]
        for analysis in wanted:  # so that imports are not timed
            shown(analysis, small)
        for rows in sizes if wanted else ():
            trained_run = trained(kind, rows).snapshot
            for analysis in wanted:
                snapshot = unread(trained_run)
                opening, result = timed(clock, shown, analysis, snapshot)
                slides = [
                    [timed(clock, shown, analysis, snapshot, **move)[0] for move in each] for each in moves(result)
                ]
                slide = max(map(np.median, slides), default=0)
                missed = opening > (300 if rows <= 10_000 else 3000) or slide > 100
                slider = f"{slide:.0f}" if slides else "-"
                print(
                    f"{rows:9,} {kind:8} {analysis.name:18} {opening:9.0f} {slider:>11}{'  slow' * bool(missed)}",
                    flush=True,
                )


def peers(clock):
    """Time both on the same rows, with a network of the same size. Ours is also charged for its charts and reading."""
    from sklearn.inspection import partial_dependence, permutation_importance
    from sklearn.neural_network import MLPRegressor

    for rows in 1000, 10_000:
        run = trained("fitting", rows)
        table = run.snapshot.data.table[run.split == "train"]
        x, y = table.drop(columns="y").to_numpy(), table["y"].to_numpy()
        with warnings.catch_warnings(action="ignore"):
            model = MLPRegressor(hidden_layer_sizes=20, activation="tanh", max_iter=5, random_state=0).fit(x, y)
        pairs = {
            "interrogator": ({}, lambda n, x=x, y=y, model=model: permutation_importance(model, x[:n], y[:n])),
            "contours": (
                {"x": "x0", "y": "x1", "average": True},
                lambda n, x=x, model=model: partial_dependence(model, x[:n], [0, 1], grid_resolution=50),
            ),
        }
        for name, (options, peer) in pairs.items():
            ours, theirs = [], []
            for _ in range(5):
                spent, result = timed(clock, find(name), replace(run.snapshot), **options)
                ours.append(spent)
                with one_thread():
                    theirs.append(timed(clock, peer, result.values["rows"])[0])
            us, them = np.median(ours), np.median(theirs)
            print(f"{name}, {result.values['rows']:,} rows: {us:.0f} ms, scikit-learn {them:.0f} ms, {them / us:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--only", nargs="+", help="the analyses to time")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--peers", action="store_true")
    arguments = parser.parse_args()
    chosen_clock = time.process_time if arguments.cpu else time.perf_counter
    if arguments.peers:
        peers(chosen_clock)
    else:
        views(arguments.rows, arguments.only, chosen_clock)
