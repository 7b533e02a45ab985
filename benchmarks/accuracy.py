"""Test error with default settings, as a share of the published error, beside scikit-learn's.

    python benchmarks/accuracy.py DATA [--splits 20] [--methods train committee search mlp trees] [--sets yacht glass]

DATA holds `uci/` (Gal and Ghahramani's splits, with tuned MC dropout's RMSE) and `proben1/` (Prechelt's sets, with
the class error of his "no-shortcut" networks).
"""

import argparse
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import nbtrain as nt
from nbtrain.api import table_and_recipe
from nbtrain.training.search import Search

METHODS = "train", "committee", "search", "mlp", "trees"
SEARCH_SECONDS = 20
UCI_SPLITS = 20
LEVEL = 0.9


class Case(NamedTuple):
    suite: str
    name: str
    split: int
    table: pd.DataFrame  # inputs, "target" and "part"
    published: float


def uci(folder: Path, splits: range) -> Iterator[Case]:
    for path in sorted(folder.glob("*/data.txt")):
        cells, published = np.loadtxt(path), np.loadtxt(path.with_name("published_rmse.txt"))
        for split in splits:
            table = pd.DataFrame(cells[:, :-1]).add_prefix("x").assign(target=cells[:, -1], part="train")
            table.loc[np.loadtxt(path.with_name(f"index_test_{split}.txt")).astype(int), "part"] = "test"
            yield Case("uci", path.parent.name, split, table, published[split])


def proben1(folder: Path) -> Iterator[Case]:
    published = pd.read_csv(folder / "published.csv").query("architecture == 'no-shortcut'")
    for name, percent in published.set_index("dataset")["test_class_err_mean"].dropna().items():
        lines = (folder / f"{name}.dt").read_text().splitlines()
        counts, cells = [int(line.split("=")[1]) for line in lines[:7]], np.loadtxt(lines[7:])
        inputs = counts[0] + counts[1]
        table = pd.DataFrame(cells[:, :inputs]).add_prefix("x")
        table["target"] = [f"class {number:02}" for number in cells[:, inputs:].argmax(axis=1)]
        table["part"] = np.repeat(["train", "validation", "test"], counts[4:])
        yield Case("proben1", name[:-1], int(name[-1]), table, percent / 100)


def searched(case: Case, seed: int) -> nt.Run:
    """Search for 20 seconds of processor time, which is what 20 seconds buy on an idle core."""
    end = time.process_time() + SEARCH_SECONDS
    search = Search.begin(*table_and_recipe(case.table, {"target": "target", "split": "part", "seed": seed}), 1e6)
    while time.process_time() < end:
        in_time = search.snapshot
        search.step()
    return nt.Run(in_time)


def ours(case: Case, method: str, seed: int) -> nt.Run:
    if method == "search":
        return searched(case, seed)
    return getattr(nt, method)(case.table, "target", split="part", seed=seed, progress=False)


def peer(case: Case, method: str, seed: int):
    """Fit scikit-learn's defaults on the training rows, as `nt.train` is."""
    classes = case.suite == "proben1"
    if method == "trees":
        model = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(random_state=seed)
    else:
        model = make_pipeline(StandardScaler(), (MLPClassifier if classes else MLPRegressor)(random_state=seed))
        model = model if classes else TransformedTargetRegressor(model, transformer=StandardScaler())
    rows = case.table[case.table["part"] == "train"]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(rows.drop(columns=["target", "part"]), rows["target"])


def measure(case: Case, method: str, seed: int, intervals: bool) -> dict[str, object]:
    test = case.table[case.table["part"] == "test"]
    inputs, targets = test.drop(columns=["target", "part"]), test["target"].to_numpy()
    began = time.process_time()
    model = (peer if method in ("mlp", "trees") else ours)(case, method, seed)
    found = {"seconds": time.process_time() - began, "rows": len(test)}
    outputs = np.asarray(model.predict(inputs))
    if case.suite == "uci":
        found["error"] = np.sqrt(np.mean((outputs - targets) ** 2))
        if intervals and method == "train":
            bounds = model.predict(inputs, interval=LEVEL)
            found["covered"] = ((bounds["lower"] <= targets) & (targets <= bounds["upper"])).sum()
    else:
        found["error"] = np.mean(outputs != targets)
        found["confidence"], found["right"] = np.asarray(model.predict_proba(inputs)).max(axis=1), outputs == targets
    if method == "search":
        found["trials"] = len(model.trials)
    print(f"{case.name} {case.split} {method}: {found['error'] / case.published:.3f}", file=sys.stderr)
    return case._asdict() | {"table": None, "method": method} | found


def calibration_error(results: pd.DataFrame) -> float:
    """Return the mean gap between confidence and accuracy, over ten bins of confidence."""
    confidence, right = np.concatenate(list(results["confidence"])), np.concatenate(list(results["right"]))
    return np.abs(np.bincount(np.minimum(10 * confidence, 9).astype(int), confidence - right)).sum() / len(right)


def report(results: pd.DataFrame) -> None:
    def show(title: str, table: pd.DataFrame | pd.Series) -> None:
        print(f"\n{title}\n{table.round(3).to_string()}")

    for suite, rows in results.groupby("suite", sort=False):
        # Each of PROBEN1's orderings has its own published figure; a UCI set has one, the mean over its splits.
        sets = ["name", "split"] if suite == "proben1" else ["name"]
        means = rows.groupby([*sets, "method"], sort=False)[["error", "published"]].mean()
        logarithms = np.log(means["error"] / means["published"]).groupby(["name", "method"]).mean().unstack()
        logarithms.loc["geometric mean"] = logarithms.mean()
        show(f"{suite}: test error over the published error", np.exp(logarithms))
        by_set = rows.groupby(["name", "method"])
        show("Processor seconds", by_set["seconds"].mean().unstack())
        if "trials" in rows:
            show("Trials in a search", rows.groupby("name")["trials"].mean())
        if suite == "proben1":
            show("Calibration error", by_set[["confidence", "right"]].apply(calibration_error).unstack())
        elif "covered" in rows:
            sums = rows.dropna(subset="covered").groupby("name")[["covered", "rows"]].sum()
            show(f"Test rows within the {LEVEL:.0%} interval", sums["covered"] / sums["rows"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first UCI split")
    parser.add_argument("--splits", type=int, default=UCI_SPLITS, help="how many UCI splits")
    parser.add_argument("--seeds", type=int, default=1, help="runs on each split")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--sets", nargs="+", help="names of sets or suites; else all")
    parser.add_argument("--intervals", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    splits = range(UCI_SPLITS)[options.first :][: options.splits]
    cases = [*uci(options.data / "uci", splits), *proben1(options.data / "proben1")]
    with threadpool_limits(1):
        results = [
            measure(case, method, case.split + 100 * repeat, options.intervals)
            for case in cases
            if not options.sets or {case.name, case.suite} & set(options.sets)
            for method in options.methods
            for repeat in range(options.seeds)
        ]
    report(pd.DataFrame(results))


if __name__ == "__main__":
    main()
