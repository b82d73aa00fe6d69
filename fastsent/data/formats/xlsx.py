"""Excel workbooks. Numbers and dates keep their types, and text is always written as text."""

import datetime
import tempfile
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any, BinaryIO

import pyarrow as pa

from fastsent.data._arrays import as_text, from_values, kinds_of, type_for
from fastsent.data._layout import find_start, lone_header, named_header
from fastsent.data._source import ReadOptions, Source
from fastsent.data.columns import name_key, tidy, unique_names

_ROW_LIMIT, _COLUMN_LIMIT, _CELL_LIMIT = 1_048_576, 16_384, 32_767  # Excel's own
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


def read(source: Source) -> Iterator[pa.RecordBatch]:
    calamine = _extra("python_calamine")
    try:
        rows = _sheet(calamine.CalamineWorkbook.from_filelike(source.seekable()), source.options)
    except calamine.CalamineError as error:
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
        if number + len(header) + len(batch) > _ROW_LIMIT or batch.num_columns > _COLUMN_LIMIT:
            raise ValueError(f"there are over {_ROW_LIMIT:,} rows or {_COLUMN_LIMIT:,} columns; {advice}")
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
