"""One writer for every format."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from importlib import import_module
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa

from .._atomic import atomic_write
from ._source import BLOCK_BYTES
from .columns import VERBATIM
from .formats import delimited_output
from .formats.guess import ENDINGS, ending
from .reader import Path

WRITE_FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")
_UNSENT_BYTES = 8 << 20


def output_format(destination: Path, format: str | None = None, default: str = "tsv") -> str:
    """The format to write: `format` if given, else the one that the ending names, else `default`.

    Examples
    --------
    >>> output_format("out.JSONL.gz"), output_format("-")
    ('jsonl', 'tsv')
    """
    path = os.fspath(destination)
    named = {**ENDINGS, ".json": None, ".txt": "tsv", "": default}.get(ending(path))
    if (format := format or named) not in WRITE_FORMATS:
        raise ValueError(f"{path}: the output's name must end in one of .{', .'.join(WRITE_FORMATS)}")
    if path == "-" and format in ("parquet", "xlsx") and sys.stdout.isatty():
        raise ValueError(f"{format} is not text, so it cannot be shown; name a file with -o")
    return str(format)


def _standard_output() -> AbstractContextManager[Any]:
    sys.stdout.flush()
    if isinstance(sys.stdout.buffer, io.RawIOBase):  # under python -u, where a write may stop short
        return open(sys.stdout.fileno(), "wb", closefd=False)
    return nullcontext(sys.stdout.buffer)


def _sent_to_disk(batches: Iterable[pa.RecordBatch], file: BinaryIO) -> Iterator[pa.RecordBatch]:
    """Have the disk write while batches are made, and not all at once when the file is made durable."""
    sent = 0
    for batch in batches:
        yield batch
        if file.tell() - sent > _UNSENT_BYTES:
            sent = file.tell()
            with suppress(OSError):  # it is only advice
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _slices(table: Any) -> list[pa.RecordBatch]:
    table = table if isinstance(table, pa.Table) else pa.table(table)  # which would cut a name at a NUL
    batches = table.to_batches(BLOCK_BYTES * len(table) // (table.nbytes + 1) + 1)
    return batches or [pa.RecordBatch.from_pylist([], table.schema)]


def write_table(table: Any, destination: Path, *, format: str | None = None) -> None:
    """Write a table to a file that appears whole or not at all.

    In CSV and TSV, a text that a spreadsheet would run as a formula gets an apostrophe before it. In xlsx
    it is a text cell. JSON Lines and Parquet hold the values as they are.

    Parameters
    ----------
    table : pyarrow.Table, dict of columns, data frame, or iterable of pyarrow.RecordBatch
        Batches are written as they come.
    destination : str or path
        A file, compressed if it ends in `.gz`, or "-" for standard output.
    format : {"csv", "tsv", "jsonl", "parquet", "xlsx"}, optional
        By default the ending decides, and failing that TSV is written.

    Examples
    --------
    >>> write_table({"id": ["007"], "text": ["=1+1"]}, "-", format="csv")  # doctest: +SKIP
    id,text
    007,'=1+1
    """
    write_tables((table, destination, format))


def write_tables(*outputs: tuple[Any, Path, str | None]) -> None:
    """Write several files, none of which appears until all are written.

    Each output is the table, destination and format that `write_table` takes.

    Examples
    --------
    >>> write_tables(({"text": ["good"]}, "kept.csv", None), ({"text": ["bad"]}, "left.csv", None))
    """
    with ExitStack() as files:
        for table, destination, format in outputs:
            _write(table, os.fspath(destination), output_format(destination, format), files)


def _write(table: Any, path: str, format: str, files: ExitStack) -> None:
    is_whole = isinstance(table, dict) or hasattr(table, "columns")
    batches: Iterable[pa.RecordBatch] = _slices(table) if is_whole else table
    if (first := next(batches := iter(batches), None)) is None:
        raise ValueError("table has no batches, so its columns are not known; give at least an empty one")
    batches = chain([first], batches)
    if format != "jsonl" and VERBATIM in first.column_names:
        batches = (batch.drop_columns(VERBATIM) for batch in batches)
    file: Any = files.enter_context(_standard_output() if path == "-" else atomic_write(path))
    if path != "-" and file.seekable() and hasattr(os, "posix_fadvise"):
        batches = _sent_to_disk(batches, file)
    is_packed = path.lower().endswith(".gz")
    stream: Any
    with gzip.GzipFile("", "wb", 4, file, mtime=0) if is_packed else nullcontext(file) as stream:
        if format in ("csv", "tsv"):
            delimited_output.write(batches, stream, "," if format == "csv" else "\t")
        else:
            import_module(f"fastsent.data.formats.{format}").write(batches, stream)
    file.flush()
