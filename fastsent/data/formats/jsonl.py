"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa

from fastsent.data._arrays import as_text, from_values, jsonable, kinds_of, strings, type_for
from fastsent.data._source import Block, Source

# Marks a column that holds each record as it was written. The columns before it were parsed from it.
VERBATIM = "\0verbatim"
_KEY_LIMIT = 2000

_encode = json.JSONEncoder(ensure_ascii=False).encode


def _parse(block: Block) -> tuple[list[str], dict[str, list[Any]]]:
    """A block's filled lines, and its values by key."""
    lines, records = [], []
    for number, line in enumerate(map(str.strip, block[1].decode().split("\n")), block[0]):
        if not line:
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            record = getattr(error, "msg", error)
            if not line.startswith("["):
                raise ValueError(f"line {number} is not one whole JSON object: {record}") from None
        if not isinstance(record, dict):
            raise ValueError(f"line {number} is not a JSON object; JSON Lines has one a line, and no array")
        lines.append(line)
        records.append(record)
    keys = dict.fromkeys(chain.from_iterable(records))
    _check_width(keys)
    return lines, {key: [record.get(key) for record in records] for key in keys}


def _check_width(keys: dict[str, Any]) -> None:
    if len(keys) > _KEY_LIMIT:
        raise ValueError(f"the objects have over {_KEY_LIMIT} different keys, which is the limit")


def read(source: Source) -> Iterator[pa.RecordBatch]:
    """Any line may bring a new key or type, so a first pass settles the columns."""
    passes = source.passes()
    kinds: dict[str, set[Any]] = {}
    for block in next(passes):
        source.progress = source.progress and 0.0
        for key, values in _parse(block)[1].items():
            kinds.setdefault(key, set()).update(kinds_of(values))
        _check_width(kinds)
    for block in next(passes):
        lines, columns = _parse(block)
        if lines and kinds:
            absent = [None] * len(lines)
            arrays = [from_values(columns.get(key, absent), type_for(kinds[key])) for key in kinds]
            yield pa.RecordBatch.from_arrays(arrays, list(kinds))


def read_verbatim(source: Source) -> Iterator[pa.RecordBatch]:
    """One pass, for `write` alone: each batch has its own columns, and the lines they came from."""
    for block in source.blocks():
        lines, columns = _parse(block)
        if lines:
            arrays = [from_values(values, type_for(kinds_of(values))) for values in columns.values()]
            yield pa.RecordBatch.from_arrays([*arrays, strings(lines)], [*columns, VERBATIM])


def _values(column: pa.Array) -> list[Any]:
    type_ = column.type
    if type_ == pa.json_():
        return [None if value is None else json.loads(value) for value in column.to_pylist()]
    if pa.types.is_temporal(type_):
        column = as_text(column)
    return column.to_pylist() if column.type == pa.string() else jsonable(column.to_pylist())


def write(batches: Iterable[pa.RecordBatch], stream: BinaryIO) -> None:
    for batch in batches:
        added = batch.schema.get_field_index(VERBATIM) + 1
        names = batch.column_names[added:]
        rows = zip(*map(_values, batch.columns[added:]), strict=True)
        lines = [_encode(dict(zip(names, row, strict=True))) for row in rows]
        if added:
            opened = (line[:-1].rstrip() for line in batch.column(added - 1).to_pylist())
            lines = [
                new if old == "{" else f"{old}, {new[1:]}" for old, new in zip(opened, lines, strict=True)
            ]
        stream.write("\n".join([*lines, ""]).encode(errors="backslashreplace"))
        stream.flush()
