import io

import pandas as pd
import pytest
from PIL import Image

from tests.browser.probes import crowding, eventually, pixels, spot

SETUP = """
import numpy as np, nbtrain as nt
table = nt.example("concrete").rename(columns={"water_kg_m3": "<b>w</b> $a$"})
fit = nt.train(table, target="strength", trainer="lm", hidden=6, epochs=10, seed=0, progress=False)
table = table.assign(strength=table.strength > 35)
classes = nt.train(table, target="strength", trainer="lbfgs", hidden=2, epochs=10, seed=0, progress=False)
"""


@pytest.fixture(scope="module")
def opened(lab):
    notebook = lab.open(["explorer", SETUP], size=(1366, 900))
    notebook.run(1)
    yield notebook
    notebook.close()


@pytest.fixture
def explore(opened):
    def show(run, name):
        opened.exec(f"explorer = nt.explore({run}, {name!r})")
        opened.run(0)
        opened.page.locator(".nbtrain-reading").wait_for()
        opened.sleep(0.4)
        return opened

    yield show
    opened.exec("explorer.close()")
    errors, opened.errors[:] = opened.errors[:], []
    assert not errors


def test_dragging_along_the_roc_curve_moves_the_threshold(explore):
    notebook = explore("classes", "roc")
    page, reading = notebook.page, notebook.page.locator(".nbtrain-reading")
    before = reading.inner_text()
    page.mouse.move(*spot(page, 0.04, 0.4))
    page.mouse.down()
    assert notebook.until("explorer.view.options.get('threshold')") > 0.6
    page.mouse.move(*spot(page, 0.7, 0.97), steps=8)
    page.mouse.up()
    notebook.until("explorer.view.options['threshold'] < 0.2")
    readout = page.locator(".widget-readout").first
    eventually(notebook, lambda: float(readout.inner_text()) < 0.2 and reading.inner_text() != before)
    assert crowding(page) == []


def test_a_slider_redraws_the_contours_and_nothing_else_moves_it(explore):
    notebook = explore("fit", "contours")
    assert notebook.eval("explorer.view.options") == {}
    plot = notebook.page.locator(".nbtrain-plot")
    before = pixels(plot)
    field = notebook.page.locator(".nbtrain-field", has_text="<b>w</b> $a$").last
    field.locator(".noUi-handle").press("End")
    at = notebook.until("explorer.view.options.get('at')")
    assert at == {"<b>w</b> $a$": pytest.approx(notebook.eval("table['<b>w</b> $a$'].max()"), abs=1)}
    eventually(notebook, lambda: abs(pixels(plot) - before).mean() > 1)
    assert notebook.page.locator(".nbtrain b, .nbtrain mjx-container").count() == 0


def test_clicking_a_cell_lists_its_rows(explore):
    notebook = explore("classes", "confusion")
    x, y = notebook.eval("[(s := explorer.view.panel.figures.figures[0].scene).x.place(1)[0], s.y.place(0)[0]]")
    notebook.page.mouse.click(*spot(notebook.page, x, y))
    missed = notebook.eval("table.index[table.strength & ~classes.predict(table)]")
    assert notebook.until("explorer.rows.index") == missed
    eventually(notebook, lambda: notebook.page.locator("tbody th").all_inner_texts()[:1] == [str(missed[0])])


def test_figures_and_table_download(explore):
    notebook = explore("fit", "interrogator")
    files = {}
    for kind in ("PNG", "SVG", "CSV"):
        with notebook.page.expect_download() as download:
            notebook.click(kind)
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    assert Image.open(io.BytesIO(files["interrogator.png"])).width > 800
    assert b"cement_kg_m3" in files["interrogator.svg"]
    assert pd.read_csv(io.BytesIO(files["interrogator.csv"]))["strength"].sum() == pytest.approx(100)


def test_a_view_works_in_voila(voila):
    notebook = voila([SETUP + "nt.explore(fit, 'tolerance')"])
    reading = notebook.page.locator(".nbtrain-reading")
    before = reading.inner_text()
    notebook.page.locator(".noUi-handle").first.press("End")
    eventually(notebook, lambda: reading.inner_text() != before)
    assert notebook.page.locator(".bqplot path.line[d]").count() >= 3
    with notebook.page.expect_download() as download:
        notebook.click("CSV")
    assert download.value.suggested_filename == "tolerance.csv"
