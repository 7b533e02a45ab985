from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nbtrain as nt
from nbtrain.problems import prediction
from tests.networks.test_derivatives import numerical
from tests.tables import TRAINERS, plant, train

QUICK = {"delays": 2, "hidden": 3, "trainer": "lm", "epochs": 8}


def two_outputs(rows=60):
    return plant(rows).assign(y=lambda t: t.y + 6, z=lambda t: np.cos(t.y) + t.u, mode=np.resize(list("aab"), rows))


def by_hand(run, table, targets):
    """Feed one-step predictions back, a row at a time."""
    table, depth = table.copy(), run.snapshot.data.timeline.depth
    for row in range(depth, len(table)):
        table.loc[row, targets] = np.ravel(run.predict(table[: row + 1]).iloc[-1])
    table.loc[: depth - 1, targets] = np.nan
    return table[targets]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"hidden": (3, 2), "transfer": ("sech", "relu"), "feedback_delays": (1, 4), "input_delays": (0, 2)},
        {"members": 3, "logarithm": "y"},
        {"hidden": (), "feedback_delays": ()},
    ],
)
def test_simulating_is_feeding_predictions_back(options):
    table = two_outputs()
    run = train(table, ["y", "z"], **QUICK | options)
    expected = by_hand(run, table[:25], ["y", "z"])
    depth = run.snapshot.data.timeline.depth
    blanked = table[:25].copy()
    blanked.loc[depth:, ["y", "z"]] = np.nan
    pd.testing.assert_frame_equal(run.simulate(blanked), expected)
    pd.testing.assert_frame_equal(run.forecast(future=table[depth:25], past=table[:depth]), expected[depth:])


@pytest.mark.parametrize("loss", ["square", "minkowski"])
def test_derivatives_through_time_match_finite_differences(loss, monkeypatch):
    monkeypatch.setattr(prediction, "WINDOW", 17)
    table = two_outputs().assign(z=lambda t: t.z.mask(t.index == 9))
    run = train(table, ["y", "z"], loss=loss, exponent=3, decay=0.1, feedback_delays=(1, 3), **QUICK | {"epochs": 1})
    member = run.snapshot.chosen[0]
    objective = run.snapshot.problem.task(member.recipe, member.network, member.parts).objective
    expected, model = numerical(objective.value, member.weights), objective.quadratic(member.weights)
    np.testing.assert_allclose(objective.gradient(member.weights)[1], expected, rtol=1e-5, atol=1e-7)
    np.testing.assert_allclose(model.gradient, expected, rtol=1e-5, atol=1e-7)
    if loss == "square":
        jacobian = numerical(lambda w: objective.simulate(w)[: len(objective)].ravel(), member.weights)
        gram = 2 * jacobian * objective.rows.weights.ravel() @ jacobian.T / objective.cells
        np.testing.assert_allclose(model.hessian, gram + np.diag(objective.penalty), rtol=1e-5, atol=1e-6)


def test_a_linear_network_is_arx_by_least_squares():
    table = plant()
    design = np.column_stack([*(table[name].shift(d) for name in "yu" for d in (1, 2)), np.ones(300)])[2:]
    expected = design @ np.linalg.lstsq(design, table.y[2:], rcond=None)[0]
    outputs = train(table, "y", delays=2, hidden=(), closed_loop=False, split=(1, 0, 0)).predict(table)
    assert outputs[:2].isna().all()
    np.testing.assert_allclose(outputs[2:], expected, atol=1e-6)


def test_the_default_simulates_a_noisy_plant_far_better_than_a_linear_model():
    run, fresh = train(plant(noise=0.15), "y", problem="prediction"), plant(seed=1, noise=0)
    errors = [(each.simulate(fresh) - fresh.y).std() for each in (run, run.retrain(hidden=(), closed_loop=False))]
    assert errors[0] < 0.5 * errors[1]
    assert run.split.tolist() == ["train"] * 210 + ["validation"] * 45 + ["test"] * 45


@pytest.mark.parametrize("trainer", TRAINERS)
def test_every_trainer_goes_on_to_the_closed_loop_and_resumes_across_the_change(trainer):
    options = QUICK | {"trainer": trainer, "patience": None}
    whole, first = train(plant(80), "y", **options | {"epochs": 32}), train(plant(80), "y", **options | {"epochs": 25})
    errors = whole.history.train_simulation_rmse.dropna()
    assert errors.iloc[-1] < (0.1 if trainer == "bayes" else errors.iloc[0])  # its decay grows as it goes
    assert errors.iloc[-1] == pytest.approx(whole.scores.simulation_rmse["train"])
    np.testing.assert_array_equal(first.resume(7).weights, whole.weights)


def test_no_future_value_reaches_an_earlier_prediction():
    table = plant()
    table.loc[149, ["u", "y"]] = np.nan
    run, changed = train(table, "y", **QUICK), table.copy()
    changed[150:] = 1.0
    assert run.predict(table)[:151].equals(run.predict(changed)[:151])


def test_dates_set_the_order_and_no_delay_line_spans_a_gap_or_two_experiments():
    table = plant(120).assign(when=pd.date_range("2020-01-01", periods=120, freq="h")).drop(range(50, 55))
    shuffled = table.sample(frac=1, random_state=0)
    run = train(shuffled, "y", **QUICK)
    np.testing.assert_allclose(run.weights, train(table, "y", **QUICK).weights)
    assert run.predict(shuffled).sort_index().equals(run.predict(table))
    assert run.simulate(table).pipe(lambda outputs: outputs.index[outputs.isna()].tolist()) == [0, 1, 55, 56]
    trials = plant(120).assign(trial=np.repeat(["p", "q"], 60))
    assert np.flatnonzero(train(trials, "y", groups="trial", **QUICK).predict(trials).isna()).tolist() == [0, 1, 60, 61]
    with pytest.raises(nt.NbtrainError, match="More than one row has the time"):
        train(pd.concat([table, table[:1]]), "y", **QUICK)


@pytest.mark.parametrize("frequency", ["D", "h", "15min", "W", "MS", "ME", "QS", "YS", "YE", "B"])
@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_a_forecast_continues_the_dates(frequency, zone):
    dates = pd.date_range("2001-01-01", periods=92, freq=frequency, tz=zone)
    table = plant(80)[["y"]].set_axis(dates[:80])
    run = train(table, "y", **QUICK)
    assert run.predict(table).isna().sum() == 2
    assert run.forecast(12).index.tolist() == dates[80:].tolist()


def test_a_column_that_counts_time_is_the_axis_and_no_input():
    run = train(plant(100)[["y"]].assign(elapsed=0.5 * np.arange(100)), "y", **QUICK)
    assert run.inputs == ["y"] and run.forecast(2).index.tolist() == [50, 50.5]


def test_a_committee_simulates_validation_rows_with_the_members_that_held_them_out():
    table = plant()
    run = train(table, "y", members=2, split=(0.8, 0.1, 0.1), **QUICK)
    alone = nt.Run(replace(run.snapshot, members=run.snapshot.members[:1]))
    assert run.scores.simulation_rmse["validation"] == pytest.approx(alone.scores.simulation_rmse["validation"])
    assert run.scores.simulation_rmse["test"] != pytest.approx(alone.scores.simulation_rmse["test"])


def test_forecast_bands_widen_as_a_random_walks_do():
    walk = pd.DataFrame({"y": np.random.default_rng(0).standard_normal(3000).cumsum()})
    bands = train(walk, "y", delays=1, hidden=()).forecast(16, interval=0.9)
    halves = (bands.upper - bands.lower) / 2
    assert halves.is_monotonic_increasing
    np.testing.assert_allclose(halves, 1.645 * np.sqrt(np.arange(1, 17)), rtol=0.2)


def test_delays_are_chosen_from_the_data():
    y = np.random.default_rng(0).standard_normal(900)
    for t in range(7, 900):
        y[t] += 0.8 * y[t - 7]
    assert train(pd.DataFrame({"y": y}), "y", problem="prediction", epochs=1).snapshot.data.timeline.depth == 7


def test_what_cannot_be_done_is_explained():
    with pytest.raises(nt.NbtrainError, match="too short"):
        train(plant(10), "y", delays=9)
    with pytest.raises(nt.NbtrainError, match=r'next 4 values of "u".*future='):
        train(plant(), "y", **QUICK).forecast(5)
    with pytest.raises(nt.NbtrainError, match='no value of "u" in row 1'):
        train(plant(), "y", **QUICK).forecast(future={"u": [1, None, 2]})
    with pytest.raises(nt.NbtrainError, match="blew up"):
        train(pd.DataFrame({"y": 1.1 ** np.arange(60)}), "y", delays=1, hidden=()).forecast(5000)
    with pytest.raises(nt.NbtrainError, match="time-series"):
        train(plant(), "y", hidden=()).simulate(plant())
