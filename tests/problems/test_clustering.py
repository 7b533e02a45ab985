import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import nbtrain as nt
from nbtrain.networks.prototypes import Cloud, Prototypes
from tests.tables import surface, train

ALL_ROWS = {"split": (1, 0, 0)}


def test_quantization_error_has_the_known_answer():
    cloud = Cloud(Prototypes(4, (1, 1), None), np.array([[1.0, 2, 3, 4, 1]]), None)
    assert cloud.scores(np.array([5.0, 6, 7, 8]))["quantization_error"] == 8


@pytest.mark.parametrize(("topology", "count"), [("rectangular", 8), ("hexagonal", 6)])
def test_scores_and_nodes_follow_from_the_prototypes_in_the_users_units(topology, count):
    table = surface(200) * [1, 100, 0.01]
    run = train(table, grid=(4, 5), topology=topology, **ALL_ROWS)
    distances = cdist(table, run.prototypes, "seuclidean", V=table.var(ddof=0))
    first, second = distances.argsort(axis=1)[:, :2].T
    neighbours = run.snapshot.chosen[0].network.neighbours
    assert neighbours[6].sum() == neighbours[12].sum() == count and neighbours[0, 1] and neighbours[0, 5]
    assert run.predict(table).tolist() == first.tolist()
    expected = distances.min(axis=1).mean(), 1 - neighbours[first, second].mean()
    assert run.scores.loc["train"].tolist() == pytest.approx(expected)
    assert run.history.train_quantization_error.iloc[-1] == pytest.approx(expected[0])


@pytest.mark.parametrize("batch", [True, False])
@pytest.mark.parametrize("initial", ["random", "rows", "components"])
def test_a_map_unfolds_over_a_square(batch, initial):
    square = np.random.default_rng(0).random((300, 2))
    run = train(square, grid=(6, 6), trainer=nt.Kohonen(batch), initial=initial, epochs=20)
    assert run.scores.topographic_error["train"] < 0.05
    assert run.scores.quantization_error["train"] < 0.36
    assert run.history.radius[1:].is_monotonic_decreasing and run.history.radius.idxmin() == 20


def test_a_competitive_layer_is_k_means_and_finds_separate_clusters_for_every_seed():
    points, truth = make_blobs(280, n_features=3, centers=7, cluster_std=0.4, random_state=3)
    peer = KMeans(7, n_init=10, random_state=0).fit(points)
    for seed in range(10):
        run = train(points, clusters=7, scaling="none", seed=seed, **ALL_ROWS)
        assert adjusted_rand_score(truth, run.predict(points)) == 1
        assert cdist(run.prototypes, peer.cluster_centers_).min(axis=0).max() < 1e-9


def test_dead_nodes_are_revived():
    points = np.repeat([[0.0, 0], [9, 9]], 50, axis=0) + np.random.default_rng(0).normal(0, 0.1, (100, 2))
    assert train(points, clusters=8, initial="random", **ALL_ROWS).predict(points).nunique() == 8


def test_categories_missing_values_and_a_label_column_work():
    penguins = nt.example("penguins")
    run = train(penguins, problem="clustering", label="species", logarithm="body_mass_g")
    assert "species" not in run.prototypes and set(run.prototypes.island) == set(penguins.island)
    assert run.prototypes.body_mass_g.between(2700, 6300).all()
    assert pd.crosstab(run.predict(penguins), penguins.species).max(axis=1).sum() > 0.9 * len(penguins)


def test_a_map_resumes_on_its_schedule():
    options = {"grid": (3, 4), "trainer": nt.Kohonen(batch=False, schedule=10)}
    resumed = train(surface(), epochs=4, **options).resume(6)
    np.testing.assert_array_equal(resumed.weights, train(surface(), epochs=10, **options).weights)
