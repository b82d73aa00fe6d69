"""Whatever we write, we read back exactly, and pandas and polars read the same rows."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from fastsent.data import WRITE_FORMATS, read_labelled, read_table, write_table

PIECES = [
    *"\"'\t\n\r,;| =+-@\\_1a",
    "č",
    "😀",
    "\r\n",
    '""',
    "\ufeff",
    "\xa0",
    "\x1b",
    "_x0041",
    "<r>",
    "</r>",
]
CELLS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
TABLES = st.sampled_from([["text"], ["id", "text"], ["text", "label"], ["id", "text", "label"]]).flatmap(
    lambda names: st.lists(st.fixed_dictionaries(dict.fromkeys(names, CELLS)), min_size=1, max_size=6)
)
quick = settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])


def known_traps(test):
    for text in ["Summary\nprice\ttoo high", "a\n2\tb\n3\tc", 'a 5" screen', "", " ", "@ana hi", "'=1+1"]:
        test = example(rows=[{"id": "1", "text": text}, {"id": "2", "text": "last"}])(test)
        test = example(rows=[{"text": text}, {"text": "last"}])(test)
    return example(rows=[{"text": "_x0041_x0042_"}, {"text": "<r>_x000D\r & <b></r>"}])(test)


@pytest.fixture(autouse=True)
def no_wait_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", int)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
@quick
@known_traps
@given(rows=TABLES)
def test_we_read_what_we_wrote(tmp_path, block_size, ending, rows):
    write_table(pa.Table.from_pylist(rows), path := tmp_path / f"a.{ending}")
    assert read_table(path).to_pylist() == rows


@settings(quick, max_examples=25)
@known_traps
@given(rows=TABLES)
def test_we_read_the_workbook_that_we_wrote(tmp_path, rows):
    """A sheet has no empty text, and no way to show that a blank row is a record."""
    rows = [{"n": n, **row} for n, row in enumerate(rows)]
    write_table(pa.Table.from_pylist(rows), path := tmp_path / "a.xlsx")
    assert read_table(path, header=True).to_pylist() == [
        {name: None if cell == "" else cell for name, cell in row.items()} for row in rows
    ]


@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("tsv", "\t")])
@quick
@known_traps
@given(rows=TABLES)
def test_pandas_and_polars_read_the_same_cells(tmp_path, ending, separator, rows):
    write_table(pa.Table.from_pylist(rows), path := tmp_path / f"a.{ending}", formula_guard=False)
    assert pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False).to_dict("records") == rows
    assert pl.read_csv(path, separator=separator, infer_schema=False).fill_null("").to_dicts() == rows
    assert read_table(path, unguard=False).to_pylist() == rows


@settings(quick, max_examples=15)
@given(rows=TABLES)
def test_pandas_and_polars_read_the_same_json_lines_and_parquet(tmp_path, rows):
    for ending in ("jsonl", "parquet"):
        write_table(pa.Table.from_pylist(rows), tmp_path / f"a.{ending}")
    assert pd.read_json(tmp_path / "a.jsonl", lines=True, dtype=False).to_dict("records") == rows
    assert pl.read_ndjson(tmp_path / "a.jsonl").to_dicts() == rows
    assert pd.read_parquet(tmp_path / "a.parquet").to_dict("records") == rows
    assert pl.read_parquet(tmp_path / "a.parquet").to_dicts() == rows


@pytest.mark.parametrize("packing", [".gz", ".zst", ".bz2", ".lz4"])
@pytest.mark.parametrize("ending", WRITE_FORMATS)
def test_every_format_may_be_compressed(tmp_path, ending, packing):
    table = {"id": ["007", "8"], "text": ["Odličan film", "loš"]}
    write_table(table, path := tmp_path / f"a.{ending}{packing}")
    assert read_table(path).to_pydict() == table
    (plain := tmp_path / f"b.{ending}").write_bytes(pa.input_stream(path).read())
    assert plain.read_bytes() != path.read_bytes()
    assert read_table(plain).to_pydict() == table


@pytest.mark.parametrize("ending", WRITE_FORMATS)
def test_tags_are_written_and_read_in_every_format(tmp_path, ending):
    tags = [["šport", 'a "b", c'], [], ["šport"]]
    write_table({"text": ["one", "two", "three"], "tags": tags}, path := tmp_path / f"a.{ending}")
    assert read_labelled(path).labels.tolist() == list(map(tuple, tags))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=40),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


@quick
@given(
    values=st.lists(VALUES, max_size=5),
    style=st.sampled_from([{}, {"ensure_ascii": False}, {"indent": 2}, {"separators": (",", ":")}]),
    in_array=st.booleans(),
)
def test_json_is_read_as_the_standard_library_reads_it(save, block_size, values, style, in_array):
    records = [{"any": value, "text": repr(value) + "\0😀"} for value in [[], *values]]
    content = json.dumps(records, **style) if in_array else "\n".join(json.dumps(r, **style) for r in records)
    table = read_table(save("a.json", content), verbatim=True).to_pydict()
    assert [json.loads(value or "null") for value in table.pop("any")] == [[], *values]
    assert table.pop("text") == [record["text"] for record in records]
    assert [list(map(json.loads, lines)) for lines in table.values()] == [records]
