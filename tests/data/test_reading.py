import io
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbtrain.data.examples import example
from nbtrain.data.reading import read, understand
from nbtrain.errors import NbtrainError, NbtrainWarning


def parse(text, /, encoding="utf-8", **choices):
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
        (",\n1,2\n3,4\n", [1, 3]),
        ("\n1,2\n3,4\n", [1, 3]),
        ("sep=;\na;b\n1;2\n3;4\n", [1, 3]),
        ("a,b\nx,1,2\ny,3,4\n", ["x", "y"]),
        ("1   2.5\n3\t4.5\n", [1, 3]),
        ("a,b\nMale,1\nmale ,2\nMale,3\n", ["Male"] * 3),
        ("a,b\n31/01/2024,1\n01/02/2024,2\n", [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_first_column(tmp_path, text, values, end):
    (tmp_path / "table").write_text(text, newline=end)
    assert read(tmp_path / "table").iloc[:, 0].tolist() == values
    assert parse(text.replace("\n", end)).iloc[:, 0].tolist() == values


def test_repeated_cells_keep_their_spelling_until_they_are_understood():
    table = parse("code;amount;price\n" + "007;1.250;0,5\n010;2.500;1,5\n" * 20, text=["code"])
    assert table.iloc[:2].to_numpy().tolist() == [["007", 1250, 0.5], ["010", 2500, 1.5]]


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


@pytest.mark.parametrize(
    "slip",
    [str.upper, str.swapcase, " {} ".format, "{}\u00a0".format, "{}.".format, lambda word: word.replace(" ", "  ")],
)
@pytest.mark.parametrize("words", [("North Bay", "Lyon", "Zürich"), ("yes", "no", "not sure"), ("M", "F", "X")])
@pytest.mark.parametrize("rows", [[0], [700], range(0, 900, 4)], ids=["first", "late", "many"])
def test_slips_in_categories_give_the_clean_table(slip, words, rows):
    clean = pd.DataFrame({"kind": words * 300, "count": range(900)})
    typed = clean.assign(kind=[slip(word) if at in rows else word for at, word in enumerate(clean["kind"])])
    pd.testing.assert_frame_equal(understand(io.BytesIO(typed.to_csv(index=False).encode())).table, clean)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["DREAM", "Dream", "Biscoe", "Biscoe"], ["Dream", "Dream", "Biscoe", "Biscoe"]),
        (["male", "ｍａｌｅ", "male", "female"], ["male", "male", "male", "female"]),
        (["AA", "Aa", "aa"] * 3,) * 2,
        (list("ABCDEFGHIJKabcdefghijk") * 2,) * 2,
    ],
)
def test_spellings(written, meant):
    assert parse("a,b\n" + "".join(f"{word},1\n" for word in written))["a"].tolist() == meant


def test_letters_merged_in_spite_of_regular_use_are_reported_and_can_be_kept():
    text = "key,n\n" + "A,1\nA,2\na,3\n" * 5
    with pytest.warns(NbtrainWarning, match="text="):
        assert set(parse(text)["key"]) == {"A"}
    assert set(parse(text, text="key")["key"]) == {"A", "a"}


def test_serial_dates_stay_numbers_with_a_warning():
    with pytest.warns(NbtrainWarning, match="spreadsheet's dates"):
        assert parse("Sale date,n\n45296,1\n45297,2\n")["Sale date"].tolist() == [45296, 45297]


@pytest.fixture(scope="module")
def log():
    """A table that is longer than the sample from which the layout is worked out."""
    times = pd.date_range("2024-01-01", periods=600, freq="h", unit="us")
    return pd.DataFrame({"time": times, "site": ["Lyon", "a, b", "Lyon"] * 200, "load": [0.5, None, 2.25] * 200})


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("above", "below"), [("", ""), ('A 5" pipe\n\n', ""), ("", "\nSource: the plant\n")])
def test_a_path_and_an_open_file_agree(tmp_path, log, end, encoding, above, below):
    table, path = log.replace({"site": {"Lyon": "Zürich"}}), tmp_path / "log.gz"  # the suffix means nothing
    path.write_text(above + table.to_csv(index=False, lineterminator="\n") + below, encoding, newline=end)
    pd.testing.assert_frame_equal(read(path), table)
    pd.testing.assert_frame_equal(read(io.BytesIO(path.read_bytes())), table)


@pytest.mark.parametrize("stray", ["now", "today", "2024", "broken", "2024-02-30 00:00:00"])
def test_a_late_stray_among_dates_is_missing(log, stray):
    with pytest.warns(NbtrainWarning, match=stray):
        table = parse(log.to_csv(index=False).replace(str(log["time"][500]), stray))
    pd.testing.assert_series_equal(table["time"], log["time"].mask(log.index == 500))


@pytest.mark.parametrize("written", ["21 Jan 2024 20:00", " 2024-01-21T20:00", "2024-01-21T21:00:00+01:00"])
def test_a_late_date_in_another_form_is_read(log, written):
    pd.testing.assert_frame_equal(parse(log.to_csv(index=False).replace(str(log["time"][500]), written)), log)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    table = parse("site,n\n" + f"{'Lyon' * 50},1\n" * 20_000 + "Zürich,2\n", encoding)
    assert table["site"].iloc[-1] == "Zürich"


def test_a_late_change_of_encoding_is_refused(tmp_path):
    path = tmp_path / "joined.csv"
    path.write_bytes(("site,n\n" + f"{'Zürich' * 50},1\n" * 20_000).encode() + "Zürich,2\n".encode("cp1252"))
    with pytest.raises(NbtrainError, match="encoding="):
        read(path)


def test_text_and_workbooks_need_no_pyarrow(tmp_path, log):
    for suffix, write in {"csv": log.to_csv, "xlsx": log.to_excel, "parquet": log.to_parquet}.items():
        write(tmp_path / f"log.{suffix}", index=False)
    script = """
import sys
sys.modules["pyarrow"] = None
from nbtrain import read
print(read("log.csv").to_csv(), read("log.xlsx").to_csv(), sep="", end="")
read("log.parquet")
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == 2 * log.to_csv(lineterminator="\n")
    assert "needs pyarrow" in done.stderr
