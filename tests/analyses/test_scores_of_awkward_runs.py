import re

import numpy as np
import pandas as pd
import pytest

import nbtrain as nt
from nbtrain.analyses import find
from nbtrain.analyses.result import Choice
from nbtrain.charts.scene import compose
from nbtrain.recipe import Recipe
from nbtrain.training.session import Session
from tests.analyses.awkward import KINDS, awkward, holed, plant, tank
from tests.tables import blobs, surface, train

NAMES = """history regression confusion roc tolerance threshold statistics sequence errors error_histogram inputs
split_review information divergence simulation horizon autocorrelation cross_correlation map map_quality profiles
clusters""".split()  # noqa: SIM905
NETWORK = {"hidden": 3, "trainer": "lm", "epochs": 6}
DAYS = pd.date_range("2020-01-01", periods=300, tz="Europe/Paris")
OTHERS = {
    "map": lambda: train(holed(plant()), grid=(4, 5), label="site", epochs=5),
    "map with amounts": lambda: train(plant(), grid=(3, 3), topology="hexagonal", label="output", components=2),
    "map of one input": lambda: train(plant(), grid=(1, 6), inputs="heat", split=(1, 0, 0), epochs=5),
    "map of a category": lambda: train(plant(), grid=(2, 3), inputs="site", epochs=5),
    "map of one node": lambda: train(plant(), grid=(1, 1), epochs=2),
    "more nodes than rows": lambda: train(plant(10), grid=(6, 6), epochs=3, restarts=2),
    "competitive": lambda: train(holed(plant()), clusters=3, label="site"),
    "one cluster": lambda: train(plant(), clusters=1),
    "closed loop": lambda: train(
        tank().set_axis(DAYS), "output", delays=2, closed_loop=True, **NETWORK | {"epochs": 70}
    ),
    "series with holes": lambda: train(
        holed(tank()).assign(day=DAYS).drop([90, 91, 280]), "output", delays=2, **NETWORK
    ),
    "series of two": lambda: train(tank(), ["output", "wind"], delays=2, members=2, **NETWORK),
    "experiments": lambda: train(
        tank().assign(trial=np.arange(300) // 30, gear=["low", "low", "high"] * 100),
        "output",
        delays=2,
        groups="trial",
        **NETWORK,
    ),
    "time delay": lambda: train(tank(), "output", input_delays=(0, 1), feedback_delays=(), **NETWORK),
    "short series": lambda: train(tank(14), "output", delays=1, **NETWORK),
    "constant series": lambda: train(tank().assign(output=2.0), "output", delays=2, **NETWORK),
    "diverged": lambda: train(surface(), "y", hidden=5, trainer=nt.Backprop(learning_rate=10, control=False)),
    "exact": lambda: train(surface().assign(y=lambda t: t.a - t.b), "y", hidden=(), trainer="lm"),
    "one class to test": lambda: train(
        blobs(), "y", split=["train"] * 117 + ["validation", "test", "train"], **NETWORK
    ),
    "dated": lambda: train(plant(300).assign(day=DAYS), "output", leave_out=[0, 299], restarts=2, **NETWORK),
    "repeated index": lambda: train(plant().set_axis(["a", "b"] * 120), "output", **NETWORK),
}


def check(result):
    assert result.reading.endswith(".")
    assert not re.search(r"\b(nan|inf|np\.\w+)\b|–|None\b(?! (of|goes))", result.reading), result.reading
    for chart in result.charts:
        compose(chart)


def applying(snapshot):
    return [analysis for name in NAMES if (analysis := find(name)).applies(snapshot)]


@pytest.mark.parametrize("kind", [*KINDS, *OTHERS])
def test_every_analysis_has_a_reading_and_charts_that_can_be_drawn(kind):
    run = awkward(kind) if kind in KINDS else OTHERS[kind]()
    for analysis in applying(run.snapshot):
        check(analysis(run.snapshot))
        check(analysis(run.at(0).snapshot, **({"split": "test"} if "split" in analysis.settings else {})))
    check(nt.compare(run, run.at(0)))


@pytest.mark.parametrize("kind", ["two targets", "classes", "map", "competitive", "series of two"])
def test_every_choice_on_offer_can_be_taken(kind):
    snapshot = (awkward(kind) if kind in KINDS else OTHERS[kind]()).snapshot
    for analysis in applying(snapshot):
        for option, control in analysis(snapshot).controls.items():
            for value in control.choices if isinstance(control, Choice) else ():
                check(analysis(snapshot, **{option: value}))


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (surface(), {"target": "y", "trainer": "backprop", "hidden": 3}),
        (blobs(), {"target": "y", "trainer": "lm", "hidden": 3, "members": 2}),
        (tank(), {"target": "output", "trainer": "lm", "hidden": 3, "delays": 2, "closed_loop": True}),
        (blobs(), {"grid": (3, 3), "label": "y"}),
    ],
)
def test_every_analysis_works_during_training(table, settings):
    session = Session.begin(table, Recipe(seed=0, **settings))
    for _ in range(2):
        for analysis in applying(session.snapshot):
            check(analysis(session.snapshot.latest))
        session.step()


@pytest.mark.parametrize("name", ["regression", "tolerance", "statistics", "errors", "inputs"])
def test_a_part_with_no_rows_gets_a_statement_and_no_numbers(name):
    result = find(name)(awkward("only training rows").snapshot, split="test")
    assert "no test rows" in result.reading
    assert result.table.empty
    assert not result.values


def test_an_unknown_target_is_refused_with_the_nearest():
    with pytest.raises(nt.NbtrainError, match='Did you mean "waste"'):
        awkward("two targets").analyses.regression(output="wast")
