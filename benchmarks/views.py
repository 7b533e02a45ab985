"""Time to open every analysis, and to move its sliders, on tables of 20 inputs.

    python benchmarks/views.py [--rows 10000 1000000] [--only contours profiler] [--cpu]

A time covers the analysis and the layout of its charts, but not the browser. Each analysis opens a snapshot that
nothing has read yet. The goals are 300 ms to open on 10,000 rows, 3 s on a million, and 100 ms for a slider.
"""

import argparse
import copy
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

import nbtrain as nt
from nbtrain.analyses import catalogue
from nbtrain.analyses.result import Slider
from nbtrain.charts.scene import compose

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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--only", nargs="+", help="the analyses to time")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    views(arguments.rows, arguments.only, time.process_time if arguments.cpu else time.perf_counter)
