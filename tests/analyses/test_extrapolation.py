import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import nbtrain as nt
from tests.analyses.awkward import awkward, plant, tank


def diagonal(rows, **settings):
    random = np.random.default_rng(8)
    a = random.uniform(0, 100, rows)
    table = pd.DataFrame({"a": a, "b": a / 100 + random.normal(0, 0.02, rows), "y": a})
    return nt.train(table, target="y", inputs=["a", "b"], hidden=(), seed=0, progress=False, **settings)


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_rows_are_outside_by_range_or_by_distance(scaling):
    run = diagonal(400, scaling=scaling)
    rows = pd.DataFrame({"a": [50, 150, 10], "b": [0.5, 0.9, 0.9]}, ["usual", "beyond", "odd"])
    result = run.analyses.extrapolation(rows=rows)
    assert result.table["outside"].to_dict() == {"usual": False, "beyond": True, "odd": True}
    assert result.table.loc["beyond", "reason"].startswith('"a" above')
    assert (result.values["out_of_range"], result.values["far"]) == (1, 1)
    training = run.snapshot.data.table.loc[run.split == "train", ["a", "b"]]
    expected = KDTree(training / training.std(ddof=0)).query(rows / training.std(ddof=0))[0]
    np.testing.assert_allclose(result.table["distance"], expected, atol=1e-4)


def test_rows_like_the_training_rows_are_seldom_outside():
    assert awkward("plain").analyses.extrapolation(rows=plant(1000, seed=9)).values["share"] < 0.06
    assert awkward("missing").analyses.extrapolation(split="train").values["outside"] == 0


def test_a_lone_training_row_counts_though_the_sample_misses_it():
    table = diagonal(30_000).snapshot.data.table.copy()
    table.loc[:3, ["a", "b"]] = [[5, 0.9], [95, 0.1], [30, 0.9], [70, 0.1]]
    run = nt.train(table, target="y", inputs=["a", "b"], hidden=(), split=(1, 0, 0), seed=0, progress=False)
    assert not run.analyses.extrapolation(rows=table[:4]).table["outside"].any()


def test_a_new_category_is_outside():
    row = plant().iloc[[0]].assign(site="south")
    assert awkward("plain").analyses.extrapolation(rows=row).table["reason"].item() == 'a new category of "site"'


def test_a_value_with_no_logarithm_is_outside():
    row = plant().iloc[[0]].assign(heat=-5.0)
    assert awkward("transformed").analyses.extrapolation(rows=row).table["reason"].item().startswith('"heat" below')


def test_a_series_is_judged_once_its_delay_line_is_full():
    log = tank()[:20].copy()
    log.loc[10, "pump"] = 5
    table = awkward("series").analyses.extrapolation(rows=log).table
    assert table["distance"][:3].isna().all()
    assert table["outside"][11:14].all()
    assert not table["outside"][:3].any()


def test_a_part_with_no_rows_is_stated():
    assert "no test rows" in awkward("only training rows").analyses.extrapolation().reading
