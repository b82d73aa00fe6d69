"""Making Arrow arrays.

`pa.array` and `pa.scalar` import pandas where it is installed, which takes longer than all the rest of a
small job. The paths for lines, CSV and Parquet build their arrays from buffers instead.
"""

import datetime
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

BIG_INTEGER = "an integer that a float cannot hold"
HUGE_INTEGER = "an integer beyond 64 bits"
_TYPES: list[tuple[set[Any], pa.DataType]] = [
    ({str}, pa.string()),
    ({bool}, pa.bool_()),
    ({int, BIG_INTEGER}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime.date}, pa.date32()),
    ({datetime.datetime}, pa.timestamp("us")),
    ({datetime.time}, pa.time64("us")),
]


def _bits(mask: np.ndarray | None) -> pa.Buffer | None:
    return None if mask is None else pa.py_buffer(np.packbits(mask, bitorder="little"))


def from_utf8(parts: Sequence[bytes], valid: np.ndarray | None = None) -> pa.Array:
    offsets = np.zeros(len(parts) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, parts), np.int32, len(parts)), out=offsets[1:])
    return pa.Array.from_buffers(
        pa.string(), len(parts), [_bits(valid), *map(pa.py_buffer, [offsets, b"".join(parts)])]
    )


def strings(values: Iterable[Any]) -> pa.Array:
    """Values as strings, and None as null. A lone surrogate, which UTF-8 cannot hold, becomes "?"."""
    values = list(values)
    with suppress(TypeError, UnicodeEncodeError):
        return from_utf8(list(map(str.encode, values)))
    valid = np.array([value is not None for value in values]) if None in values else None
    return from_utf8(
        [b"" if value is None else str(value).encode(errors="replace") for value in values], valid
    )


def is_valid_utf8(data: bytes) -> bool:
    try:
        from_utf8([data]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def from_numpy(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """An array of numbers or booleans that is null where `valid` is false."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_bits(valid), data])


def kinds_of(values: Sequence[Any]) -> set[Any]:
    """The Python types among values, and whether their integers need care."""
    kinds: set[Any] = set(map(type, values)) - {type(None)}
    if int in kinds and (largest := max(abs(value) for value in values if type(value) is int)) > 2**53:
        kinds.add(BIG_INTEGER if largest < 2**63 else HUGE_INTEGER)
    return kinds


def type_for(kinds: set[Any]) -> pa.DataType:
    """The type that holds all such values: text for a mixture, and JSON text for lists and objects."""
    if kinds & {list, dict}:
        return pa.json_()
    return next((type_ for held, type_ in _TYPES if kinds <= held), pa.string())


def from_values(values: Sequence[Any], type_: pa.DataType) -> pa.Array:
    """An array of Python values, of the type that `type_for` chose."""
    if type_ == pa.json_():
        return strings(
            [None if value is None else json.dumps(value, ensure_ascii=False) for value in values]
        ).cast(type_)
    return strings(values) if type_ == pa.string() else pa.array(values, type_)


def is_text(type_: pa.DataType) -> bool:
    if pa.types.is_dictionary(type_):
        return is_text(type_.value_type)
    return type_ in (pa.string(), pa.large_string(), pa.string_view())


def jsonable(value: Any) -> Any:
    """A Python value in the types that JSON has."""
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if isinstance(value, bytes):
        return value.hex()
    return value if value is None or isinstance(value, str | int) else str(value)


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Any column as strings: nested values as JSON, and bytes that are not UTF-8 in hexadecimal."""
    if isinstance(column, pa.ChunkedArray):
        return pa.chunked_array(list(map(as_text, column.chunks)), pa.string())
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary).take(column.indices)
    if not pa.types.is_duration(column.type):  # whose cast drops the unit
        try:
            return column.cast(pa.string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            pass
    values = jsonable(column.to_pylist())
    return from_values(values, type_for(kinds_of(values))).cast(pa.string())
