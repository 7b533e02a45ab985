import numpy as np
import pandas as pd
import pytest

import nbtrain as nt
from tests.analyses.awkward import awkward, tank


def wave(rows=300, noise=0.1, classes=False):
    random = np.random.default_rng(21)
    x = random.uniform(-1, 1, rows)
    y = np.sin(7 * x) + random.normal(0, noise, rows)
    return pd.DataFrame({"x": x, "y": np.where(y > 0, "up", "down") if classes else y})


def train(table, **settings):
    return nt.train(table, **{"target": "y", "hidden": 6, "trainer": "bayes", "seed": 1, "progress": False} | settings)


def fresh_error(run, classes=False):
    table = wave(3000, 0, classes)
    return np.mean(run.predict(table) != table["y"] if classes else (run.predict(table) - table["y"]) ** 2)


MEMORISING = {"hidden": 25, "trainer": "lm", "patience": None, "epochs": 100}
FAULTS = {
    "unfinished": ({}, {"trainer": "backprop", "epochs": 10}),
    "diverged": ({}, {"trainer": nt.Backprop(learning_rate=500, control=False), "epochs": 50}),
    "underfitting": ({}, {"hidden": 1, "trainer": "lm", "patience": None, "epochs": 200}),
    "overfitting": ({"rows": 80, "noise": 0.5}, MEMORISING),
}


@pytest.mark.parametrize("split", [(0.7, 0.15, 0.15), (1, 0, 0)])
@pytest.mark.parametrize("verdict", FAULTS)
def test_a_planted_fault_is_named_and_mended(verdict, split):
    data, settings = FAULTS[verdict]
    run = train(wave(**data), split=split, **settings)
    result = run.analyses.diagnosis()
    assert result.values["verdict"] == verdict
    assert (result.actions[0].method, result.actions[0].keywords) == ("retrain", result.values["remedy"])
    mended = run.retrain(**result.values["remedy"])
    assert fresh_error(mended) < 0.6 * fresh_error(run)
    assert mended.split.equals(run.split)


def test_the_worst_of_several_starts_is_a_local_minimum():
    runs = [train(wave(), hidden=3, trainer="lm", patience=None, seed=seed) for seed in range(8)]
    run = max(runs, key=fresh_error)
    result = run.analyses.diagnosis()
    assert result.values["verdict"] == "local_minimum"
    assert fresh_error(run.retrain(**result.values["remedy"])) < 0.5 * fresh_error(run)


def test_too_few_nodes_for_classes():
    run = train(wave(classes=True), hidden=1, trainer="lbfgs", decay=0.01)
    result = run.analyses.diagnosis()
    assert result.values["verdict"] == "underfitting"
    assert fresh_error(run.retrain(**result.values["remedy"]), True) < 0.5 * fresh_error(run, True)


@pytest.mark.parametrize("settings", [{}, {"members": 3}, {"split": (1, 0, 0)}])
def test_noise_is_not_called_underfitting(settings):
    result = train(wave(noise=0.7), **settings).analyses.diagnosis()
    assert (result.values["verdict"], result.values["remedy"], list(result.actions)) == ("good", {}, [])


def test_the_evidence_is_the_runs_own_error():
    run = awkward("two targets")
    evidence = awkward("plain").analyses.diagnosis().table.loc["this model"]
    assert evidence.to_dict() == pytest.approx(awkward("plain").scores["rmse"].drop("test").to_dict())
    assert run.analyses.diagnosis(acceptable_error=10).values["verdict"] == "good"


@pytest.mark.parametrize("classes", [False, True])
def test_a_model_of_pure_noise_is_never_good(classes):
    table = wave(classes=classes)
    table["x"] = np.random.default_rng(2).permutation(table["x"])
    result = train(table).analyses.diagnosis(acceptable_error=100)
    assert result.values["verdict"] != "good"
    assert "not clearly better than always giving" in result.reading


def test_an_error_above_the_acceptable_is_never_good():
    run = train(wave(noise=0.3))
    assert run.analyses.diagnosis(acceptable_error=0.5).values["verdict"] == "good"
    result = run.analyses.diagnosis(acceptable_error=0.1)
    assert result.values["verdict"] != "good"
    assert "above the acceptable 0.1" in result.reading


def test_extrapolation_names_the_region_and_has_no_remedy():
    table = wave()
    labels = np.where(table["x"] > 0.5, "test", np.where(table.index % 5, "train", "validation"))
    result = train(table, split=labels).analyses.diagnosis()
    assert (result.values["verdict"], result.values["remedy"]) == ("extrapolation", {})
    assert result.values["region"].startswith('"x" above 0.4')


def test_overfitting_can_be_met_with_a_slower_trainer():
    actions = train(wave(80, 0.5), **MEMORISING).analyses.diagnosis().actions
    assert any(action.keywords.get("trainer") == "scg" for action in actions)


@pytest.mark.parametrize("split", [(0.7, 0.15, 0.15), (0.8, 0, 0.2)])
def test_test_rows_change_neither_evidence_nor_remedy(split):
    table = wave()
    run = train(table, hidden=1, split=split)
    table.loc[run.split == "test", ["x", "y"]] *= -30
    first, second = (each.analyses.diagnosis() for each in (run, train(table, hidden=1, split=run.split)))
    assert first.values == second.values
    pd.testing.assert_frame_equal(first.table, second.table)


@pytest.mark.parametrize("closed_loop", [False, True])
def test_a_series_is_diagnosed(closed_loop):
    settings = {"target": "output", "delays": 2, "inputs": "pump", "trainer": "lm", "closed_loop": closed_loop}
    assert train(tank(), hidden=4, **settings).analyses.diagnosis().values["verdict"] == "good"
    assert train(tank(), hidden=(), **settings).analyses.diagnosis().values["verdict"] == "underfitting"


@pytest.mark.parametrize("kind", ["separate", "votes", "coded classes", "components", "one category", "six rows"])
def test_awkward_runs_get_a_verdict_and_a_remedy_that_runs(kind):
    run = awkward(kind).at(1)
    result = run.analyses.diagnosis()
    assert result.values["verdict"]
    assert np.isfinite(result.table).all(axis=None)
    assert run.retrain(**result.values["remedy"] | {"epochs": 1}).split.equals(run.split)


def test_a_constant_target_gets_a_statement():
    result = awkward("constant target").analyses.diagnosis()
    assert result.values["verdict"] is None
    assert "the same in every training row" in result.reading
