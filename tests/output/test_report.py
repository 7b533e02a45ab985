import base64
import functools
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

import nbtrain as nt
from nbtrain.analyses import catalogue
from nbtrain.output.report import report_html
from tests.output.runs import CATEGORY, NUMBERS, TARGET, plant, trained


class Page(HTMLParser):
    """The text of a page, the text in its pictures, and what it links to."""

    def __init__(self, source):
        super().__init__()
        self.texts, self.drawn, self.links, self.tags, self.code = [], [], [], set(), ""
        self.feed(source)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "img":
            self.drawn += ElementTree.fromstring(base64.b64decode(self.links[-1].partition(",")[2])).itertext()

    def handle_data(self, data):
        self.texts.append(data)
        self.code = data if data.startswith("import nbtrain") else self.code


@functools.cache
def page(kind):
    return Page(report_html(trained(kind).snapshot))


@pytest.mark.parametrize("kind", ["fitting", "votes", "map", "series"])
def test_every_analysis_is_there_with_its_reading(kind):
    run = trained(kind)
    for name in set(dir(run.analyses)) - {"threshold", "information", "diagnosis"}:
        assert catalogue()[name](run.snapshot).reading in page(kind).text
    assert all(note in page(kind).text for note in run.notes)
    assert ("Verdict" in page(kind).text) == (kind != "map")
    assert {link[:5] for link in page(kind).links if not link.startswith("#")} == {"data:"}


def test_names_stay_text():
    assert {*NUMBERS, CATEGORY, TARGET} <= set(page("fitting").texts)
    assert {NUMBERS[0], NUMBERS[1], CATEGORY} <= set(page("fitting").drawn)
    assert not page("fitting").tags & {"script", "r", "link"}


def test_rows_are_listed_only_on_request_and_the_code_repeats_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant()[[TARGET, "other"]].assign(note="private").to_csv(tmp_path / "it's <b>.csv", index=False)
    table = nt.read(tmp_path / "it's <b>.csv").set_axis([f"patient {number}" for number in range(120)])
    run = nt.train(table, TARGET, inputs="other", hidden=2, trainer="lm", epochs=4, progress=False).resume(epochs=1)
    plain, full = Page(report_html(run.snapshot)), Page(report_html(run.snapshot, rows=True))
    assert not any(word in plain.text + "".join(plain.drawn) for word in ("patient ", "private", str(tmp_path)))
    assert set(table.index) <= set(full.texts)
    exec(plain.code, repeated := {})
    np.testing.assert_array_equal(repeated["run"].weights, run.weights)


def test_a_run_without_rows_reports_its_history_and_scores(tmp_path):
    trained("transforms").save(tmp_path / "run.nbtrain", data=False)
    nt.load(tmp_path / "run.nbtrain").report(tmp_path / "run.html")
    shared = Page((tmp_path / "run.html").read_text("utf-8"))
    assert "saved without its rows" in shared.text
    assert f"{trained('transforms').scores.at['test', 'rmse']:.3g}" in shared.texts
    assert "epoch" in shared.drawn
