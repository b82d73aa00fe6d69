"""Parquet files, with their types as they are."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .._arrays import plain_schema
from .._pandas import with_plain_names
from .._source import RECORD_LIMIT, Source
from ..columns import unique_names
from .registry import Target

_ROW_GROUP_BYTES = 16 << 20
_BATCH_BYTES = 3 << 20
_MOST_ROWS = 16384
_MOST_BYTES = 16 << 20  # of a batch in which every row repeats the longest entry of each dictionary
_MOST_SHARING_ROWS = 256  # of a column whose values may each repeat the one before, at no cost in the file


class _File:
    def __init__(self, source: Source) -> None:
        # With a buffer, a row group is read page by page, however large its writer made it.
        self._open = partial(pq.ParquetFile, source.seekable(), buffer_size=1 << 20, pre_buffer=False)
        self.file = self._open()
        self.metadata = self.file.metadata
        self._leaves = list(map(self.file.schema.column, range(self.metadata.num_columns)))
        self._open = partial(self._open, metadata=self.metadata)
        if not self._fits_nanoseconds():
            self.file = self._open(coerce_int96_timestamp_unit="us")
        schema = plain_schema(self.file.schema_arrow)
        names = schema.names if len(set(schema.names)) == len(schema) else unique_names(schema.names)
        self.schema = pa.schema(map(pa.Field.with_name, schema, names), schema.metadata)

    def _fits_nanoseconds(self) -> bool:
        """Arrow reads Spark's INT96 timestamps as nanoseconds, which wrap outside the years 1678 to 2261."""
        paths = [leaf.path for leaf in self._leaves if leaf.physical_type == "INT96"]
        if not paths:
            return True
        wanted = self.file.read_row_groups([], paths).schema
        try:
            for batch in self._open(coerce_int96_timestamp_unit="us").iter_batches(columns=paths):
                batch.cast(wanted)
        except pa.ArrowInvalid:
            return False
        return True

    @cached_property
    def _dictionary_reader(self) -> Any:
        varied = [i for i, leaf in enumerate(self._leaves) if leaf.physical_type == "BYTE_ARRAY"]
        return self._open(read_dictionary=varied).reader

    def _entry_sizes(self, group: int, leaf: int) -> tuple[float, int]:
        """The mean and the largest size of the entries in a column's dictionary, which its first row brings."""
        column = next(self._dictionary_reader.iter_batches(1, [group], [leaf], use_threads=False)).column(0)
        while not pa.types.is_dictionary(column.type):
            if isinstance(column, pa.ExtensionArray):
                column = column.storage
            elif pa.types.is_nested(column.type):
                column = column.field(0) if pa.types.is_struct(column.type) else column.values
            else:
                return 0, 0
        sizes = pc.binary_length(column.dictionary.cast(pa.large_binary()))
        return pc.mean(sizes).as_py() or 0, pc.max(sizes).as_py() or 0

    def batch_rows(self, group: int) -> int:
        """How many of a group's rows to read at once. Its size counts a repeated value only once."""
        facts = self.metadata.row_group(group)
        usual = largest = facts.total_byte_size / facts.num_rows
        rows = min(_BATCH_BYTES / (usual + 1), _MOST_ROWS)
        for leaf in range(facts.num_columns):
            column: Any = facts.column(leaf)
            mean = most = self._leaves[leaf].length
            is_varied = column.physical_type == "BYTE_ARRAY"
            if is_varied and column.total_uncompressed_size * column.num_values > _MOST_BYTES:
                if "DELTA_BYTE_ARRAY" in column.encodings:
                    rows = min(rows, _MOST_SHARING_ROWS)
                elif any(encoding.endswith("DICTIONARY") for encoding in column.encodings):
                    mean, most = self._entry_sizes(group, leaf)
            usual = max(usual, mean * column.num_values / facts.num_rows)
            largest += most * column.num_values / facts.num_rows
        if usual > RECORD_LIMIT:
            raise ValueError(f"it has a record of over {RECORD_LIMIT >> 20} MB, which is the limit")
        rows = max(int(min(rows, _MOST_BYTES / (largest + 1))), 1)
        return 1 << (rows.bit_length() - 1)  # a round number, so that like groups agree on it


def schema(source: Source) -> pa.Schema:
    return _File(source).schema


def read(source: Source) -> Iterator[pa.RecordBatch]:
    file, done = _File(source), 0
    groups = [i for i in range(file.metadata.num_row_groups) if file.metadata.row_group(i).num_rows]
    if not groups:
        yield pa.RecordBatch.from_pylist([], file.schema)
    for rows, alike in groupby(groups, file.batch_rows):  # small groups are read together
        for batch in file.file.iter_batches(rows, list(alike), use_threads=False):
            done += len(batch)
            source.progress = done / file.metadata.num_rows
            yield pa.RecordBatch.from_arrays(batch.columns, schema=file.schema)


def write(batches: Iterable[pa.RecordBatch], target: Target) -> None:
    batches = iter(batches)
    first = next(batches)
    with pq.ParquetWriter(target.stream, with_plain_names(first.schema)) as writer:
        group, size = [], 0
        for batch in chain([first], batches):
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
