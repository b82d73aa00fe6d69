"""Writing CSV and TSV: quoted only where needed, and with nothing that a spreadsheet would run."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastsent.data._arrays import as_text, from_numpy, string, string_bytes, strings

_FORMULA = r"^(?:[\t\r]|[\s\p{Z}\x00\x{feff}]*[=+\-@＝＋－＠]\s*\S)"
_NUMBER = r"^ *[+-]?(?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?%? *$"
_NOTHING, _APOSTROPHE, _QUOTE, _LINE_END = map(string, ["", "'", '"', "\n"])


def _need_quotes(cells: pa.Array, separator: str) -> pa.Array:
    if separator == ",":  # a semicolon is the separator for half the world's spreadsheets
        return pc.match_substring_regex(cells, '[,;"\t\r\n]')
    # Between tabs a quote matters only at the start, and the rest is rare: NumPy finds it ten times as fast.
    data, offsets = string_bytes(cells)
    controls = np.flatnonzero(data <= ord("\r"))
    found = np.zeros(len(cells), bool)
    found[np.searchsorted(offsets, controls, side="right") - 1] = True
    return pc.or_(from_numpy(found), pc.starts_with(cells, '"'))


def _pieces(column: pa.Array, separator: str) -> list[pa.Array]:
    """A column's cells and what goes around them, to be joined with the other columns' in one copy."""
    cells = as_text(column)
    if cells.null_count:
        cells = pc.coalesce(cells, _NOTHING)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return [cells]
    before, after = [], []
    quoted = _need_quotes(cells, separator)
    formulas = pc.match_substring_regex(cells, _FORMULA)
    if formulas.true_count:
        formulas = pc.and_not(formulas, pc.match_substring_regex(cells, _NUMBER))
        before = [pc.if_else(formulas, _APOSTROPHE, _NOTHING)]
    if quoted.true_count:
        if separator == ",":
            cells = pc.replace_substring(cells, '"', '""')
        else:
            cells = pc.replace_with_mask(cells, quoted, pc.replace_substring(cells.filter(quoted), '"', '""'))
        after = [pc.if_else(quoted, _QUOTE, _NOTHING)]
    return [*after, *before, cells, *after]


def _rows(columns: list[pa.Array], separator: str) -> memoryview:
    pieces = [piece for column in columns for piece in [*_pieces(column, separator), string(separator)]]
    return string_bytes(pc.binary_join_element_wise(*pieces[:-1], _LINE_END, _NOTHING))[0].data


def write(batches: Iterable[pa.RecordBatch], stream: BinaryIO, separator: str) -> None:
    for number, batch in enumerate(batches):
        if not number:
            stream.write(_rows([strings([name]) for name in batch.column_names], separator))
        if len(batch):
            stream.write(_rows(batch.columns, separator))
        stream.flush()
