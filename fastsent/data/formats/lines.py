"""One text a line."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ..._ext.rows import count_lines, split_lines
from .._arrays import bytes_of, from_buffers, string_buffers, strings
from .._casting import as_text
from .._source import Source
from .registry import Target


def read(source: Source) -> Iterator[pa.RecordBatch]:
    if not any(source.peek()):
        yield pa.RecordBatch.from_arrays([strings([])], ["text"])
    for _, block in source.blocks():
        offsets, texts = string_buffers(count_lines(block), len(block))
        split_lines(block, offsets, texts)
        yield pa.RecordBatch.from_arrays([from_buffers(offsets, texts)], ["text"])


def write(batches: Iterable[pa.RecordBatch], target: Target) -> None:
    """For jobs that read lines and change them, so no text holds a line end."""
    nothing, end = strings(["", "\n"])
    for batch in filter(len, batches):
        if batch.num_columns > 1:
            raise ValueError("the input has columns, which lines of text cannot hold; write CSV or TSV")
        lines = pc.binary_join_element_wise(as_text(batch.column(0)), end, nothing, null_handling="replace")
        target.stream.write(bytes_of(lines))
        target.stream.flush()
