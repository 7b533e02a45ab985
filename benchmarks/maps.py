"""The quality of default maps and competitive layers on outside data.

python benchmarks/maps.py DATA
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.metrics import adjusted_rand_score

import nbtrain as nt


def labelled(path):
    table = pd.DataFrame(arff.loadarff(path)[0])
    return table.iloc[:, :-1], pd.factorize(table.iloc[:, -1])[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    cover = np.loadtxt(folder / "hagan/cover_p.txt")
    for grid in (15, 10), (10, 15):
        for seed in range(3):
            run = nt.train(cover, grid=grid, topology="hexagonal", split=(1, 0, 0), seed=seed, progress=False)
            print(f"Forest cover, {grid}, seed {seed}:", run.scores.loc["train"].round(4).to_dict())
    points, labels = labelled(folder / "clustering/hepta.arff")
    found = [nt.train(points, clusters=7, seed=seed, progress=False).predict(points) for seed in range(20)]
    print("Hepta: exact for", sum(adjusted_rand_score(labels, each) == 1 for each in found), "of 20 seeds")
    points, labels = labelled(folder / "clustering/chainlink.arff")
    for grid in None, (10, 10), (10, 15), (20, 20):
        runs = [nt.train(points, problem="clustering", grid=grid, seed=seed, progress=False) for seed in range(10)]
        mixed = [int((pd.Series(labels).groupby(run.predict(points)).nunique() > 1).sum()) for run in runs]
        print(f"Chainlink, {runs[0].recipe.grid}: nodes that mix the rings, by seed:", mixed)


if __name__ == "__main__":
    main()
