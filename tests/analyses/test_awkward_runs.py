import re

import pytest

from nbtrain.analyses import find
from nbtrain.charts.scene import compose
from tests.analyses.awkward import KINDS, awkward

QUESTIONS = [
    ("interrogator", {}),
    ("contours", {}),
    ("contours", {"average": True, "points": 8}),
    ("extrapolation", {}),
    ("sensitivity", {}),
    ("profiler", {"row": 4}),
    ("profiler", {"goal": "highest"}),
    ("nodes", {}),
    ("network", {}),
]


@pytest.mark.parametrize("kind", KINDS)
def test_every_question_gets_a_reading_and_charts_that_can_be_drawn(kind):
    run = awkward(kind)
    rewound = [run.at(1).snapshot] if kind in ("plain", "votes", "series") else []
    for snapshot in run.snapshot, *rewound:
        for name, options in QUESTIONS:
            result = find(name)(snapshot, **options)
            assert result.reading.endswith(".")
            assert not re.search(r"\b(nan|inf|None)\b|–", result.reading), result.reading
            assert [compose(chart) for chart in result.charts[:2]]
