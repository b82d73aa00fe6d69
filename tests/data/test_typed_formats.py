"""Parquet and xlsx, as Spark, pandas, polars and Excel write them."""

import datetime
import subprocess
import sys

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import fastsent
from fastsent.data import WRITE_FORMATS, TableReader, read_labelled, read_table, write_table

ANSWERS = [["No", "What did you think?"], [1, "Awful film"], [2, "Superb film"]]
LONG = "long text " * 10_000


def workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_hidden_sheet_counts_only_by_name(tmp_path):
    path = workbook(tmp_path / "a.xlsx", ["Lists"], Answers=ANSWERS, Lists=[["Comment"], *[["ok"]] * 9])
    assert read_table(path).column_names == ANSWERS[0]
    assert read_table(path, sheet="lists").column_names == ["Comment"]


@pytest.mark.parametrize(
    "about", [[["Comment"], ["Made in May"]], [["Author", "Date"], ["An office", "May"]]]
)
@pytest.mark.parametrize("first", [0, 1])
def test_two_visible_tables_are_asked_about(tmp_path, about, first):
    path = workbook(tmp_path / "a.xlsx", About=about, Answers=[row[first:] for row in ANSWERS])
    with pytest.raises(ValueError, match="'About', 'Answers' with sheet="):
        read_table(path)


@pytest.mark.parametrize(
    "about", [[["It was made in May."]] * 8, [["Key", "Comment"], *[["a", "In May"]] * 8]]
)
def test_a_few_answers_are_not_taken_for_the_notes_to_a_longer_sheet(tmp_path, about):
    path = workbook(tmp_path / "a.xlsx", Answers=[["Your view"], ["Fine film"], ["Dull"]], About=about)
    with pytest.raises(ValueError, match="with sheet="):
        read_table(path)


def test_the_sheet_beside_the_notes_is_named(tmp_path, caplog):
    caplog.set_level("INFO", "fastsent")
    path = workbook(tmp_path / "a.xlsx", About=[["Made in May"]], Answers=ANSWERS)
    assert read_table(path).column_names == ANSWERS[0]
    assert "sheet 'Answers'" in caplog.text


def test_a_category_of_periods_is_written_as_periods(tmp_path):
    write_table(pd.DataFrame({"date": pd.Categorical([pd.Period("2024Q1")])}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().split() == ["date", "2024Q1"]


def test_pandas_reads_a_column_that_was_added_to_numbered_ones(tmp_path):
    table = pa.table(pd.DataFrame(["good"])).append_column("predicted", [["pos"]])
    write_table(table, tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").to_dict("list") == {"0": ["good"], "predicted": ["pos"]}


@pytest.mark.parametrize("unit", ["us", "ns"])
def test_timestamps_stay_timestamps_in_a_workbook(tmp_path, unit):
    times = [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 9, 30)]
    write_table({"text": ["a", "b"], "at": pa.array(times, pa.timestamp(unit))}, tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["at"].to_pylist() == times


def test_a_workbooks_limit_counts_an_emoji_as_two(tmp_path):
    with pytest.raises(ValueError, match="record 1 has a text of over 32,767"):
        write_table({"text": ["😀" * 16_384]}, tmp_path / "a.xlsx")
    write_table({"text": ["😀" * 16_383]}, tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["text"].to_pylist() == ["😀" * 16_383]


def test_a_shared_string_counts_wherever_it_is_used(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text"] + [LONG[:30_000].strip()] * 20_000)
    with pytest.raises(ValueError, match="unpacks to over 512 MB"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "times",
    [
        pa.array([datetime.datetime(9999, 12, 31, 0, 0, 0, 7), None, datetime.datetime(1, 1, 1)]),
        pa.array([1_700_000_000_123_456_789, None, 0], pa.timestamp("ns")),
    ],
)
def test_int96_timestamps_are_unchanged(tmp_path, times):
    table = pa.table({"at": times, "inner": pa.StructArray.from_arrays([times], ["at"])})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_table(tmp_path / "a.parquet").equals(table)


@pytest.mark.parametrize("ending", WRITE_FORMATS)
def test_a_frame_is_written_as_pandas_shows_it(tmp_path, ending):
    months = pd.PeriodIndex(["2024-01", "2024-02", None], freq="M")
    frame = pd.DataFrame({"text": ["a", "b", "c"], "month": months}).iloc[[1, 2, 0]]
    write_table(frame, path := tmp_path / f"a.{ending}")
    if ending == "parquet":
        assert pd.read_parquet(path).equals(frame.reset_index(drop=True))
    else:
        table = read_table(path).to_pydict()
        assert (list(table), table["month"][::2]) == (["text", "month"], ["2024-02", "2024-01"])


def test_a_frames_parquet_is_shown_so_in_a_process_that_has_not_met_pandas(tmp_path):
    months = pd.period_range("2024-01", periods=3, freq="M")
    pd.DataFrame({"text": ["a", "b", "c"], "month": months}).iloc[[1, 2, 0]].to_parquet(
        tmp_path / "a.parquet"
    )
    command = [sys.executable, "-m", "fastsent", "stem", tmp_path / "a.parquet"]
    assert subprocess.check_output(command).splitlines()[:2] == [b"text\tmonth", b"b\t2024-02"]


@pytest.mark.parametrize("writer", ["polars", "arrow", "ours"])
def test_a_polars_frame_can_be_filtered(tmp_path, writer):
    frame = pl.DataFrame(
        {"text": ["good", "", "bad"], "label": ["pos", "pos", "neg"], "more": [["a"], [], ["b"]]}
    )
    frame, path = frame.cast({"label": pl.Categorical}), tmp_path / "a.parquet"
    {
        "polars": lambda: frame.write_parquet(path),
        "arrow": lambda: pq.write_table(pa.table(frame.cast({"label": pl.String})), path),
        "ours": lambda: write_table(frame, path),
    }[writer]()
    with pytest.warns(UserWarning, match="no text"):
        data = read_labelled(path)
    assert (data.labels.tolist(), data.table["more"].to_pylist()) == (["pos", "neg"], [["a"], ["b"]])
    write_table(frame, tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv")["label"].to_pylist() == ["pos", "pos", "neg"]


def repeated(count):
    return pa.DictionaryArray.from_arrays([0] * 3 + [1] * count, ["short", LONG])


@pytest.mark.parametrize("store_schema", [True, False])
@pytest.mark.parametrize("is_nested", [True, False])
def test_a_long_text_in_a_dictionary_is_streamed(tmp_path, store_schema, is_nested):
    column = pa.StructArray.from_arrays([repeated(20_000)], ["text"]) if is_nested else repeated(20_000)
    pq.write_table(pa.table({"text": column}), path := tmp_path / "a.parquet", store_schema=store_schema)
    with TableReader(path) as reader:
        assert len(next(iter(reader))) * len(LONG) < 20 << 20


@pytest.mark.parametrize("store_schema", [True, False])
def test_such_a_file_is_not_read_whole(tmp_path, store_schema, monkeypatch):
    monkeypatch.setattr("fastsent.data.reader._FREE_BYTES", 20 << 20)
    pq.write_table(pa.table({"text": repeated(20_000)}), tmp_path / "a.parquet", store_schema=store_schema)
    with pytest.raises(ValueError, match="limit for reading a table whole"):
        fastsent.read_table(tmp_path / "a.parquet")


def test_a_dictionary_of_bytes_counts_wherever_it_is_used(tmp_path):
    column = pa.DictionaryArray.from_arrays([0] * 3000, [LONG.encode()])
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet", compression="zstd")
    with pytest.raises(ValueError, match="limit for reading a table whole"):
        read_table(tmp_path / "a.parquet")
