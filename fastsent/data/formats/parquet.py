"""Parquet files, with their types as they are."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from .._source import BLOCK_BYTES, RECORD_LIMIT, Source
from ..columns import unique_names

_ROW_GROUP_BYTES = 16 << 20
_MOST_ROWS = 16384  # a dictionary hides how long the rows are


def _named_apart(batch: pa.RecordBatch) -> pa.RecordBatch:
    names = batch.column_names
    return batch if len(set(names)) == len(names) else batch.rename_columns(unique_names(names))


def read(source: Source) -> Iterator[pa.RecordBatch]:
    # With a buffer, a row group is read page by page, however large its writer made it.
    file = pq.ParquetFile(source.seekable(), buffer_size=1 << 20, pre_buffer=False)
    done, total = 0, file.metadata.num_rows
    if not total:
        yield _named_apart(pa.RecordBatch.from_pylist([], file.schema_arrow))
        return
    groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
    if any(group.total_byte_size > RECORD_LIMIT * (group.num_rows or 1) for group in groups):
        raise ValueError(f"it has a record of over {RECORD_LIMIT >> 20} MB, which is the limit")
    size = sum(group.total_byte_size for group in groups)
    for batch in file.iter_batches(min(BLOCK_BYTES * total // (size + 1) + 1, _MOST_ROWS), use_threads=False):
        done += len(batch)
        source.progress = done / total
        yield _named_apart(batch)


def write(batches: Iterable[pa.RecordBatch], stream: BinaryIO) -> None:
    batches = iter(batches)
    first = next(batches)
    with pq.ParquetWriter(stream, first.schema) as writer:
        group, size = [], 0
        for batch in chain([first], batches):
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
