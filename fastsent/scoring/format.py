"""The model file: a checksummed frame around a JSON header and the table (docs/model-format.md)."""

import json
import math
import os
import struct
import zlib
from typing import Any

import numpy as np

from .._memory import aligned_bytes
from .contents import Contents
from .header import NEWEST, SCHEMAS, Header, array_layout, arrays_of, contents_of, read_header, write_header

MAGIC = b"FASTSENT"
FRAME = struct.Struct("<8sIIQQ")  # magic, version, CRC-32 of all that follows it, file size, header size
CHECKED_FROM = 16
CACHE_LINE = 64  # the rows start on one
MOST_BYTES, MOST_HEADER_BYTES = 1 << 34, 1 << 26


def encode(contents: Contents) -> list[bytes | memoryview]:
    """The pieces of the file, in order."""
    fields, version = write_header(contents)
    header = json.dumps(fields, allow_nan=False).encode()
    header += b" " * (-(FRAME.size + len(header)) % CACHE_LINE)
    body: list[bytes | memoryview] = [header]
    body += [array.reshape(-1).view(np.uint8).data for array in arrays_of(contents)]
    size = FRAME.size + sum(map(len, body))
    _check_size(size, len(header))
    checksum = zlib.crc32(FRAME.pack(MAGIC, version, 0, size, len(header))[CHECKED_FROM:])
    for piece in body:
        checksum = zlib.crc32(piece, checksum)
    return [FRAME.pack(MAGIC, version, checksum, size, len(header)), *body]


def _check_size(size: int, header_size: int) -> None:
    if size > MOST_BYTES or header_size > MOST_HEADER_BYTES:
        raise ValueError(
            f"a model may take {MOST_BYTES >> 30} GiB, and its labels and rules {MOST_HEADER_BYTES >> 20} MiB"
        )


def read(file: Any, name: str | os.PathLike[str]) -> Contents:
    """Read a seekable binary file; whatever is wrong with it raises a ValueError."""
    length = file.seek(0, os.SEEK_END)
    file.seek(0)
    frame = file.read(FRAME.size)
    if not frame.startswith(MAGIC):
        raise ValueError(f"{name} is {'not a fastsent model' if frame else 'empty, and so not a model'}.")
    _, version, checksum, size, header_size = FRAME.unpack(frame.ljust(FRAME.size, b"\0"))
    if version > NEWEST:
        raise ValueError(
            f"{name} is in model format {version}, newer than this fastsent's {NEWEST}; upgrade fastsent."
        )
    try:
        if size != length or size < FRAME.size:
            raise ValueError(f"it has {length:,} bytes, " + ("too many" if length > size > 0 else "too few"))
        if version not in SCHEMAS:
            raise ValueError(f"there is no format {version}")
        _check_size(size, header_size)
        data = aligned_bytes(size)
        data[: FRAME.size] = np.frombuffer(frame, np.uint8)
        file.readinto(data[FRAME.size :])
        if zlib.crc32(data[CHECKED_FROM:].data) != checksum:
            raise ValueError("its checksum is wrong")
        header_end = FRAME.size + header_size
        header = read_header(json.loads(data[FRAME.size : header_end].tobytes()), version)
        return contents_of(header, _split_arrays(header, data, header_end))
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        reason = (
            str(error).rstrip(".") if isinstance(error, ValueError) else f"its header is wrong ({error!r})"
        )
        raise ValueError(f"{name} is a damaged model: {reason}. Copy or train it again.") from None


def _split_arrays(header: Header, data: np.ndarray, start: int) -> dict[str, np.ndarray]:
    """Views of the file's bytes from `start` on."""
    layout = array_layout(header)
    sizes = [np.dtype(kind).itemsize * math.prod(shape) for kind, shape in layout.values()]
    if start % CACHE_LINE or start + sum(sizes) != len(data):
        raise ValueError("its table does not fit its size")
    pieces = np.split(data[start:], np.cumsum(sizes)[:-1])
    return {
        name: piece.view(kind).reshape(shape)
        for (name, (kind, shape)), piece in zip(layout.items(), pieces, strict=True)
    }
