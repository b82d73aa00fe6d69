"""Reading CSV and TSV. Every value is kept as text.

Arrow parses a block whose quotes are all in order. It forgives a quote left open, taking the rows after it
for one cell, and knows no line numbers; so any other block goes to the standard library's strict parser.
"""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .._arrays import from_utf8, strings
from .._layout import filled, find_start, lone_header, named_header, titled_header
from .._source import (
    COLUMN_LIMIT,
    RECORD_LIMIT,
    SAMPLE_BYTES,
    ReadOptions,
    Source,
    check_record_size,
    check_width,
    count_lines,
)
from ..columns import tidy, unique_names
from .guess import ending

SEPARATORS = "\t;,|"  # where several fit, the one that is rarest in prose wins
_ONE_COLUMN = "\x1f"  # a separator that text does not hold


class _QuoteError(ValueError):
    """The quotes are not those of CSV. Between tabs they may be plain text."""


@dataclass
class _Dialect:
    separator: str
    quoted: bool = True
    padded: bool = False  # a space follows each separator
    width: int = 0
    doubted: bool = False  # whether quotes may yet turn out to be plain text, as they often are between tabs

    def reader(self, lines: list[str], strict: bool = True) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_LIMIT))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def rows(self, lines: list[str]) -> list[list[str]]:
        return [row[: COLUMN_LIMIT + 1] for row in islice(self.reader(lines, strict=False), 1000)]


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _fit(lines: list[str], dialect: _Dialect, options: ReadOptions) -> tuple[bool, float, _Dialect]:
    """Whether a separator reveals a known header, and the share of rows that it splits alike."""
    rows = dialect.rows(lines)
    named = named_header(rows, options)
    head = rows[named] if named is not None else next((row for row in rows if filled(row) > 1), [])
    if len(head) > 1 and all(cell.startswith(" ") for cell in head[1:]):
        dialect.padded = True
        rows = dialect.rows(lines)
    widths = Counter(len(row) for row in rows if filled(row))
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    return named is not None, alike / (widths.total() or 1), dialect


def _best_fit(lines: list[str], options: ReadOptions) -> tuple[bool, float, _Dialect]:
    dialects = [*map(_Dialect, SEPARATORS), _Dialect("\t", quoted=False)]
    return max((_fit(lines, dialect, options) for dialect in dialects), key=lambda fit: fit[:2])


def is_table(source: Source) -> bool:
    """Whether some separator splits nearly all of the first lines alike."""
    named, share, _ = _best_fit(_lines(source.sample()), source.options)
    return named or share >= 0.8


def _dialect(lines: list[str], source: Source) -> _Dialect:
    named, share, dialect = _best_fit(lines, source.options)
    rows = dialect.rows(lines)
    # A spreadsheet that separates with semicolons does not quote the commas in its only column.
    is_narrow = share < 0.5 and len(next(filter(filled, rows), [])) == 1
    unquoted = rows if dialect.quoted else _Dialect("\t").rows(lines)
    lone = lone_header(unquoted, source.options)
    has_one_name = lone is not None and len(unquoted[lone]) == 1  # in `,text`, a column has no name
    if not named and titled_header(rows) is None and (is_narrow or has_one_name):
        dialect = _Dialect("\t" if ending(source.path) == ".tsv" else _ONE_COLUMN)
    return dialect


def _end_of_tidy_records(data: bytes, dialect: _Dialect) -> int:
    """Where the last whole record ends, or 0 if a quote may be out of order."""
    if not dialect.quoted:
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
        return len(data) * pc.match_substring_regex(from_utf8([data]).view(pa.binary()), records).true_count
    end, count = len(data), len(quotes)
    while count % 2:
        end = data.rfind(b"\n", 0, quotes[count - 1]) + 1
        count = int(np.searchsorted(quotes, end))
    return end


def _parse_quickly(data: bytes, dialect: _Dialect) -> tuple[list[pa.Array], int] | None:
    """The columns of the whole records in `data` and their length in bytes, if Arrow can be relied on."""
    end = 0 if dialect.padded or data.startswith("\ufeff".encode()) else _end_of_tidy_records(data, dialect)
    if not end:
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
    if not len(table) or (dialect.doubted and len(table) != count_lines(data)):
        return None  # rows between two stray quotes may have been joined
    (batch,) = table.combine_chunks().to_batches()
    blank = None
    for column in batch.columns if dialect.width > 1 else []:
        here = pc.or_(pc.utf8_is_space(column), pc.invert(pc.binary_length(column).cast(pa.bool_())))
        blank = here if blank is None else pc.and_(blank, here)
        if not blank.true_count:
            break
    return (batch.filter(pc.invert(blank)) if blank and blank.true_count else batch).columns, end


def _parse_strictly(data: bytes, dialect: _Dialect, first: int, last: bool) -> tuple[list[pa.Array], int]:
    """The same for any block, which begins on line `first`. Unless it is the `last`, a record may run on."""
    lines = _lines(data.decode())
    reader = dialect.reader(lines)
    rows, done = [], 0
    try:
        for row in reader:
            spanned = lines[done : reader.line_num]
            if (
                dialect.doubted
                and len(spanned) > 1
                and all(0 < s.count("\t") == dialect.width - 1 for s in spanned)
            ):
                raise _QuoteError  # whole rows, between two stray quotes
            if dialect.width == 1:
                rows.append(row if len(row) == 1 else ["".join(spanned).rstrip("\r\n")])
            elif any(map(str.strip, row)):
                if len(row) < dialect.width or any(map(str.strip, row[dialect.width :])):
                    kind = _QuoteError if '"' in spanned[0] else ValueError
                    raise kind(
                        f"line {first + done} has {len(row)} cell(s), but the table has {dialect.width}, "
                        f"separated by {dialect.separator!r}; quote a cell that holds one, "
                        "or read one text a line with --format lines"
                    )
                rows.append(row)
            done = reader.line_num
    except csv.Error as error:
        if last or "end of data" not in str(error):
            raise _QuoteError(
                f"line {first + done} has a quote that is not closed, or text after a closing quote; "
                'a quote within a quoted cell is written twice ("")'
            ) from None
    columns = [strings([row[i] for row in rows]) for i in range(dialect.width)]
    return columns, len(data) - len("".join(lines[done:]).encode())


def _parse(data: bytes, dialect: _Dialect, first: int, last: bool) -> tuple[list[pa.Array], int]:
    try:
        return (not last and _parse_quickly(data, dialect)) or _parse_strictly(data, dialect, first, last)
    except _QuoteError:
        if not dialect.doubted:
            raise
        dialect.quoted = dialect.doubted = False
        return _parse(data, dialect, first, last)


def _columns(source: Source, dialect: _Dialect, skipped: bytes) -> Iterator[list[pa.Array]]:
    rest, first = b"", 1 + len(skipped.splitlines())
    for line, block in source.blocks():
        data = block[len(skipped) :] if line == 1 else rest + block
        if line > 1 and not rest:
            first = line
        if rest and b'"' not in block.replace(b'""', b""):  # the open cell runs on
            rest = data
        else:
            columns, end = _parse(data, dialect, first, last=False)
            yield columns
            if rest := data[end:]:
                first += count_lines(data) - count_lines(rest)
        check_record_size(len(rest), first)
    if rest:
        yield _parse(rest, dialect, first, last=True)[0]


def read(source: Source) -> Iterator[pa.RecordBatch]:
    lines = _lines(source.sample())
    dialect = _dialect(lines, source)
    rows = dialect.rows(lines)
    start, has_header = find_start(rows, source.options)
    check_width(len(rows[start]))
    dialect.width = len(rows[start])
    names = [tidy(name) if has_header else "" for name in rows[start]]
    above = dialect.reader(lines, strict=False)
    list(islice(above, start + 1 if has_header else 0))
    # Separators at the ends of rows make no column, but that is only certain in a file seen whole.
    if len(source.head()) <= SAMPLE_BYTES:
        whole = list(dialect.reader(lines, strict=False))[start:]
        used = max(i + 1 for row in whole for i, cell in enumerate(row) if cell.strip())
        names = names[: max(used, 2)]
    skipped = "".join(lines[: above.line_num])
    dialect.doubted = dialect.quoted and dialect.separator == "\t" and '"\t"' not in skipped
    for columns in _columns(source, dialect, skipped.encode()):
        yield pa.RecordBatch.from_arrays(columns[: len(names)], unique_names(names))
