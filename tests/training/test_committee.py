import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import nbtrain as nt
from nbtrain.data.splitting import TEST, VALIDATION
from nbtrain.training.intervals import conformal_quantile
from tests.tables import TRAINERS, blobs, labels, plant, surface, train

SMALL = {"hidden": 4, "trainer": "lm", "epochs": 15}


def each_member(run, table):
    snapshot = run.snapshot
    return np.array([snapshot.joined([member]).outputs(table) for member in snapshot.chosen])


def test_a_committee_averages_and_validates_only_on_rows_held_out():
    table = surface()
    run = train(table, "y", members=10, **SMALL)
    outputs = each_member(run, table)[:, :, 0]
    held = np.array([member.parts == VALIDATION for member in run.snapshot.chosen])
    np.testing.assert_allclose(run.predict(table), outputs.mean(axis=0))
    assert (held.sum(axis=0) == (run.split != "test")).all()
    assert all(((member.parts == TEST) == (run.split == "test")).all() for member in run.snapshot.chosen)
    rows = (run.split == "validation").to_numpy()
    np.testing.assert_allclose(run.snapshot.outputs[rows, 0], (outputs * held).sum(axis=0)[rows])


def test_a_vote_counts_the_members_choices():
    table = blobs()
    run = train(table, "y", members=3, vote=True, hidden=2, trainer="scg", epochs=2)
    votes = each_member(train(table, "y", members=3, hidden=2, trainer="scg", epochs=2), table).argmax(axis=2)
    np.testing.assert_allclose(run.predict_proba(table), np.eye(3)[votes].mean(axis=0))


def test_the_restart_with_the_least_validation_error_is_kept():
    run = train(surface(), "y", restarts=4, **SMALL)
    errors = [member.history.column("validation_rmse").min() for member in run.snapshot.members]
    assert len(set(errors)) == 4
    assert run.scores.rmse["validation"] == pytest.approx(min(errors))


def test_separate_networks_do_not_see_each_others_targets():
    table = surface().assign(z=lambda t: t.a * t.b)
    options = {"separate": True, "split": labels(120), **SMALL}
    runs = [train(each, ["y", "z"], **options) for each in (table, table.assign(z=table.z**2))]
    assert runs[0].predict(table).y.equals(runs[1].predict(table).y)
    assert runs[0].predict(table).z.corr(table.z) > 0.9


def test_the_result_is_the_same_on_any_number_of_jobs_and_on_dask():
    options = {"members": 3, "restarts": 2, **SMALL}
    expected = train(surface(), "y", **options)
    runs = [train(surface(), "y", n_jobs=2, **options)]
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        runs.append(train(surface(), "y", n_jobs=-1, **options))
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 6
    for run in runs:
        np.testing.assert_array_equal(run.weights, expected.weights)
        assert run.history.equals(expected.history)


def mixed(rows=60):
    table = surface(rows).assign(kind=np.resize(list("pqr"), rows), label=lambda t: np.where(t.y > 0.6, "up", "down"))
    table.loc[::7, "a"] = np.nan
    return table


CASES = [{"target": "y", "hidden": 3, "trainer": trainer, "epochs": 4} for trainer in TRAINERS]
CASES += [
    {"target": "y"},
    {"target": "label", "inputs": ["a", "b", "kind"], "balance": True},
    {"target": "y", "members": 3, "components": 3, "scaling": "range", **SMALL},
    {"target": "y", "restarts": 2, **SMALL},
    {"grid": (2, 3), "epochs": 3},
    {"clusters": 3, "restarts": 2},
]


@pytest.mark.parametrize("options", CASES)
@settings(max_examples=3, deadline=None, derandomize=True)
@given(value=st.sampled_from([np.nan, -999.0, 1e9, 0.0]), word=st.sampled_from(["new", None, "p"]))
def test_test_rows_never_matter(options, value, word):
    table, parts = mixed(), labels(60)
    changed = table.copy()
    changed.loc[parts == "test", ["a", "b", "y"]] = value
    changed.loc[parts == "test", ["kind", "label"]] = word
    first, second = (train(each, split=parts, **options) for each in (table, changed))
    np.testing.assert_array_equal(first.weights, second.weights)
    assert first.predict(table).equals(second.predict(table))


@pytest.mark.parametrize(
    "parts", [[0] * 100 + [1] * 25 + [2] * 25, [2] * 20 + [0] * 50 + [2] * 20 + [0] * 40 + [1] * 20]
)
def test_test_rows_never_reach_a_series_through_its_delay_line(parts):
    table, parts = plant(150), np.take(["train", "validation", "test"], parts)
    table.loc[[20, 90], "y"] = np.nan
    changed = table.copy()
    changed[parts == "test"] = 77.0
    first, second = (train(each, "y", problem="prediction", split=parts, epochs=30) for each in (table, changed))
    np.testing.assert_array_equal(first.weights, second.weights)


def test_intervals_cover_their_share_of_new_rows():
    run, fresh = train(surface(3000, noise=0.3), "y", **SMALL), surface(4000, seed=1, noise=0.3)
    for level in 0.5, 0.9:
        bounds = run.predict(fresh, interval=level)
        assert list(bounds) == ["prediction", "lower", "upper"]
        assert fresh.y.between(bounds.lower, bounds.upper).mean() == pytest.approx(level, abs=0.03)


def test_intervals_of_several_targets_lie_under_their_names():
    table = surface().assign(z=lambda t: 100 * t.a * t.b)
    bounds = train(table, ["y", "z"], members=2, **SMALL).predict(table, interval=0.8)
    widths = bounds.xs("upper", axis=1, level=1) - bounds.xs("lower", axis=1, level=1)
    assert (widths.z > 5 * widths.y).all()


def test_the_conformal_quantile_counts_the_new_row():
    assert conformal_quantile(-np.arange(1.0, 20), 0.9) == 18
    with pytest.raises(nt.NbtrainError, match="Too few rows"):
        train(surface(20), "y", **SMALL).predict(pd.DataFrame({"a": [0], "b": [0]}), interval=0.99)
