import math

import numpy as np
import pytest
from scipy import stats

import nbtrain as nt
from tests.tables import blobs, labels, plant, surface, train

QUICK = {"trainer": "lm", "epochs": 20}


@pytest.fixture(scope="module")
def run():
    return train(surface(300), "y", hidden=(), **QUICK)


def squared_errors(run, table):
    return ((table["y"] - run.predict(table)) ** 2)[run.split == "test"]


def test_numbers_get_a_paired_t_test(run):
    other = run.retrain(hidden=5)
    result, errors = nt.compare(run, other), [squared_errors(each, surface(300)) for each in (run, other)]
    assert result.values["p_value"] == pytest.approx(stats.ttest_rel(*errors).pvalue)
    assert result.values["difference"] == pytest.approx(errors[1].mean() ** 0.5 - errors[0].mean() ** 0.5)
    assert (result.values["same_rows"], result.values["significant"], result.values["better"]) == (True, True, "run 2")
    assert result.table["hidden"].tolist() == ["()", "5"]
    assert "trainer" not in result.table


def test_classes_get_mcnemars_exact_test():
    table = blobs(300)
    first = train(table, "y", hidden=3, **QUICK)
    second, tested = first.retrain(inputs="b"), table[first.split == "test"]
    one, other = (each.predict(tested) == tested["y"] for each in (first, second))
    expected = stats.binomtest(int((one & ~other).sum()), int((one != other).sum())).pvalue
    assert nt.compare(first, second).values["p_value"] == pytest.approx(expected)


def test_a_run_does_not_differ_from_itself(run):
    result = nt.compare(run, run)
    assert (result.values["p_value"], result.values["better"]) == (1, None)
    assert "could be chance" in result.reading


def test_several_tests_are_corrected_for_their_number(run):
    other = run.retrain(hidden=1)
    alone = nt.compare(run, other).values["p_value"]
    assert nt.compare(run, other, run).table["p_value"].tolist()[1:] == pytest.approx([min(2 * alone, 1), 1])


def test_other_splits_are_tested_only_on_the_test_rows_that_they_share(run):
    other = train(surface(300), "y", hidden=5, split=(0.5, 0, 0.5), seed=1, **QUICK)
    errors = squared_errors(run, surface(300)).align(squared_errors(other, surface(300)), "inner")
    result = nt.compare(run, other)
    assert not result.values["same_rows"]
    assert "rows differ" in result.reading
    assert result.values["p_value"] == pytest.approx(stats.ttest_rel(*errors).pvalue)


def test_another_table_gets_no_test(run):
    result = nt.compare(run, train(surface(300, seed=1), "y", hidden=(), **QUICK))
    assert math.isnan(result.values["p_value"])
    assert not result.values["significant"]
    assert "rows differ" in result.reading


def test_shuffled_rows_are_matched_by_their_index():
    table = surface().assign(part=labels(120))
    runs = [
        train(each, "y", hidden=(), split="part", **QUICK) for each in (table, table.sample(frac=1, random_state=0))
    ]
    values = nt.compare(*runs).values
    assert values["same_rows"]
    assert values["difference"] == pytest.approx(0, abs=1e-6)


def test_the_rows_of_a_group_count_as_one():
    table = surface(60).loc[np.repeat(np.arange(60), 5)].reset_index(names="case")
    first = train(table, "y", hidden=(), groups="case", **QUICK)
    second = first.retrain(hidden=4)
    errors = [squared_errors(each, table).groupby(table["case"]).mean() for each in (first, second)]
    assert nt.compare(first, second).values["p_value"] == pytest.approx(stats.ttest_rel(*errors).pvalue)


def test_series_with_inputs_are_compared_by_their_simulations():
    first = train(plant(), "y", delays=2, hidden=(), closed_loop=False, **QUICK)
    second = first.retrain(hidden=4)
    expected = (second.scores - first.scores).loc["test", "simulation_rmse"]
    assert nt.compare(first, second).values["difference"] == pytest.approx(expected)
