import itertools
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import nbtrain as nt
from nbtrain import heartbeat
from nbtrain.problems.supervised import SupervisedTask
from nbtrain.training.history import Checkpoint, checkpointed
from nbtrain.training.session import Session
from tests.tables import blobs, surface, train

SLOW = {"hidden": 3, "trainer": nt.Backprop(0.01, control=False)}


def scripted(monkeypatch, losses):
    """Make the validation loss follow a script, by epoch."""
    score, script = SupervisedTask.score, iter(losses)

    def follow(task, weights):
        scores = score(task, weights)
        scores[task.columns.index("validation_loss")] = next(script)
        return scores

    monkeypatch.setattr(SupervisedTask, "score", follow)


def test_the_best_weights_are_kept_when_another_rule_ends_the_run(monkeypatch):
    at_37 = train(surface(), "y", epochs=37, patience=None, **SLOW)
    scripted(monkeypatch, [abs(epoch - 37) for epoch in range(41)])
    run = train(surface(), "y", epochs=40, patience=5, **SLOW)
    assert (run.epoch, run.best_epoch) == (40, 37)
    np.testing.assert_array_equal(run.weights, at_37.weights)
    assert run.stop_reason == "Stopped: reached the limit of 40 epochs. Kept epoch 37."


def test_a_nan_validation_error_is_never_the_best(monkeypatch):
    scripted(monkeypatch, [3, 2, *[np.nan] * 10])
    run = train(surface(), "y", patience=4, **SLOW)
    assert (run.epoch, run.best_epoch) == (5, 1)
    assert "validation error stopped falling" in run.stop_reason


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"goal": 0.5}, "goal"),
        ({"min_gradient": 0.05}, "gradient"),
        ({"time_limit": 0}, "time limit"),
        ({"decay": 1.0}, "flat|minimum"),
        ({"hidden": (), "min_gradient": 0}, "no step lowers"),
    ],
)
def test_each_rule_stops_the_run_and_says_why(options, words):
    run = train(surface(), "y", **{"hidden": 3, "trainer": "lm", "patience": None} | options)
    assert pd.Series(run.stop_reason).str.contains(words).item()
    assert run.epoch < 200


def test_giving_epochs_turns_the_flat_rule_off():
    options = {"hidden": 2, "trainer": nt.Adam(0.05), "patience": None, "decay": 20}
    assert "flat" in train(surface(), "y", **options).stop_reason
    assert train(surface(), "y", epochs=520, **options).epoch == 520


@pytest.mark.parametrize("best_by", ["correlation", "tolerance"])
def test_the_best_epoch_can_be_chosen_by_another_measure(best_by):
    run = train(surface(noise=0.5), "y", hidden=12, trainer="lm", best_by=best_by)
    assert run.best_epoch == run.history[f"validation_{best_by}"].idxmax()


@pytest.mark.parametrize("patience", [None, "auto"])
def test_a_diverging_run_says_so_and_keeps_healthy_weights(patience):
    healthy = train(surface(), "y", epochs=50, patience=patience, **SLOW)
    run = healthy.resume(200, learning_rate=50)
    assert "Diverged" in run.stop_reason and run.epoch < 70
    assert run.scores.rmse["train"] <= run.history.train_rmse[0]
    assert run.resume(50, learning_rate=0.01).scores.rmse["train"] < healthy.scores.rmse["train"]


def test_a_classifier_whose_weights_blow_up_has_diverged():
    trainer = nt.Backprop(1e4, control=False)
    assert "Diverged" in train(blobs(), "y", hidden=3, trainer=trainer, patience=None, epochs=100).stop_reason


@pytest.mark.parametrize(("trainer", "epochs"), [("adam", range(5, 40)), ("auto", [0])])
def test_an_interruption_returns_the_run_so_far_and_its_code_repeats_it(trainer, epochs):
    beats = itertools.count(-40)

    def interrupt():
        if not next(beats):
            raise KeyboardInterrupt

    table = surface()
    with heartbeat.listening(interrupt):
        run = train(table, "y", hidden=3, trainer=trainer)
    assert run.epoch in epochs and "user" in run.stop_reason
    np.testing.assert_array_equal(eval(run.code, {"nt": nt, "table": table}).weights, run.weights)


@pytest.mark.parametrize("extra", [{}, {"members": 3}, {"restarts": 2}, {"split": ["train", "validation"] * 60}])
def test_code_repeats_changes_made_mid_run(extra):
    table = surface()
    session = Session.begin(table, nt.Recipe(target="y", hidden=3, trainer="backprop", **extra))
    for changes in {"learning_rate": 0.1}, {"control": False, "momentum": 0.5}, {"trainer": "lm"}, {"decay": 0.1}:
        for _ in range(7):
            session.step()
        session.change(**changes)
    session.step()
    run = nt.Run(session.snapshot).at(24).resume(2)
    for each in nt.Run(session.snapshot), run:
        np.testing.assert_array_equal(eval(each.code, {"nt": nt, "table": table}).weights, each.weights)


def test_history_agrees_with_predictions_at_every_checkpoint():
    table = surface()
    run = train(table, "y", epochs=20, tolerance=0.4, **SLOW)
    assert run.history.index.tolist() == list(range(21))
    for epoch in 0, 7, 20:
        for part, rows in table.groupby(run.split):
            outputs, row = run.at(epoch).predict(rows), run.history.loc[epoch]
            assert row[f"{part}_rmse"] == pytest.approx(np.sqrt(((outputs - rows.y) ** 2).mean()))
            assert row[f"{part}_correlation"] == pytest.approx(outputs.corr(rows.y))
            assert row[f"{part}_tolerance"] == pytest.approx(100 * ((outputs - rows.y).abs() <= 0.4).mean())


def test_a_run_never_changes():
    run = train(surface(), "y", epochs=5, **SLOW)
    history, weights = run.history.copy(), run.weights.copy()
    run.resume(5), run.at(2).resume(5, trainer="lm")
    edited = run.history
    edited.iloc[:] = 0
    run.weights[:] = 0
    assert run.history.equals(history) and np.array_equal(run.weights, weights)


@pytest.mark.parametrize("size", [10, 100_000, 3_000_000])
def test_checkpoints_stay_within_their_budget_and_span_the_run(size):
    weights, kept = SimpleNamespace(nbytes=8 * size), ()
    for epoch in range(30_000):
        kept = checkpointed(kept, Checkpoint(epoch, weights), 64_000_000)
        assert len(kept) * weights.nbytes <= 64_000_000
    assert np.diff([0, *(each.epoch for each in kept), 30_000]).max() <= 4 * 30_000 / len(kept)


def test_retraining_keeps_the_parts_and_settings_changed_since():
    run = train(blobs(), "y", hidden=3, trainer="lm", epochs=3).resume(2, decay=0.5)
    other = run.retrain(seed=5, inputs="a", hidden=2)
    assert other.split.equals(run.split)
    assert (other.recipe.decay, other.inputs, other.seed) == (0.5, ["a"], 5)
    with pytest.raises(nt.NbtrainError, match="retrain"):
        run.resume(hidden=9)


def test_a_drawn_seed_is_recorded():
    run = train(surface(), "y", epochs=3, seed=None, **SLOW)
    np.testing.assert_array_equal(train(surface(), "y", epochs=3, seed=run.seed, **SLOW).weights, run.weights)


def test_the_users_thread_limits_come_back():
    with threadpool_limits(2, "blas"):
        before = {each["filepath"]: each["num_threads"] for each in threadpool_info()}
        train(surface(), "y", hidden=3, trainer="lm", epochs=2)
        assert before.items() <= {each["filepath"]: each["num_threads"] for each in threadpool_info()}.items()


def test_training_loads_no_widgets_no_plotting_and_scipy_only_for_lm():
    program = (
        "import sys, nbtrain as nt; nt.train(nt.example('peaks'), 'z', hidden=3, trainer='scg', epochs=2);"
        "print({'ipywidgets', 'bqplot', 'matplotlib', 'scipy', 'sklearn', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
