"""JSON objects as Arrow columns, a key each."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from .._ext.objects import Field, Kind, Place, Scanner, Spelling, Stop, gather
from .._ext.rows import count_lines
from ._arrays import from_buffers, string_buffers
from ._source import check_record_size, check_utf8

KEY_LIMIT = 2000
_MOST_FIELDS = 1 << 17  # in one run of objects
_TYPES = [
    (Kind.STRING, pa.string()),
    (Kind.BOOLEAN, pa.bool_()),
    (Kind.INTEGER | Kind.BIG_INTEGER, pa.int64()),
    (Kind.INTEGER | Kind.FLOAT, pa.float64()),
]


def type_for_kinds(kinds: int) -> pa.DataType:
    """The type that holds all such values: text for a mixture, and JSON text for lists and objects."""
    if kinds & Kind.NESTED:
        return pa.json_()
    return next((type_ for held, type_ in _TYPES if kinds | held == held), pa.string())


def check_keys(count: int) -> None:
    if count > KEY_LIMIT:
        raise ValueError(f"the objects have over {KEY_LIMIT} different keys, which is the limit")


class Objects:
    """A run of objects that a scanner has just found in `data`."""

    def __init__(self, data: bytes, scanner: Scanner) -> None:
        self._data = data
        self._bounds = scanner.bounds[:, : scanner.n_records].copy()
        self._fields = fields = scanner.fields[:, : scanner.n_fields].copy()
        keys = self._gathered(fields[Field.KEY_START], fields[Field.KEY_END], Spelling.DECODED)
        encoded = keys.dictionary_encode()
        codes = np.from_dlpack(encoded.indices) if len(keys) else np.empty(0, np.int32)
        order = np.argsort(codes.astype(np.min_scalar_type(len(encoded.dictionary))), kind="stable")
        ends = np.cumsum(np.bincount(codes))
        self._fields_of = dict(zip(encoded.dictionary.to_pylist(), np.split(order, ends), strict=False))

    def __len__(self) -> int:
        return self._bounds.shape[1]

    def _gathered(
        self, starts: np.ndarray, ends: np.ndarray, spelling: Spelling, valid: np.ndarray | None = None
    ) -> pa.Array:
        offsets, texts = string_buffers(len(starts), int((ends - starts).sum()))
        gather(self._data, starts, ends, spelling, offsets, texts)
        return from_buffers(offsets, texts, valid)

    def kinds(self, rows: slice = slice(None)) -> dict[str, int]:
        """The keys of some first `rows`, in the order in which they came, with the kinds of their values."""
        n_fields = np.searchsorted(self._fields[Field.RECORD], rows.indices(len(self))[1])
        return {
            key: int(np.bitwise_or.reduce(self._fields[Field.KIND][fields[fields < n_fields]]))
            for key, fields in self._fields_of.items()
            if fields[0] < n_fields
        }

    def column(self, key: str, type_: pa.DataType, rows: slice = slice(None)) -> pa.Array:
        """A key's values, null where an object has none. Of a key that an object repeats, the last counts."""
        first, last, _ = rows.indices(len(self))
        fields = self._fields_of.get(key, np.empty(0, np.intp))
        records = self._fields[Field.RECORD][fields]
        within = slice(*np.searchsorted(records, [first, last]))
        starts, ends, kinds = np.zeros((3, last - first), np.int32)
        for values, row in ((starts, Field.VALUE_START), (ends, Field.VALUE_END), (kinds, Field.KIND)):
            values[records[within] - first] = self._fields[row][fields[within]]
        valid = kinds != Kind.NOTHING.value
        spelling = Spelling.READABLE if type_ == pa.json_() else Spelling.DECODED
        texts = self._gathered(starts, np.where(valid, ends, starts), spelling, valid)
        return texts if type_ == pa.string() else texts.cast(type_)

    def as_written(self, rows: slice = slice(None)) -> pa.Array:
        """Each object's own text, on one line."""
        return self._gathered(self._bounds[0, rows], self._bounds[1, rows], Spelling.AS_WRITTEN)


def find_objects(chunks: Iterable[bytes]) -> Iterator[Objects]:
    """The objects of JSON Lines or of a JSON array, in runs, as soon as they are whole."""
    scanner, line, rest = Scanner(_MOST_FIELDS), 1, bytearray()
    for chunk in chain(chunks, [b""]):
        if chunk and b"}" not in chunk and rest.startswith(b"{"):  # the open object runs on
            rest += chunk
        elif data := b"".join([rest, chunk]) if rest else chunk:
            start, stop = 0, Stop.IS_FULL
            while stop == Stop.IS_FULL:
                stop = scanner.scan(data, start)
                whole = memoryview(data)[start : scanner.position]
                check_utf8(whole, line)
                line, start = line + count_lines(whole), scanner.position
                if scanner.n_records:
                    yield Objects(data, scanner)
                elif stop == Stop.IS_FULL:
                    check_keys(_MOST_FIELDS)
            if stop != Stop.NEEDS_DATA:
                raise _malformed(data, scanner, stop, line)
            rest = bytearray(data[start:])
        check_record_size(len(rest), line)
    if rest or scanner.place not in (Place.AT_START, Place.IN_SEQUENCE):
        raise ValueError(
            f"line {line} is not one whole JSON {'object' if rest else 'array'}: it is cut short"
        )


def _malformed(data: bytes, scanner: Scanner, stop: Stop, line: int) -> ValueError:
    rest = data[scanner.failure :].partition(b"\n")[0]
    check_utf8(rest if b"\n" in data[scanner.failure :] else b"", line)
    found = rest[:20].decode(errors="ignore") or "\n"
    if stop == Stop.NOT_AN_OBJECT:
        return ValueError(f"line {line} has {found!r} where a JSON object should be, as each record is one")
    return ValueError(f"line {line} is not one whole JSON object: it cannot go on with {found!r}")
