"""Making Arrow arrays.

`pa.array` and `pa.scalar` import pandas where it is installed, which takes longer than all the rest of a
small job. The paths for lines, CSV and Parquet build their arrays from buffers instead.
"""

import datetime
import json
from collections.abc import Iterable, Sequence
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


def _from_bytes(parts: Sequence[bytes]) -> pa.Array:
    offsets = np.zeros(len(parts) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, parts), np.int32, len(parts)), out=offsets[1:])
    return pa.StringArray.from_buffers(len(parts), pa.py_buffer(offsets), pa.py_buffer(b"".join(parts)))


def strings(values: Iterable[str]) -> pa.Array:
    """A string array. A lone surrogate, which UTF-8 cannot hold, becomes a question mark."""
    return _from_bytes([value.encode(errors="replace") for value in values])


def string(value: str) -> pa.Scalar:
    return strings([value])[0]


def one_cell(data: bytes) -> pa.Array:
    """An array whose only string is `data`, which is valid UTF-8."""
    return _from_bytes([data])


def from_numpy(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """An array of numbers or booleans that is null where `valid` is false."""
    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [bits, pa.py_buffer(data)])


def string_bytes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A string array's bytes, and the offsets of its cells within them."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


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
        return from_values(
            [None if v is None else json.dumps(v, ensure_ascii=False) for v in values], pa.string()
        ).cast(type_)
    if type_ != pa.string():
        return pa.array(values, type_)
    try:
        return pa.array(values, type_)
    except (pa.ArrowTypeError, UnicodeEncodeError):
        return pa.array([None if v is None else str(v).encode(errors="replace") for v in values], type_)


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
