import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, r2_score
from sklearn.preprocessing import StandardScaler

import nbtrain as nt
from nbtrain.data.review import missing_codes
from nbtrain.predictor.steps import walk
from tests.tables import blobs, labels, surface, train

QUICK = {"hidden": 2, "trainer": "lm", "epochs": 2}
LINEAR = {"hidden": (), "trainer": "lm", "split": (1, 0, 0)}


def network_inputs(run):
    return walk(run.snapshot.problem.preparation, run.snapshot.data.values)


def test_range_scaling_has_the_known_answer():
    run = train(pd.DataFrame({"p": [100, 300, 500, 700, 1000], "y": [1, 3, 2, 5, 4]}), "y", scaling="range", **LINEAR)
    np.testing.assert_allclose(network_inputs(run)[:, 0], [-1, -0.5556, -0.1111, 0.3333, 1], atol=1e-4)


def test_scaling_and_components_are_fitted_on_training_rows():
    table = surface().assign(c=lambda t: t.a + 0.1 * t.y)
    inputs, training = table[["a", "b", "c"]], labels(120) == "train"
    scaled = StandardScaler().fit(inputs[training]).transform(inputs)
    np.testing.assert_allclose(network_inputs(train(table, "y", split=labels(120), **QUICK)), scaled)
    ours = network_inputs(train(table, "y", split=labels(120), components=0.95, **QUICK))
    theirs = PCA(0.95).fit(scaled[training]).transform(scaled)
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs) / np.sqrt(theirs[training].var(axis=0).mean()))


def test_a_constant_target_inverts_exactly():
    table = surface().assign(y=0.1, c=5)
    np.testing.assert_allclose(train(table, "y", inputs=["a", "c"], **LINEAR).predict(table), 0.1, atol=1e-9)


def test_transforms_are_inverted_on_output():
    table = surface().assign(a=lambda t: t.a + 3, b=lambda t: t.b + 3, y=lambda t: t.a**2 * np.exp(1 / t.b))
    run = train(table, "y", logarithm=["a", "y"], reciprocal="b", **LINEAR)
    np.testing.assert_allclose(run.predict(table), table.y, rtol=1e-7)
    with pytest.raises(nt.NbtrainError, match=r'"a" is -1 .* logarithm'):
        run.predict({"a": -1, "b": 1})


@pytest.mark.parametrize(("coding", "width"), [("one_of_n", 5), ("binary", 3), ("scalar", 1)])
def test_each_coding_serves_inputs_and_classes(coding, width):
    table = blobs(150, tuple("vwxyz")).assign(a=lambda t: t.y.factorize()[0] + t.a / 100)
    assert train(table, "a", inputs="y", coding=coding, **QUICK).snapshot.problem.width == width
    run = train(table, "y", inputs="a", class_coding=coding, hidden=8, trainer="lm", epochs=60)
    assert run.snapshot.chosen[0].network.sizes[-1] == width
    assert (run.predict(table) == table.y).mean() > 0.95
    np.testing.assert_allclose(run.predict_proba(table).sum(axis=1), 1)


def test_a_tanh_output_aims_at_076():
    for table in blobs(), surface():
        problem = train(table, "y", output_transfer="tanh", split=(1, 0, 0), **QUICK).snapshot.problem
        aims = problem.aims(problem.targets)
        assert (aims.min(), aims.max()) == pytest.approx((-0.76, 0.76))


def test_a_missing_input_gets_the_mean_and_a_flag():
    table = surface()
    table.loc[::4, "a"] = np.nan
    design = table[["a", "b"]].fillna(table.a.mean()).assign(flag=table.a.isna())
    expected = LinearRegression().fit(design, table.y).predict(design)
    np.testing.assert_allclose(train(table, "y", **LINEAR).predict(table), expected, atol=1e-6)


def test_missing_targets_are_left_out_cell_by_cell():
    table = surface().assign(z=lambda t: (t.a * t.b).where(t.index % 3 > 0))
    run = train(table, ["y", "z"], **LINEAR)
    fits = []
    for name in "yz":
        known = table.dropna(subset=name)
        expected = LinearRegression().fit(known[["a", "b"]], known[name]).predict(known[["a", "b"]])
        np.testing.assert_allclose(run.predict(known)[name], expected, atol=1e-6)
        fits.append(r2_score(known[name], expected))
    assert run.scores.r2["train"] == pytest.approx(np.mean(fits))
    assert run.scores.rmse["train"] == pytest.approx(run.history.train_rmse.iloc[-1])


def test_row_and_class_weights_match_scikit_learn():
    table = surface().assign(w=lambda t: t.a**2)
    peer = LinearRegression().fit(table[["a", "b"]], table.y, table.w)
    ours = train(table, "y", row_weights="w", **LINEAR).predict(table)
    np.testing.assert_allclose(ours, peer.predict(table[["a", "b"]]), atol=1e-6)
    rare = surface(noise=1).assign(y=lambda t: t.y > 2)
    peer = LogisticRegression(C=np.inf, class_weight="balanced", tol=1e-10).fit(rare[["a", "b"]], rare.y)
    ours = train(rare, "y", balance=True, **LINEAR).predict_proba(rare)
    np.testing.assert_allclose(ours, peer.predict_proba(rare[["a", "b"]]), atol=1e-5)


@pytest.mark.parametrize(
    "classes",
    [
        (True, False),
        (3, 7),
        (0.5, 1.5),
        ("x", "y", "z"),
        ("a", 1, 2.5),
        (datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)),
    ],
)
def test_labels_of_any_type_come_back(classes):
    table = blobs(labels=classes)
    run = train(table, "y", hidden=3, trainer="scg")
    assert run.problem == "classification"
    assert run.predict(table).tolist() == table.y.tolist()
    assert set(run.predict_proba(table)) == set(classes)


def test_class_scores_match_scikit_learn():
    table = blobs()
    run = train(table, "y", hidden=2, trainer="scg", epochs=2, patience=None)
    for part, rows in table.groupby(run.split):
        expected = accuracy_score(rows.y, run.predict(rows)), log_loss(rows.y, run.predict_proba(rows))
        assert run.scores.loc[part].tolist() == pytest.approx(expected)
        assert run.history[[f"{part}_accuracy", f"{part}_cross_entropy"]].iloc[-1].tolist() == pytest.approx(expected)


def test_columns_that_sum_to_one_are_classes():
    table = pd.get_dummies(blobs(), prefix="", prefix_sep="", dtype=int)
    assert train(table, ["ant", "bee", "cat"], hidden=3, trainer="scg").predict(table).equals(blobs().y.rename("class"))
    soft = surface().assign(p=lambda t: 1 / (1 + np.exp(t.a)), q=lambda t: 1 - t.p)
    run = train(soft, ["p", "q"], inputs="a", problem="classification", **LINEAR)
    np.testing.assert_allclose(run.predict_proba(soft), soft[["p", "q"]], atol=1e-6)


def test_a_threshold_decides_the_class():
    table = surface(noise=1).assign(y=lambda t: t.y > 1)
    run = train(table, "y", **LINEAR)
    assert run.with_threshold(0.3).predict(table).tolist() == (run.predict_proba(table)[True] >= 0.3).tolist()


def test_the_review_leaves_out_what_cannot_help():
    rows = 120
    table = surface(rows).assign(
        same=1,
        number=np.arange(1, rows + 1),
        sample_id=np.random.default_rng(0).permutation(10_000)[:rows],
        remark=[f"note {row}" for row in range(rows)],
        day=pd.date_range("2020-01-01", periods=rows)[::-1].to_numpy()[np.random.default_rng(0).permutation(rows)],
        copy=lambda t: t.y,
        humid=np.random.default_rng(1).permutation(1000)[:rows],
    )
    run = train(table, "y", **QUICK)
    assert run.inputs == ["a", "b", "humid"]
    assert all(any(f'"{name}" was left out' in note for note in run.notes) for name in table.columns[3:-1])
    assert train(table, "y", inputs=["a", "number"], **QUICK).inputs == ["a", "number"]
    assert train(table[["number", "y"]], "y", **QUICK).inputs == ["number"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([-200, -200, *range(2, 1400, 7)], (-200,)),
        ([9999, 9999, -999, -999, *range(-20, 40)], (-999, 9999)),
        ([-200, *range(30)], ()),
        ([-200, -100, 0, 100, 200] * 3, ()),
        ([-200, 0, 200, 400] * 3, ()),
        ([0, 10, 100, 999] * 3, ()),
        ([999, *range(1000)], ()),
    ],
)
def test_a_code_is_missing_only_when_it_repeats_far_from_the_rest(values, codes):
    assert missing_codes(np.array(values, float)) == codes


def test_a_missing_code_acts_as_an_empty_cell():
    empty = surface().mask(np.random.default_rng(0).random((120, 3)) < 0.1)
    runs = [train(each, "y", split=labels(120), **QUICK) for each in (empty, empty.fillna(-999))]
    assert runs[0].predict(empty).equals(runs[1].predict(empty.fillna(-999)))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(rows=st.integers(12, 200), classes=st.integers(2, 4), seed=st.integers(0, 99))
def test_a_split_has_its_shares_in_every_class(rows, classes, seed):
    table = blobs(rows, tuple("abcd"[:classes]))
    split = train(table, "y", seed=seed, hidden=1, trainer="scg", epochs=0).split
    shares = pd.Series({"train": 0.7, "validation": 0.15, "test": 0.15})
    assert (split.value_counts() - shares * rows).abs().max() <= 1
    assert (pd.crosstab(table.y, split) - shares * rows / classes).abs().max().max() <= 2


def test_groups_and_identical_rows_stay_together():
    table = surface().assign(batch=np.arange(120) % 17)
    split = train(table, "y", groups="batch", **QUICK).split
    assert split.groupby(table.batch).nunique().max() == 1 and split.nunique() == 3
    thrice = pd.concat([surface()] * 3).assign(id=np.arange(360))
    assert train(thrice, "y", **QUICK).split.groupby(level=0).nunique().max() == 1
    xor = pd.DataFrame([(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)] * 25, columns=list("aby"))
    assert len(xor[train(xor, "y", **QUICK).split == "train"].drop_duplicates()) == 4


@pytest.mark.parametrize("spell", [lambda days: days, lambda days: days[::-1], lambda days: days.astype(str)])
@pytest.mark.parametrize("as_index", [False, True])
def test_a_table_ordered_by_date_is_split_into_blocks(spell, as_index):
    table = surface().assign(day=spell(pd.date_range("2020-01-01", periods=40).repeat(3)))
    split = train(table.set_index("day") if as_index else table, "y", **QUICK).split.to_numpy()
    spans = table.day.groupby(split).agg(["min", "max"])
    assert spans["max"]["train"] < spans["min"]["validation"] and spans["max"]["validation"] < spans["min"]["test"]


def test_leaving_test_rows_out_is_always_said():
    run = train(surface(), "y", split=labels(120), leave_out=[0, 4], **QUICK)
    assert len(run.split) == 118
    assert "1 test row was left out" in repr(run)
