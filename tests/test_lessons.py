"""Runs each lesson, its folded answers too, and checks what its text says will happen."""

import contextlib
import functools
import re
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from pytest import approx

import nbtrain as nt

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
WRITES = {"12": ["lesson_12_files"]}


def sources(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """Give the variables of a lesson, by its number, after Run All and the code of its answers."""
    plt.switch_backend("agg")
    spaces = []

    @functools.cache
    def take(number):
        path, names = LESSONS[number - 1], {"home": tmp_path_factory.mktemp("lesson")}
        answers = re.findall(r"```python\n(.*?)```", "\n".join(sources(path, "markdown")), re.S)
        spaces.append(names)
        with contextlib.chdir(names["home"]):
            for source in [*sources(path, "code"), *answers]:
                exec(compile(source, path.name, "exec"), names)
        plt.close("all")
        return SimpleNamespace(**names)

    yield take
    for names in spaces:
        for value in names.values():
            if type(value).__name__ in ("Workbench", "Playground"):
                value.close()


def press_train(bench, **settings):
    bench.set(pace=None, **settings)
    bench.start()
    run = bench.wait()
    assert bench.state == "finished"
    return run


def score(run, part="test", name="rmse"):
    return run.scores.loc[part, name]


def linear(run):
    return run.retrain(hidden=(), trainer="lm", scaling="standard", decay=None)


def curve(run, name, **at):
    """The profiler's curve along one input, as outputs by value."""
    table = run.analyses.profiler(at=at or None).table
    return table[table["input"] == name].set_index("value")["output"]


def rise(outputs):
    return outputs.iloc[-1] - outputs.iloc[0]


def test_the_course_has_twelve_lessons_and_the_manual_lists_them():
    assert [path.name[:2] for path in LESSONS] == [f"{number:02}" for number in range(1, 13)]
    listed = re.findall(r"\(\.\./notebooks/(.*?)\)", (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8"))
    assert listed == [path.name for path in LESSONS]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_ships_clean_and_writes_only_where_it_says(path, lesson):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    text, code = ("\n".join(sources(path, kind)) for kind in ("markdown", "code"))
    assert "seed" in code and "pace=" in code and "await" not in code
    assert text.count("<details>") == text.count("</details>") >= 4
    assert all((path.parent / link).is_file() for link in re.findall(r"\]\((.*?)\)", text))
    written = [each.name for each in lesson(int(path.name[:2])).home.iterdir()]
    assert written == WRITES.get(path.name[:2], []) and all(name in text for name in written)


class TestTour:
    def test_the_panel_gives_the_run_of_the_code(self, lesson):
        it = lesson(1)
        run = press_train(it.bench)
        assert np.array_equal(run.weights, it.run.weights)
        assert run.best_epoch < run.epoch and "validation" in run.stop_reason

    def test_scores(self, lesson):
        run = lesson(1).run
        assert score(run, name="r2") > 0.8
        assert score(run) < 2 / 3 * score(linear(run))
        assert run.scores["rmse"].idxmin() == "train"

    def test_profiles_agree_with_a_builder(self, lesson):
        run = lesson(1).run
        assert rise(curve(run, "cement_kg_m3")) > 20
        age = curve(run, "age_days")
        young, month, old = np.interp([3, 28, 365], age.index.astype(float), age)
        assert (month - young) / 25 > 3 * abs(old - month) / 337

    def test_only_ten_years_is_a_guess(self, lesson):
        it = lesson(1)
        assert it.concrete["age_days"].max() == 365
        assert it.run.analyses.extrapolation(rows=it.samples).table["outside"].tolist() == [False, False, True]

    def test_answers(self, lesson):
        it = lesson(1)
        assert it.importance.values["strongest"] == "cement_kg_m3"
        assert (it.tiny.scores["rmse"] > 1.3 * it.run.scores["rmse"]).all()
        assert score(it.tiny) > 0.8 * score(linear(it.run))
        assert score(it.automatic) < min(1.2 * score(it.run), 2 / 3 * score(linear(it.run)))


class TestLearning:
    def test_the_bowl(self, lesson):
        it = lesson(2)
        creeps, arrives, oscillates, diverges = it.paths.to_numpy().T
        assert creeps[-1] > 0.5 and abs(arrives[-1]) < 0.001 and abs(diverges[-1]) > 4
        assert (oscillates[1:] * oscillates[:-1] < 0).all() and abs(oscillates[-1]) < 0.5
        assert it.descend(0.5)[1] == 0 and abs(it.descend(1.0)[-1]) == 1

    def test_four_rates(self, lesson):
        bench = lesson(2).bench
        runs = [press_train(bench), *(press_train(bench, learning_rate=rate) for rate in (0.1, 0.3, 0.5))]
        slow, good, jagged, _ = (run.history["train_rmse"] for run in runs)
        assert slow.is_monotonic_decreasing and slow.iloc[-1] > 3 * 0.05
        assert good[100] == approx(slow[1000], rel=0.05) and good.iloc[-1] < 1.5 * 0.05
        assert (jagged.diff() > 0).mean() > 0.1 and jagged.iloc[-50:].min() > good.iloc[-1]
        assert runs[-1].stop_reason.startswith("Diverged") and runs[-1].epoch < 20

    def test_momentum_is_worth_a_tenfold_rate(self, lesson):
        curves = lesson(2).curves.loc[60:]
        assert curves["rate 0.01, momentum 0.9"].to_numpy() == approx(curves["rate 0.1"].to_numpy(), rel=0.1)

    def test_the_plateau_ends_in_a_cliff(self, lesson):
        it = lesson(2)
        errors = press_train(it.plateau).history["train_rmse"]
        assert errors[300] > 0.97 * errors[50] and errors.iloc[-1] < 0.4 * errors[300]
        assert it.impatient.epoch < 300 and score(it.impatient, "train", "r2") < 0.25

    def test_control(self, lesson):
        it = lesson(2)
        rates, errors = it.controlled.history["learning_rate"], it.controlled.history["train_rmse"]
        assert rates[:15].min() < 1 and (rates[50:].diff() < 0).sum() > 5 and (rates.diff() > 0).mean() > 0.5
        assert (errors.diff().dropna() < 1e-12).all() and errors.iloc[-1] < 1.2 * 0.05
        assert it.timid.history["learning_rate"].max() > 100 * 0.0001 and score(it.timid, "train") < 1.2 * 0.05

    def test_a_lower_rate_rescues_a_jagged_run(self, lesson):
        it = lesson(2)
        rescued, jagged = (run.history["train_rmse"] for run in (it.rescued, it.jagged))
        assert rescued[520:].is_monotonic_decreasing and rescued[1000] < jagged.iloc[-50:].min()


class TestPreparingData:
    def test_scaling(self, lesson):
        bench = lesson(3).bench
        raw, standard, ranged = press_train(bench), *(press_train(bench, scaling=s) for s in ("standard", "range"))
        assert raw.analyses.nodes().table["saturated"].mean() > 0.5
        assert score(raw) > score(linear(raw))
        assert max(score(standard), score(ranged)) < 0.6 * score(raw)

    def test_the_logarithm(self, lesson):
        it = lesson(3)
        assert (it.logged.scores["rmse"] < 0.75 * it.straight.scores["rmse"]).all()

    def test_coding(self, lesson):
        it = lesson(3)
        means = it.bills["measured mean"]
        assert means.idxmax() == "Chinstrap" and it.bills["numbered"].is_monotonic_increasing
        assert means["Chinstrap"] - it.bills.loc["Chinstrap", "numbered"] > 3
        assert (it.bills["one of n"] - means).abs().max() < 1
        assert (it.bent.predict(it.species) - means).abs().max() < 1

    def test_missing_values(self, lesson):
        it = lesson(3)
        assert any("-999" in note for note in it.mended.notes) and "9-8-1" in repr(it.mended)
        assert it.squeeze > 10

    def test_a_lopsided_split(self, lesson):
        it = lesson(3)
        ages = it.by_age["age_days"].groupby(it.lopsided.split)
        assert ages.min()["test"] > ages.max()["train"]
        assert "age_days" in it.lopsided.analyses.split_review().values["differing"]
        assert score(it.lopsided) > 1.4 * score(it.lopsided, "train")

    def test_leaks(self, lesson):
        it = lesson(3)
        assert it.honest.inputs == it.leaky.inputs
        assert score(it.leaky, name="r2") > 0.9 and score(it.honest, name="r2") < 0.2
        assert score(it.cheat) < 0.25 * score(it.mended)
        assert it.cheat.analyses.interrogator().values["importance"]["price"] > 80


class TestOvertraining:
    def test_the_curves_part(self, lesson):
        run = press_train(lesson(4).bench)
        assert (run.split == "train").sum() == 36 and len(run.weights) == 61
        assert score(run, "train") < 0.2 and run.best_epoch < 10
        for errors in (run.history["validation_rmse"], run.history["test_rmse"]):
            assert errors.iloc[-1] > 1.4 * errors[run.best_epoch]

    def test_two_cures(self, lesson):
        it = lesson(4)
        for cured in (it.stopped, it.regularized):
            assert score(cured) == approx(0.3, rel=0.25)
            assert score(cured, "train") > score(it.overtrained, "train") and score(cured) < score(it.overtrained)
        assert it.regularized.history["gamma"].iloc[-1] < 61 / 4

    def test_restarts_and_committees(self, lesson):
        it = lesson(4)
        assert it.errors["test"].max() > 1.1 * it.errors["test"].min()
        assert it.cures.idxmax() == "a single network, on average"
        assert it.together == approx(it.apart - it.spread) and it.together < it.apart

    def test_decay_and_more_rows(self, lesson):
        it = lesson(4)
        little, right, much = it.decayed.values()
        assert right["test"] < min(little["test"], much["test"])
        assert little["train"] < right["train"] < 0.6 * much["train"]
        assert score(it.well_fed) == approx(0.3, rel=0.07)


class TestTrainers:
    def test_the_panel(self, lesson):
        bench = lesson(5).bench
        runs = press_train(bench), *(press_train(bench, trainer=name) for name in ("scg", "lm"))
        backprop, scg, lm = (run.history["train_rmse"] for run in runs)
        assert backprop[0] == scg[0] == lm[0]
        assert lm[10] < backprop[100] and lm[100] < scg[100] < backprop[100]

    def test_three_pairs(self, lesson):
        it = lesson(5)
        last = it.curves.loc[100]
        assert last[["lm", "kalman"]].max() < last[["scg", "lbfgs"]].min()
        assert last[["scg", "lbfgs"]].max() < last[["backprop", "adam"]].min()
        assert last["kalman"] == approx(last["lm"], abs=0.15)
        assert it.curves.loc[1].idxmin() == "kalman" and (it.race["lm"].split == "train").sum() == 350

    def test_the_larger_network(self, lesson):
        it = lesson(5)
        assert (len(it.race["lm"].weights), len(it.heavy["lm"].weights)) == (61, 1101)
        errors = it.results(it.heavy)["train"]
        assert errors["lm"] < 0.6 * errors.drop("lm").min()

    def test_a_dead_heat_on_noisy_classes(self, lesson):
        it = lesson(5)
        right = it.results(it.noisy, "accuracy")["test"]
        assert right.min() > 0.9 and np.ptp(right) * (it.noisy["lm"].split == "test").sum() < 5.5
        assert "could be chance" in it.photo_finish.reading

    def test_answers(self, lesson):
        it = lesson(5)
        last = it.curves.loc[100]
        assert last["lm"] < score(it.marathon, "train") < 0.6 * last["backprop"]
        assert score(it.tuned, "train") < min(0.7 * last["adam"], last["backprop"])
        assert score(it.relay, "train") < 0.5 * last["backprop"]


class TestOpeningTheBox:
    def test_a_circle_takes_three_nodes(self, lesson):
        playground, right = lesson(6).playground, {}
        for hidden in (3, 1, 2):
            playground.set(hidden=hidden)
            playground.step(200)
            right[hidden] = score(playground.run, "train", "accuracy")
        assert right[3] > 0.97 and max(right[1], right[2]) < 0.93

    def test_the_interrogator(self, lesson):
        run = lesson(6).run
        assert score(run, name="r2") > 0.98
        shares = run.analyses.interrogator().values["importance"]
        assert shares["yeast"] == approx(shares["time"], rel=0.15)
        assert min(shares["yeast"], shares["time"]) > shares["warmth"] > 2 * shares["sugar"] > 8 * shares["radio"]

    def test_the_profiler(self, lesson):
        it = lesson(6)
        assert curve(it.run, "warmth").idxmax() == approx(0.5, abs=0.1)
        brief, long = (rise(curve(it.run, "yeast", time=time)) for time in (0.01, 0.99))
        assert abs(brief) < 0.15 * long
        plain, sweet = (rise(curve(it.run, "yeast", sugar=sugar)) for sugar in (0.01, 0.99))
        assert plain == approx(sweet, rel=0.1)
        at = it.best.values["at"]
        assert min(at["yeast"], at["time"], at["sugar"]) > 0.75 and at["warmth"] == approx(0.5, abs=0.15)

    def test_pruning(self, lesson):
        it = lesson(6)
        assert it.sensitivity.values["weak"] == ["radio"]
        assert it.sensitivity.values["strongest"] == "warmth"
        nodes = it.run.analyses.nodes()
        assert (nodes.table["centred_share"] < 0.5).sum() >= 6 and "too large" in nodes.reading
        assert len(it.pruned.weights) / len(it.run.weights) == approx(1 / 3, abs=0.03)
        assert score(it.pruned, name="r2") == approx(score(it.run, name="r2"), abs=0.01)
        assert (it.stump.scores["rmse"] > 2 * it.pruned.scores["rmse"]).all()

    def test_a_twin_takes_a_share(self, lesson):
        it = lesson(6)
        before, after = (run.analyses.interrogator() for run in (it.run, it.twinned))
        assert after.values["importance"]["yeast"] < 0.8 * before.values["importance"]["yeast"]
        assert after.values["importance"]["spending"] > 8 and "correlated" in after.reading


class TestClasses:
    def test_the_dial(self, lesson):
        it = lesson(7)
        caught, rung = np.array([it.night_watch(dial) for dial in np.arange(1, 8, 0.1)]).T
        assert it.is_plane.mean() == approx(0.2, abs=0.02)
        assert rung[caught >= 0.9].min() == approx(0.5, abs=0.1)
        area = it.echo_only.analyses.roc().values["auc"]
        assert area == approx(0.8, abs=0.03) and area == approx(-np.trapezoid(caught, rung), abs=0.01)

    def test_accuracy_hides_missed_planes(self, lesson):
        it = lesson(7)
        run = press_train(it.bench)
        assert np.array_equal(run.weights, it.run.weights)
        assert score(run, name="accuracy") == approx(0.9, abs=0.03)
        roc = run.analyses.roc(split="test").values
        assert roc["sensitivity"] < 0.8 and roc["auc"] == approx(0.9, abs=0.04)

    def test_costs(self, lesson):
        it = lesson(7)
        usual, wary = it.account(it.run), it.account(it.wary)
        assert it.suggested < 0.25 and np.array_equal(it.wary.weights, it.run.weights)
        assert wary["cost"] < usual["cost"] and wary["accuracy"] < usual["accuracy"]

    def test_answers(self, lesson):
        it = lesson(7)
        assert it.precision < 0.01
        assert it.screening.values["suggested_threshold"] < 0.5
        counts = it.screen.analyses.confusion(split="validation").table
        assert counts["malignant"].sum() == approx(30, abs=4)


class TestUpOrDown:
    def test_the_price_model_is_no_better_than_today(self, lesson):
        it = lesson(8)
        dates = it.market["date"].groupby(it.by_price.split)
        assert dates.min()["test"] > dates.max()["train"]
        assert score(it.by_price, name="r2") > 0.98 and it.misses["the model"] > 0.99 * it.misses["same as today"]
        assert score(it.curved) > 1.5 * score(it.by_price)
        assert it.later["price"].min() < it.market.loc[it.by_price.split == "train", "price"].min()

    def test_tolerance_flatters(self, lesson):
        it = lesson(8)
        assert (press_train(it.bench).scores["r2"] < 0.1).all()
        share = it.run.analyses.tolerance(tolerance=1.0, split="test").values["share"]
        assert share == approx(0.7, abs=0.05) and it.quiet_share == approx(share, abs=0.02)

    def test_confident_calls_are_better(self, lesson):
        it = lesson(8)
        always, sure = it.run.analyses.threshold().table, it.checked
        assert 0.5 < always.loc["test", "hit_rate"] < 0.58
        assert sure.loc["test", "coverage"] < 0.5 and sure.loc["test", "hit_rate"] == approx(0.6, abs=0.05)
        assert (sure["hit_rate"] > always["hit_rate"]).all()
        assert sure.loc["test", "hit_rate"] > 0.5 + sure.loc["test", ["correct", "wrong"]].sum() ** -0.5
        assert 0.15 < it.gains.mean() < 0.5

    def test_luck(self, lesson):
        it = lesson(8)
        assert it.record.loc["train", "hit_rate"] == approx(0.8, abs=0.07)
        assert it.record["hit_rate"].drop("train").tolist() == approx([0.5, 0.5], abs=0.1)
        assert it.records.max() == approx(0.65, abs=0.035) and it.records.max() > it.checked.loc["test", "hit_rate"]


class TestTimeSeries:
    def test_one_step_is_too_easy(self, lesson):
        it = lesson(9)
        run = press_train(it.bench)
        position = it.maglev["position_cm"]
        assert score(run, name="r2") > 0.99 and 1 - position.diff().var() / position.var() > 0.99
        assert score(run, name="simulation_rmse") > 10 * score(run)

    def test_the_errors_ask_for_more_delays(self, lesson):
        it = lesson(9)
        auto, cross = it.short.analyses.autocorrelation(), it.short.analyses.cross_correlation()
        assert auto.values["lengthen"] and (auto.table.loc[1:3] > 5 * auto.values["band"]).all(axis=None)
        assert (cross.table.loc[3:6].abs() > 3 * cross.values["band"]).all(axis=None)

    def test_more_delays(self, lesson):
        one_step, simulated, lag_1 = (column for _, column in lesson(9).by_delays.items())
        assert one_step[2] < 0.5 * one_step[1] and simulated.is_monotonic_decreasing
        assert lag_1[2] < -0.3 and abs(lag_1[6]) < 0.2

    def test_closed_loop_training(self, lesson):
        it = lesson(9)
        assert score(it.closed_loop) > 0.95 * score(it.open_loop)
        assert score(it.closed_loop, name="simulation_rmse") < 0.7 * score(it.open_loop, name="simulation_rmse")
        horizon = it.closed_loop.analyses.horizon().table
        ratio = horizon["linear_rmse"] / horizon["rmse"]
        assert ratio[1] < 2 and ratio[50] > 3

    def test_the_model_as_a_laboratory(self, lesson):
        it = lesson(9)
        assert it.held.iloc[-1] == approx(2.04, rel=0.04)
        assert it.maglev["current_a"].max() <= 4 and it.overdriven.iloc[-1] != approx(32.65, rel=0.25)

    def test_sunspots(self, lesson):
        it = lesson(9)
        assert [run.analyses.autocorrelation().values["lengthen"] for run in (it.one_year, it.nine_years)] == [1, 0]
        assert (it.nine_years.scores["rmse"] < it.one_year.scores["rmse"]).all()
        assert rise(it.outlook["upper"] - it.outlook["lower"]) > 0


class TestMaps:
    def test_order_comes_first_and_detail_afterwards(self, lesson):
        run = press_train(lesson(10).bench)
        disorder = run.history["train_topographic_error"]
        assert disorder[0] > 0.5 and disorder[20] < 0.1
        assert np.ptp(run.at(5).prototypes["x"]) < 0.6 and np.ptp(run.prototypes["x"]) > 0.75

    def test_two_ways_to_be_wrong(self, lesson):
        it = lesson(10)
        cover, disorder = it.quality["quantization_error"], it.quality["topographic_error"]
        assert cover.idxmin() == "always narrow" and disorder["always narrow"] > 0.25
        assert disorder.drop("always narrow").max() < 0.05 and np.ptp(it.stiff.prototypes["x"]) < 0.7

    def test_penguins(self, lesson):
        it = lesson(10)
        assert "species" not in it.run.inputs
        values = it.run.analyses.map().values
        assert values["purity"] > 0.9 and 0 < len(values["dead"]) < 20
        likeness = it.run.prototypes.corr()["flipper_length_mm"]
        assert likeness["body_mass_g"] > 0.9 and likeness["bill_depth_mm"] < -0.5
        assert set(it.company) == {"Gentoo"}

    def test_clusters(self, lesson):
        it = lesson(10)
        found = it.run.analyses.clusters().values
        assert found["suggested"] == 2
        clusters = it.run.predict(it.penguins).map(it.run.analyses.clusters(count=3).table["cluster"])
        assert it.pd.crosstab(clusters, it.penguins["species"]).max(axis=1).sum() > 0.9 * len(it.penguins)
        assert it.imagined.values["clusters"] > 1 and it.imagined.values["silhouette"] < found["silhouette"] / 2

    def test_units_and_chains(self, lesson):
        it = lesson(10)
        assert it.unscaled.analyses.map().values["purity"] < 0.85
        links = np.linalg.norm(it.chain.prototypes.diff().dropna(), axis=1)
        assert links.max() < 0.3 and links.sum() > 3


class TestClinic:
    def test_each_panel_opens_on_its_patient(self, lesson):
        it = lesson(11)
        for name in ("ada", "ben", "cleo", "dev"):
            assert np.array_equal(getattr(it, f"{name}_bench").run.weights, getattr(it, name).weights)

    def test_ada(self, lesson):
        it = lesson(11)
        assert it.ada_verdict.values["verdict"] == "overfitting"
        assert len(it.ada.weights) == 201 and (it.ada.split == "train").sum() == approx(75, abs=2)
        assert score(it.ada, "train") < 0.01 and score(it.ada, "validation") > 10
        assert score(it.ada_cured, "validation") < 0.85 * score(it.ada, "validation")
        assert score(it.ada_mistreated, "train") < 0.01 and score(it.ada_mistreated, "validation") > 10

    def test_ben(self, lesson):
        it = lesson(11)
        assert it.ben_verdict.values["verdict"] == "underfitting"
        errors = it.ben.scores["rmse"]
        assert errors.max() < 1.3 * errors.min() and score(it.ben_cured) < min(0.4, 0.4 * errors["test"])
        assert min(score(it.ben_mistreated), score(it.ten_bens)) > 2 * 0.4

    def test_cleo(self, lesson):
        it = lesson(11)
        assert it.cleo_verdict.values["verdict"] == "diverged" and it.cleo.epoch < 20
        assert rise(it.cleo.history["train_rmse"]) > 0 and it.cleo.scores["rmse"].min() > 12
        assert score(it.cleo_cured) == approx(6, abs=1.2)

    def test_dev(self, lesson):
        it = lesson(11)
        assert it.dev_verdict.values["verdict"] == "extrapolation" and not it.dev_verdict.actions
        assert score(it.dev, "validation") < 7 and score(it.dev) > 1.7 * score(it.dev, "validation")
        assert it.concrete.loc[it.dev.split == "train", "age_days"].max() == 56
        assert score(it.dev_cured) == approx(6, abs=1.2) and it.concrete["strength"].std() == approx(17, abs=0.5)

    def test_the_fifth_patient(self, lesson):
        it = lesson(11)
        errors = it.eve.scores["rmse"]
        assert errors.min() > 2 * 0.4 and errors.max() < 1.3 * errors.min()
        assert it.eve.history["train_rmse"].is_monotonic_decreasing and score(it.eve_cured) < 0.5 * errors["test"]


class TestYourData:
    def test_the_blemishes_are_found(self, lesson):
        it = lesson(12)
        assert it.table.shape == (400, 6) and it.table["speed_kmh"].tolist() == it.log["speed_kmh"].tolist()
        assert "trip_id" not in it.first.inputs and any("-999" in note for note in it.first.notes)
        assert it.table["load_kg"].idxmax() == 123 and it.table.loc[123, "load_kg"] > 5000
        assert "123" in it.first.analyses.inputs(input="load_kg").reading

    def test_the_models_are_good(self, lesson):
        it = lesson(12)
        chosen = press_train(it.bench)
        assert score(chosen) < score(linear(it.run))
        assert rise(curve(chosen, "load_kg")) > 1 and 35 < curve(chosen, "speed_kmh").idxmin() < 70
        assert it.run.analyses.diagnosis(acceptable_error=it.acceptable_error).values["verdict"] == "good"

    def test_the_files(self, lesson):
        it = lesson(12)
        names = {"trips.csv", "report.html", "shared.nbtrain", *(f"model.{s}" for s in ("xlsx", "py", "c", "nbtrain"))}
        assert {file.name for file in (it.home / it.folder).iterdir()} == names
        assert it.difference < 1e-9 and it.shared.predict(it.clean).equals(it.run.predict(it.clean))
        with pytest.raises(nt.NbtrainError):
            it.shared.resume(1)

    def test_answers(self, lesson):
        it = lesson(12)
        assert it.thriftiest == approx(50, abs=6)
        assert it.run.predict(it.racing).item() < 20
        assert it.run.analyses.extrapolation(rows=it.racing).table["outside"].all()
        assert score(it.larger) > 0.17
