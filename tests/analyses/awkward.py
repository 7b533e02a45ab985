"""Small runs of every awkward kind, trained once for all the tests that question them."""

from functools import cache

import numpy as np
import pandas as pd

import nbtrain as nt


def plant(rows=240, seed=11):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "heat": random.uniform(10, 90, rows),
            "flow": random.uniform(1, 3, rows),
            "noise": random.normal(size=rows),
            "site": random.choice(["east", "north", "west"], rows),
        }
    )
    table["output"] = 20 + table["heat"] / 8 + 2 * np.sin(2 * table["flow"]) + 2 * (table["site"] == "west")
    table["output"] += random.normal(0, 0.05, rows)
    return table


def holed(table):
    random = np.random.default_rng(1)
    return table.assign(**{name: table[name].mask(random.random(len(table)) < 0.1) for name in table.columns})


def graded(table, classes=3):
    return table.assign(output=pd.qcut(table["output"], classes, labels=[f"grade {n}" for n in range(classes)]))


def tank(rows=300):
    random = np.random.default_rng(0)
    pump, level = random.uniform(-1, 1, rows), np.zeros(rows)
    for now in range(2, rows):
        level[now] = 0.5 * level[now - 1] + np.tanh(2 * pump[now - 2]) + random.normal(0, 0.02)
    return pd.DataFrame({"pump": pump, "wind": random.normal(size=rows), "output": level})


def wide(inputs=200):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, inputs))).add_prefix("x")
    return table.assign(output=table["x7"] * 3)


def two_targets():
    table = plant()
    return table.assign(waste=500 * table["flow"] ** 2)


KINDS = {
    "plain": (plant, {}),
    "missing": (lambda: holed(plant()), {}),
    "transformed": (plant, {"logarithm": ["heat", "output"], "reciprocal": "flow", "coding": "binary"}),
    "reciprocal target": (plant, {"reciprocal": "output", "scaling": "range", "output_transfer": "tanh"}),
    "components": (lambda: holed(plant()), {"components": 5}),
    "deep": (plant, {"hidden": (5, 4, 3), "transfer": ("gaussian", "sech", "sigmoid")}),
    "linear": (plant, {"hidden": ()}),
    "committee": (plant, {"members": 3}),
    "two targets": (lambda: holed(two_targets()), {"target": ["output", "waste"]}),
    "separate": (two_targets, {"target": ["output", "waste"], "separate": True, "members": 2}),
    "classes": (lambda: graded(plant()), {}),
    "two classes": (lambda: graded(plant(), 2), {"dtype": "float32", "trainer": "scg"}),
    "coded classes": (lambda: graded(plant()), {"class_coding": "binary"}),
    "votes": (lambda: graded(plant()), {"members": 3, "vote": True}),
    "50 classes": (lambda: graded(plant(500), 50), {"trainer": "scg"}),
    "one input": (plant, {"inputs": "heat"}),
    "one category": (plant, {"inputs": "site"}),
    "constant input": (lambda: plant().assign(flow=2.0), {"inputs": ["heat", "flow"]}),
    "constant target": (lambda: plant().assign(output=3.0), {"problem": "fitting"}),
    "200 inputs": (wide, {"trainer": "scg"}),
    "only training rows": (plant, {"split": (1, 0, 0)}),
    "six rows": (lambda: plant(6), {}),
    "untrained": (plant, {"epochs": 0}),
    "series": (tank, {"delays": 3}),
    "autoregression": (tank, {"delays": 2, "inputs": []}),
}


@cache
def awkward(kind):
    make, settings = KINDS[kind]
    usual = {"target": "output", "hidden": 5, "trainer": "lm", "epochs": 25, "seed": 0, "progress": False}
    return nt.train(make(), **usual | settings)
