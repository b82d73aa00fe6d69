"""JSON Lines: one object a line."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from .._arrays import (
    as_text,
    from_utf8,
    from_values,
    is_text,
    jsonable,
    kinds_of,
    strings,
    type_for,
)
from .._source import Block, Source
from ..columns import VERBATIM

_KEY_LIMIT = 2000
_MOST_CELLS = 1 << 20  # in one batch; objects that each have few of many keys would make far more

_decode_start = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def _parse(block: Block) -> tuple[list[bytes], list[dict[str, Any]]]:
    """A block's filled lines, and their objects."""
    lines, records = [], []
    for number, line in enumerate(map(bytes.strip, io.BytesIO(block[1])), block[0]):
        if not line:
            continue
        try:
            record, end = _decode_start(text := line.decode())
            if end < len(text):
                raise ValueError("more follows it")
        except (ValueError, RecursionError) as error:
            record = getattr(error, "msg", error)
            if not line.startswith(b"["):
                raise ValueError(f"line {number} is not one whole JSON object: {record}") from None
        if not isinstance(record, dict):
            raise ValueError(f"line {number} is not a JSON object; JSON Lines has one a line, and no array")
        lines.append(line)
        records.append(record)
    return lines, records


def _check_width(keys: dict[str, Any]) -> None:
    if len(keys) > _KEY_LIMIT:
        raise ValueError(f"the objects have over {_KEY_LIMIT} different keys, which is the limit")


def _by_key(
    blocks: Iterable[Block], known: Iterable[str] = ()
) -> Iterator[tuple[list[bytes], dict[str, list[Any]]]]:
    """Runs of lines, with their values by key."""
    for lines, records in map(_parse, blocks):
        _check_width(keys := dict.fromkeys(chain(known, chain.from_iterable(records))))
        for start in range(0, len(lines), step := _MOST_CELLS // (len(keys) or 1)):
            part = records[start : start + step]
            yield lines[start : start + step], {key: [record.get(key) for record in part] for key in keys}


def read(source: Source) -> Iterator[pa.RecordBatch]:
    """Any line may bring a new key or type, so a first pass settles the columns."""
    passes = source.passes()
    kinds: dict[str, set[Any]] = {}
    for _, columns in _by_key(next(passes)):
        source.progress = source.progress and 0.0
        for key, values in columns.items():
            kinds.setdefault(key, set()).update(kinds_of(values))
        _check_width(kinds)
    for lines, columns in _by_key(next(passes), kinds) if kinds else ():
        arrays = {key: from_values(columns[key], type_for(kinds[key])) for key in kinds}
        arrays |= {VERBATIM: from_utf8(lines)} if source.options.verbatim else {}
        yield pa.RecordBatch.from_arrays(list(arrays.values()), list(arrays))


def read_verbatim(source: Source) -> Iterator[pa.RecordBatch]:
    """One pass, for `write` alone: each batch has the lines, and its own columns to take the texts from."""
    for lines, columns in _by_key(source.blocks()):
        types = (
            pa.json_() if kinds_of(values) & {list, dict} else pa.string() for values in columns.values()
        )
        arrays = [*map(from_values, columns.values(), types), from_utf8(lines)]
        yield pa.RecordBatch.from_arrays(arrays, [*columns, VERBATIM])


def _as_json(column: pa.Array) -> pa.Array:
    if column.type == pa.json_():  # parsed again, since it may run over several lines
        values = [None if value is None else json.loads(value) for value in column.to_pylist()]
    elif pa.types.is_temporal(column.type) or is_text(column.type):
        values = as_text(column).to_pylist()
    elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return strings(_encode(jsonable(column.to_pylist()))[1:-1].split(", "))  # one call for all
    else:
        values = jsonable(column.to_pylist())
    return from_utf8([_encode(value).encode(errors="backslashreplace") for value in values])


def write(batches: Iterable[pa.RecordBatch], stream: BinaryIO) -> None:
    nothing, brace, comma, end = strings(["", "{", ", ", "}\n"])
    for batch in filter(len, batches):
        pieces, added = [brace], batch.schema.get_field_index(VERBATIM) + 1
        if added:
            lines = batch.column(added - 1)
            opened = pc.binary_slice(lines.view(pa.binary()), 0, -1).view(pa.string())
            pieces = [opened, pc.if_else(pc.match_substring_regex(lines, r"^\{\s*\}"), nothing, comma)]
        for name, column in zip(batch.column_names[added:], batch.columns[added:], strict=True):
            pieces += [strings([_encode(name) + ": "])[0], _as_json(column), comma]
        rows = pc.binary_join_element_wise(*pieces[:-1], end, nothing)
        stream.write(rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()])
        stream.flush()
