import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbtrain.data.examples import example
from nbtrain.data.reading import read
from nbtrain.errors import NbtrainError, NbtrainWarning


def parse(text, encoding="utf-8", **choices):
    return read(io.BytesIO(text.encode(encoding)), **choices)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.lists(st.tuples(st.integers(-999, 999), st.sampled_from(["Zürich", "a, b", "温度"])), min_size=4),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Results\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_round_trip(rows, dialect, end, title, encoding):
    table = pd.DataFrame(rows, columns=["count", "site"]).assign(mass=lambda t: t["count"] + 0.25)
    text = table.to_csv(index=False, sep=dialect[0], decimal=dialect[1], lineterminator=end)
    pd.testing.assert_frame_equal(parse(title + text, encoding), table)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_formats(tmp_path, suffix):
    table, path = example("penguins"), tmp_path / f"table.{suffix}"
    getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    pd.testing.assert_frame_equal(read(path), table)
    assert read(path).attrs["source"] == str(path.resolve())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n1.234,5;1\n(2,5);2\n", [1234.5, -2.5]),
        ('a,b\n"$1,200",1\n$3,2\nSource: a survey\n', [1200, 3]),
        ("a,b\nkg,mm\n1,2\n\n3,4\n", [1, 3]),
        ("1   2.5\n3\t4.5\n", [1, 3]),
        ("a,b\nMale,1\nmale ,2\nMale,3\n", ["Male"] * 3),
        ("a,b\n31/01/2024,1\n01/02/2024,2\n", [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]),
    ],
)
def test_first_column(text, values):
    assert parse(text).iloc[:, 0].tolist() == values


@pytest.mark.parametrize("row", [0, 5, 900])
def test_a_stray_word_is_missing_with_a_warning(row):
    lines = [f"{'broken' if at == row else at / 4},{at}" for at in range(1000)]
    with pytest.warns(NbtrainWarning, match="broken"):
        table = parse("\n".join(["a,b", *lines]))
    assert table.shape == (1000, 2)
    assert table.index[table["a"].isna()].tolist() == [row]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n01/02/2024,1\n02/03/2024,2\n", "dayfirst="),
        ("a;b\n1.234;1\n2.500;2\n", "decimal="),
        ("a,a\n1,2\n3,4\n", 'named "a"'),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3"),
        ("", "empty"),
        ("a," * 30_000, "limit"),
    ],
    ids=range(6),
)
def test_refusals(text, message):
    with pytest.raises(NbtrainError, match=message):
        parse(text)
