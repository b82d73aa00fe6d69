"""One text a line."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from .._arrays import from_utf8, strings
from .._source import Source


def read(source: Source) -> Iterator[pa.RecordBatch]:
    if not source.head():
        yield pa.RecordBatch.from_arrays([strings([])], ["text"])
    for _, block in source.blocks():
        lines = pc.split_pattern(from_utf8([block]), "\n").values[:-1]
        yield pa.RecordBatch.from_arrays([pc.ascii_rtrim(lines, "\r") if b"\r" in block else lines], ["text"])
