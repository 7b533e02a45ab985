import io
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from nbtrain.charts import Axis, Bars, Chart, Grid, Line, Points
from nbtrain.charts.static import png, svg
from tests.charts import gallery

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def texts(document):
    return [element.text for element in ElementTree.fromstring(document).iter("{http://www.w3.org/2000/svg}text")]


def test_every_kind_of_chart_is_drawn_and_text_stays_text():
    written = texts(svg(gallery.everything(), caption="It costs $5 or $6 <today>."))
    assert {chart.title for chart in gallery.everything()} <= set(written)
    assert {gallery.AWKWARD, "It costs $5 or $6 <today>.", "There are no test rows.", "validation"} <= set(written)


@pytest.mark.parametrize("values", [[], [0], [0, 0], [np.nan], [1, np.inf], [1e308, -1e308], [1e-320, 2e-320]])
def test_degenerate_values_still_give_a_picture(values):
    x = range(len(values))
    marks = [Line(x, values), Points(values, values, rows=x), Bars(x, values)]
    assert texts(svg([Chart("a", marks), Chart("b", marks, y=Axis(log=True))])).count("a") == 1


def test_a_surface_is_the_right_way_up_on_a_white_page():
    chart = Chart("", [Grid([0, 1], [0, 1], [[0, 0], [1, 1]])], Axis(hidden=True), Axis(hidden=True))
    image = np.asarray(Image.open(io.BytesIO(png([chart], scale=1))))
    assert image[0, 0].tolist() == [255] * 4
    assert image[60, 200, :3].mean() < 130 < 200 < image[-30, 200, :3].mean()


def test_the_users_settings_neither_matter_nor_change():
    plain = svg([gallery.history()])
    with matplotlib.rc_context({"figure.facecolor": "black", "text.usetex": True, "svg.fonttype": "path"}):
        assert svg([gallery.history()]) == plain
        assert matplotlib.rcParams["svg.fonttype"] == "path"


def test_describing_a_chart_loads_no_plotting_library():
    check = "import sys, nbtrain.charts; assert not {'matplotlib', 'bqplot', 'contourpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
