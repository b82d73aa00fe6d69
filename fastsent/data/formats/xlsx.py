"""Excel workbooks. Numbers and dates keep their types, and text is always written as text."""

import datetime
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from operator import itemgetter
from typing import IO, Any, BinaryIO

import pyarrow as pa

from .._arrays import as_text, from_values, kinds_of, type_for
from .._layout import find_start, lone_header, named_header
from .._source import COLUMN_LIMIT, ReadOptions, Source
from ..columns import name_key, tidy, unique_names

_ROW_LIMIT, _CELL_LIMIT = 1_048_576, 32_767  # Excel's own
_UNPACKED_LIMIT = 512 << 20
_FREE_CELLS, _SPARSEST = 2_000_000, 20  # a sheet may span so many cells, and so many more for each filled one
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>(?!</)')
_BATCH_ROWS = 4096
_DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}


def _extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ImportError(
            'xlsx files need an extra: run pip install ".[xlsx]" in a clone of fastsent'
        ) from None


def _as_strings(rows: list[list[Any]]) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def _cell(value: Any) -> Any:
    """A cell as it is shown: a workbook stores 7 as 7.0."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else getattr(value, "value", value)  # an error cell's value is like "#N/A"


def _has_header(rows: list[list[Any]], options: ReadOptions) -> bool:
    head = _as_strings(rows[:1000])
    return len(head) > 1 and (named_header(head, options), lone_header(head, options)) != (None, None)


def _sheet(book: Any, options: ReadOptions) -> list[list[Any]]:
    """The rows of the sheet that is asked for, or is the only one with a table."""
    names = book.sheet_names
    if options.sheet is not None:
        names = [name for name in names if name_key(name) == name_key(options.sheet)]
    sheets = [
        book.get_sheet_by_name(name, load_merged_cells=False).to_python(preserve_errors=True)
        for name in names
    ]
    sheets = [rows for rows in sheets if rows] or sheets[:1]
    if len(sheets) > 1:
        sheets = [rows for rows in sheets if _has_header(rows, options)]
    if len(sheets) != 1:
        raise ValueError(f"choose one of the sheets {', '.join(map(repr, book.sheet_names))} with --sheet")
    return [list(map(_cell, row)) for row in sheets[0]]


def _check_span(sheet: IO[bytes]) -> None:
    """Calamine makes room for every cell up to the farthest one, and ends the process if there is none."""
    count, height, letters, data = 0, 0, {b""}, b""
    while more := sheet.read(1 << 20):
        found = _FILLED_CELL.findall(data := data[-100:] + more)
        count += len(found)
        letters.update(map(itemgetter(0), found))
        height = max(height, max(map(int, map(itemgetter(1), found)), default=0))
    last = max(letters, key=lambda name: (len(name), name))
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(last[::-1]))
    if width * height > _FREE_CELLS + _SPARSEST * count:
        raise ValueError(
            f"a sheet reaches column {last.decode()} and row {height} but is nearly empty, which is past the "
            "limit; delete the stray cells far from the table"
        )


def _check_size(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if part.filename.lower().endswith(".xml")]
        if sum(part.file_size for part in parts) > _UNPACKED_LIMIT:
            raise ValueError(
                f"it unpacks to over {_UNPACKED_LIMIT >> 20} MB, which is the limit for a workbook; save it as CSV"
            )
        for part in parts:
            if "sheet" in part.filename.lower():
                with archive.open(part) as sheet:
                    _check_span(sheet)


def read(source: Source) -> Iterator[pa.RecordBatch]:
    calamine, file = _extra("python_calamine"), source.seekable()
    try:
        if zipfile.is_zipfile(file):  # of anything else, such as a locked workbook, calamine says more
            _check_size(file)
        file.seek(0)
        rows = _sheet(calamine.CalamineWorkbook.from_filelike(file), source.options)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"it cannot be read as a workbook: {error}") from None
    start, has_header = find_start(_as_strings(rows[:1000]), source.options)
    used = [i for i in range(len(rows[start])) if any(row[i] is not None for row in rows[start:])]
    names = [tidy(_as_strings([rows[start]])[0][i]) if has_header else "" for i in used]
    rows = rows[start + has_header :]
    if len(used) > 1:
        rows = [row for row in rows if any(cell is not None and str(cell).strip() for cell in row)]
    columns = ([row[i] for row in rows] for i in used)
    arrays = [from_values(values, type_for(kinds_of(values))) for values in columns]
    whole = pa.RecordBatch.from_arrays(arrays, unique_names(names))
    for first in range(0, len(rows) or 1, _BATCH_ROWS):
        source.progress = min((first + _BATCH_ROWS) / (len(rows) or 1), 1)
        yield whole.slice(first, _BATCH_ROWS)


def _values(column: pa.Array) -> list[Any]:
    """A column's values, as text where Excel would change them."""
    type_, texts = column.type, as_text(column).to_pylist()
    if pa.types.is_integer(type_):
        return [
            n if abs(n or 0) < 10**15 else text for n, text in zip(column.to_pylist(), texts, strict=True)
        ]
    if pa.types.is_floating(type_):
        return [text if text in (None, "nan", "inf", "-inf") else float(text) for text in texts]
    if type_ in (pa.date32(), *map(pa.timestamp, ["s", "ms", "us"])):
        dates = zip(column, texts, strict=True)  # Excel's years end at 9999, and its 1900 has a day too many
        return [date.as_py() if text and text[4] == "-" and text >= "1901" else text for date, text in dates]
    return column.to_pylist() if type_ in (pa.bool_(), pa.time64("us")) else texts


def write(batches: Iterable[pa.RecordBatch], stream: BinaryIO) -> None:
    xlsxwriter = _extra("xlsxwriter")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        styles = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        sheet = book.add_worksheet()
        try:
            _fill(sheet, batches, styles)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _fill(sheet: Any, batches: Iterable[pa.RecordBatch], styles: dict[type, Any]) -> None:
    advice = "that is too much for Excel, so write CSV or Parquet"
    number = 0
    for batch in batches:
        header = [] if number else [batch.column_names]
        if number + len(header) + len(batch) > _ROW_LIMIT or batch.num_columns > COLUMN_LIMIT:
            raise ValueError(f"there are over {_ROW_LIMIT:,} rows or {COLUMN_LIMIT:,} columns; {advice}")
        for row in [*header, *zip(*map(_values, batch.columns), strict=True)]:
            for position, value in enumerate(row):
                if not isinstance(value, str):
                    sheet.write(number, position, value, styles.get(type(value)))
                elif len(value) > _CELL_LIMIT:
                    raise ValueError(
                        f"record {number} has a text of over {_CELL_LIMIT:,} characters; {advice}"
                    )
                elif value.startswith("<r>") and value.endswith("</r>"):  # which would be written as markup
                    sheet.write_rich_string(number, position, value[:1], value[1:2], value[2:])
                elif value:
                    sheet.write_string(number, position, value)
            number += 1
