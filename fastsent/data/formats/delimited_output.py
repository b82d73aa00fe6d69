"""Writing CSV and TSV, with nothing that a spreadsheet would run."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._ext.rows import join_rows
from .._arrays import as_text, strings

_FORMULA = r"^(?:[\t\r]|[\s\x00\x{a0}\x{feff}]*[=+\-@＝＋－＠]\s*\S)"
_NUMBER = r"^[ \x{feff}]*[+-]?(?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?%? *$"


def _rows(columns: list[pa.Array], separator: str) -> pa.Buffer:
    texts = [
        pc.coalesce(cells, strings([""])[0]) if cells.null_count else cells for cells in map(as_text, columns)
    ]
    formulas = np.zeros((len(columns), len(columns[0])), np.uint8)
    for column, cells, marks in zip(columns, texts, formulas, strict=True):
        is_numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        if not is_numeric and (found := pc.match_substring_regex(cells, _FORMULA)).true_count:
            marks[:] = np.from_dlpack(
                pc.and_not(found, pc.match_substring_regex(cells, _NUMBER)).cast(pa.uint8())
            )
    data = np.array([cells.buffers()[2].address for cells in texts], np.uintp)
    offsets = np.array([cells.buffers()[1].address + 4 * cells.offset for cells in texts], np.uintp)
    rows = pa.allocate_buffer(2 * sum(cells.nbytes for cells in texts) + 4 * formulas.size)
    return rows[: join_rows(data, offsets, formulas, ord(separator), np.frombuffer(rows, np.uint8))]


def write(batches: Iterable[pa.RecordBatch], stream: BinaryIO, separator: str) -> None:
    for number, batch in enumerate(batches):
        if not number:
            stream.write(_rows([strings([name]) for name in batch.column_names], separator))
        if len(batch):
            stream.write(_rows(batch.columns, separator))
        stream.flush()
