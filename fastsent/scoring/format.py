"""The model file: a checksummed frame around a JSON header and the table (docs/model-format.md)."""

import json
import math
import os
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._checks import flag, fraction, one_of, whole
from .._memory import aligned_bytes
from ..features.labels import LABEL_TYPES, MOST_CLASSES, label_array
from ..features.options import VALUES, TextOptions
from .decision import Decision
from .table import Table, check_table

MAGIC, VERSION = b"FASTSENT", 1
FRAME = struct.Struct("<8sIIQQ")  # magic, version, CRC-32 of all that follows it, file size, header size
CHECKED_FROM = 16
MOST_BYTES, MOST_HEADER_BYTES = 1 << 34, 1 << 26


@dataclass(frozen=True)
class Contents:
    """All that a model is. Making one checks it, so compiled code can trust what it holds."""

    classes: np.ndarray
    text: TextOptions
    values: str
    normalises: bool
    intercepts: np.ndarray
    decision: Decision
    known: tuple[float, float]  # a text of n words is declined with fewer known than share*n - slack*sqrt(n)
    table: Table
    about: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        n_classes = whole("the number of classes", len(set(self.classes.tolist())), 2, MOST_CLASSES)
        n_scores = self.decision.count_scores(n_classes)
        if self.classes.shape != (n_classes,) or self.intercepts.shape != (n_scores,):
            raise ValueError("its intercepts do not fit its classes")
        share, slack = self.known
        if not (np.abs([*self.intercepts, slack]) < 1e30).all():
            raise ValueError("its intercepts or threshold are out of range")
        if not isinstance(self.about, dict):
            raise ValueError("its description is not a JSON object")
        fraction("the known share", share)
        one_of("values", self.values, VALUES)
        flag("normalises", self.normalises)
        check_table(self.table, n_scores)


def encode(contents: Contents) -> list[bytes | memoryview]:
    """The pieces of the file, in order."""
    pilots, rows, weights, _ = contents.table
    classes = contents.classes.tolist()
    fields = {
        "about": contents.about,
        "classes": classes,
        "label_type": next(name for name, kind in LABEL_TYPES.items() if isinstance(classes[0], kind)),
        "text": contents.text.to_json(),
        "values": contents.values,
        "normalises": contents.normalises,
        "intercepts": contents.intercepts.tolist(),
        "sharpness": contents.decision.slope,
        "known": contents.known,
        "table": {"slots": len(rows), "width": rows.shape[1], "weights": len(weights), "pilots": len(pilots)},
    }
    header = json.dumps(fields, allow_nan=False).encode()
    header += b" " * (-(FRAME.size + len(header)) % 64)
    body: list[bytes | memoryview] = [header]
    body += [array.reshape(-1).view(np.uint8).data for array in (rows, weights, pilots)]
    size = FRAME.size + sum(map(len, body))
    _check_size(size, len(header))
    checksum = zlib.crc32(FRAME.pack(MAGIC, VERSION, 0, size, len(header))[CHECKED_FROM:])
    for piece in body:
        checksum = zlib.crc32(piece, checksum)
    return [FRAME.pack(MAGIC, VERSION, checksum, size, len(header)), *body]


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
    if version > VERSION:
        raise ValueError(
            f"{name} is in model format {version}, newer than this fastsent's {VERSION}; upgrade fastsent."
        )
    try:
        if size != length or size < FRAME.size:
            raise ValueError(f"it has {length:,} bytes, " + ("too many" if length > size > 0 else "too few"))
        _check_size(size, header_size)
        data = aligned_bytes(size)
        data[: FRAME.size] = np.frombuffer(frame, np.uint8)
        file.readinto(data[FRAME.size :])
        if version != VERSION or zlib.crc32(data[CHECKED_FROM:].data) != checksum:
            raise ValueError("its checksum is wrong")
        start = FRAME.size + header_size
        return _decode(json.loads(data[FRAME.size : start].tobytes()), data[start:], start)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        reason = (
            str(error).rstrip(".") if isinstance(error, ValueError) else f"its header is wrong ({error!r})"
        )
        raise ValueError(f"{name} is a damaged model: {reason}. Copy or train it again.") from None


def _decode(fields: dict[str, Any], data: np.ndarray, offset: int) -> Contents:
    sizes = {name: whole(name, size, 0) for name, size in fields["table"].items()}
    shapes = [(sizes["slots"], sizes["width"]), (sizes["weights"], 2)]
    middle, end = 4 * math.prod(shapes[0]), 4 * sum(map(math.prod, shapes))
    if offset % 64 or end + 2 * sizes["pilots"] != len(data):
        raise ValueError("its table does not fit its size")
    rows, weights = data[:middle].view(np.uint32), data[middle:end].view(np.uint32)
    if any(type(label) is not LABEL_TYPES[fields["label_type"]] for label in fields["classes"]):
        raise ValueError("its labels are not all of one type")
    share, slack = fields["known"]
    return Contents(
        classes=label_array(fields["classes"]),
        text=TextOptions.from_json(fields["text"]),
        values=fields["values"],
        normalises=fields["normalises"],
        intercepts=np.array(fields["intercepts"], np.float64),
        decision=Decision(fields["sharpness"]),
        known=(float(share), float(slack)),
        table=Table(data[end:].view(np.uint16), rows.reshape(shapes[0]), weights.reshape(shapes[1])),
        about=fields["about"],
    )
