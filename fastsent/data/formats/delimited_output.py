"""Writing CSV and TSV, by default with nothing that a spreadsheet would run."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._ext.rows import join_rows
from .._arrays import is_number, strings
from .._casting import as_text
from .._formulas import needs_guard
from .registry import Target


def _rows(columns: list[pa.Array], separator: str, formula_guard: bool) -> pa.Buffer:
    texts = [
        pc.coalesce(cells, strings([""])[0]) if cells.null_count else cells for cells in map(as_text, columns)
    ]
    guarded = np.zeros((len(columns), len(columns[0])), np.uint8)
    for column, cells, marks in zip(columns, texts, guarded, strict=True):
        if formula_guard and not is_number(column.type):
            marks[:] = needs_guard(cells)
    data = np.array([cells.buffers()[2].address for cells in texts], np.uintp)
    offsets = np.array([cells.buffers()[1].address + 4 * cells.offset for cells in texts], np.uintp)
    rows = pa.allocate_buffer(2 * sum(cells.nbytes for cells in texts) + 4 * guarded.size)
    return rows[: join_rows(data, offsets, guarded, ord(separator), np.frombuffer(rows, np.uint8))]


def _write(batches: Iterable[pa.RecordBatch], target: Target, separator: str) -> None:
    for number, batch in enumerate(batches):
        if not number:
            names = [strings([name]) for name in batch.column_names]
            target.stream.write(_rows(names, separator, target.formula_guard))
        if len(batch):
            target.stream.write(_rows(batch.columns, separator, target.formula_guard))
        target.stream.flush()


write_csv = partial(_write, separator=",")
write_tsv = partial(_write, separator="\t")
