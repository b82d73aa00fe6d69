"""Past each limit comes a refusal, in a process that could not hold what was asked of it."""

import gzip
import json
import os
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fastsent.data import TableReader, read_table

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from fastsent.cli import main
for path in sys.argv[1:]:
    assert main(["classify", path, "-q", "-j", "1", "-o", path + ".tsv"]) == 1, path
"""


def endless(start, filling):
    """Two gigabytes, once unpacked."""
    return gzip.compress(start) + gzip.compress(filling * ((1 << 20) // len(filling))) * 2048


def workbook(path, **cells):
    book = openpyxl.Workbook()
    for place, value in {"A1": "text", "A2": "good", **cells}.items():
        book.active[place] = value
    book.active["XFC1048575"].style = "Good"  # formatting alone takes no room
    book.save(path)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.skipif("asan" in str(os.getenv("LD_PRELOAD")), reason="ASan reserves terabytes")
def test_each_format_refuses_what_is_past_its_limits(save, tmp_path):
    record, arff = "over 64 MB", b"@relation r\n@attribute t string\n@data\n"
    pq.write_table(pa.table({"text": ["a" * (65 << 20)]}), tmp_path / "a.parquet", compression="zstd")
    with zipfile.ZipFile(workbook(tmp_path / "large.xlsx"), "a") as archive:
        archive.writestr("xl/more.xml", "")
        archive.getinfo("xl/more.xml").file_size = 3 << 30
    causes = {
        save("a.txt.gz", endless(b"", b"a ")): record,
        save("fasttext.gz", endless(b"__label__a good\n", b"a ")): record,
        save("a.jsonl.gz", endless(b'{"text": "', b"a ")): record,
        save("a.arff.gz", endless(arff, b"a ")): record,
        save("a.csv.gz", endless(b'id,text\n1,"open\n', b'2,""' + b"a" * 999 + b"\n")): record,
        save("folder/pos/a.gz", endless(b"", b"a ")).parents[1]: record,
        tmp_path / "a.parquet": record,
        save("wide.csv", "id,text" + ",a" * 10**5): "over 16,384 columns",
        save("wide.arff", "@attribute a string\n" * 20_000 + "@data\n"): "over 16,384 columns",
        save("wide.jsonl", "".join(f'{{"{n}": 1}}\n' for n in range(50_000))): "over 2000 different keys",
        workbook(tmp_path / "far.xlsx", XFD1048576="stray"): "column XFD and row 1048576",
        tmp_path / "large.xlsx": "over 512 MB",
    }
    done = subprocess.run([sys.executable, "-c", CAPPED, *causes], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for message, cause in zip(done.stderr.splitlines(), causes.values(), strict=True):
        assert cause in message


def test_far_formatting_is_no_stray_cell(tmp_path):
    assert read_table(workbook(tmp_path / "a.xlsx")).to_pydict() == {"text": ["good"]}


def test_sparse_objects_come_in_small_batches(save, monkeypatch):
    monkeypatch.setattr("fastsent.data.formats.jsonl._MOST_CELLS", 100)
    with TableReader(
        save("a.jsonl", "".join(json.dumps({f"k{n % 20}": n}) + "\n" for n in range(40)))
    ) as reader:
        batches = list(reader)
    assert {batch.shape for batch in batches} == {(5, 20)}
    assert pa.Table.from_batches(batches)["k3"].drop_null().to_pylist() == [3, 23]
