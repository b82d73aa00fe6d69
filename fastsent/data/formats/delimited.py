"""Reading CSV and TSV. Every value is kept as text.

Arrow parses a block whose quotes are all in order. It forgives a quote left open, taking the rows after it
for one cell, and knows no line numbers; so any other block goes to the standard library's strict parser.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..._ext.rows import count_lines
from .._arrays import bytes_of, from_utf8, strings
from .._formulas import unguarded
from .._header import filled, find_start, settled
from .._source import Source, check_record_size, check_width
from ..columns import tidy, unique_names
from .dialect import Dialect, Record, find_dialect, lines_of

_QUOTED_BLANK = re.compile(rb'(?:^|[\r\n])"[\s\x1c-\x1f\x80-\xff]*"')


def _end_of_tidy_records(data: bytes, dialect: Dialect) -> int:
    """Where the last whole record ends, or 0 if a quote may be out of order."""
    if not dialect.quoted or b'"' not in data:
        return len(data)
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    beside = np.zeros(256, bool)
    beside[list(f'"\r\n{dialect.separator}'.encode())] = True
    # The block ends in LF, so both its first byte and its last have a neighbour.
    if not (beside[codes[quotes[::2] - 1]].all() and beside[codes[quotes[1::2] + 1]].all()):
        # Some quote neither opens a cell, closes one nor is doubled. In a cell without quotes it is plain text.
        ends = rf"\x{ord(dialect.separator):02x}\r\n"
        records = rf'^(?:(?:"(?:[^"]|"")*"|[^"{ends}][^{ends}]*|)[{ends}])*$'
        is_tidy = pc.match_substring_regex(from_utf8([data]).view(pa.binary()), records).true_count
        return len(data) if is_tidy else 0
    end, count = len(data), len(quotes)
    while count % 2:
        end = data.rfind(b"\n", 0, quotes[count - 1]) + 1
        count = int(np.searchsorted(quotes, end))
    return end


def _holds_tab(column: pa.Array) -> bool:
    return b"\t" in bytes_of(column).to_pybytes()


def _parse_quickly(data: bytes, dialect: Dialect) -> tuple[list[pa.Array], int] | None:
    """The columns of the whole records in `data` and their length in bytes, if Arrow can be relied on."""
    # Arrow drops a byte-order mark, and some of its versions join the rows around a NUL.
    if dialect.padded or data.startswith(codecs.BOM_UTF8) or b"\0" in data:
        return None
    if not (end := _end_of_tidy_records(data, dialect)):
        return None
    names = list(map(str, range(dialect.width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data)[:end],
            pyarrow.csv.ReadOptions(use_threads=False, block_size=end + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quoted and '"',
                newlines_in_values=True,
                ignore_empty_lines=dialect.width > 1,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if not len(table):
        return None
    (batch,) = table.combine_chunks().to_batches()
    if dialect.may_stray and len(batch) != count_lines(data) and any(map(_holds_tab, batch.columns)):
        return None  # rows between two stray quotes may have been joined
    blank = None
    for column in batch.columns if dialect.width > 1 else []:
        here = pc.or_(pc.utf8_is_space(column), pc.invert(pc.binary_length(column).cast(pa.bool_())))
        blank = here if blank is None else pc.and_(blank, here)
        if not blank.true_count:
            break
    if blank is None or not blank.true_count:
        return batch.columns, end
    return None if _QUOTED_BLANK.search(data) else (batch.filter(pc.invert(blank)).columns, end)


def _is_padding(record: Record, dialect: Dialect) -> bool:
    """Whether a row is blank, as a spreadsheet saves one. We write a record of blank cells as `"",`."""
    if any(map(str.strip, record.cells)):
        return False
    line = record.lines[0].rstrip("\r\n")
    return not line.startswith('"') or set(line.split(dialect.separator)) == {'""'}


def _parse_strictly(data: bytes, dialect: Dialect, first: int, is_last: bool) -> tuple[list[pa.Array], int]:
    """The same for any block, which begins on line `first`."""
    lines = lines_of(data.decode())
    rows, done = [], 0
    for record in dialect.records(lines, first, is_last):
        done += len(record.lines)
        if dialect.width == 1:
            rows.append(record.cells if len(record.cells) == 1 else ["".join(record.lines).rstrip("\r\n")])
        elif not _is_padding(record, dialect):
            rows.append(record.cells + [""] * (dialect.width - len(record.cells)))
    columns = [strings([row[i] for row in rows]) for i in range(dialect.width)]
    return columns, len(data) - len("".join(lines[done:]).encode())


def _columns(source: Source, dialect: Dialect, skipped: bytes) -> Iterator[list[pa.Array]]:
    rest, first, to_skip = b"", 1 + len(skipped.splitlines()), len(skipped)
    for line, block in source.blocks():
        if not rest:
            first = max(first, line)
        data, to_skip = rest + block[to_skip:], max(to_skip - len(block), 0)
        if rest and b'"' not in block.replace(b'""', b""):  # the open cell runs on
            rest = data
        else:
            columns, end = _parse_quickly(data, dialect) or _parse_strictly(data, dialect, first, False)
            yield columns
            if rest := data[end:]:
                first += count_lines(data) - count_lines(rest)
        check_record_size(len(rest), first)
    if rest:
        yield _parse_strictly(rest, dialect, first, True)[0]


def read(source: Source) -> Iterator[pa.RecordBatch]:
    lines = lines_of(source.sample())
    dialect = find_dialect(lines, source)
    rows = dialect.rows(lines)
    if not any(map(filled, rows)):
        return
    start = settled(find_start(rows, source.options), rows)
    head = rows[start.row]
    check_width(len(head))
    names = [tidy(name) if start.is_header else "" for name in head]
    # Separators at the ends of rows make no column, but that is only certain in a file seen whole.
    if (is_short := source.is_short()) and not names[-1]:
        whole = list(dialect.reader(lines, strict=False))[start.row :]
        used = max(i + 1 for row in whole for i, cell in enumerate(row) if cell.strip())
        names = names[: max(used, 2)]
    above = dialect.reader(lines, strict=False)
    list(islice(above, start.row + 1 if start.is_header else 0))
    skipped = "".join(lines[: above.line_num])
    dialect = dialect.for_table(len(head), skipped, lines[above.line_num :], above.line_num + 1, is_short)
    restore = unguarded if source.options.unguard else lambda texts: texts
    names = unique_names(restore(strings(names)).to_pylist())
    for columns in _columns(source, dialect, skipped.encode()):
        yield pa.RecordBatch.from_arrays(list(map(restore, columns[: len(names)])), names)
