"""Texts and their groups in chunks, from the columns and frames that Python programs hold."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import pyarrow as pa

from ..._batches import Texts, iterate
from ..._ext.batch import is_missing
from ...models.model import Model
from .._frames import FrameColumns, as_array
from .._predictions import rows_a_batch
from .survey import Chunk

_MOST_ROWS = 8192  # of a chunk, since a generator's texts may be long


def _rows_a_chunk(model: Model) -> int:
    return min(rows_a_batch(model), _MOST_ROWS)


def frame_chunks(frame: Any, columns: FrameColumns, model: Model) -> Iterator[Chunk]:
    rows = _rows_a_chunk(model)
    return (Chunk(*columns.read(frame, slice(start, start + rows))) for start in range(0, len(frame), rows))


def column_chunks(texts: Texts, by: Any, model: Model) -> Iterator[Chunk]:
    rows = _rows_a_chunk(model)
    unread, groups, position = iterate(texts), None if by is None else _cells(by, rows), 0
    while True:
        part = list(islice(unread, rows))
        cells = None if groups is None else next(groups)
        if cells is not None and len(cells) != len(part):
            fewer = "groups than there are texts" if len(cells) < len(part) else "texts than there are groups"
            raise ValueError(f"by needs a group for each text, but there are fewer {fewer}.")
        if not part:
            return
        _check_texts(part, position)
        yield Chunk(part, cells)
        position += len(part)


def _check_texts(part: list[Any], start: int) -> None:
    """The model checks them too, but would count from the start of the chunk."""
    if set(map(type, part)) <= {str, type(None)}:
        return
    for position, text in enumerate(part, start):
        if not isinstance(text, str) and not is_missing(text):
            raise TypeError(
                f"texts[{position}] is of type {type(text).__name__}, but a str is needed; convert it."
            )


def _cells(by: Any, rows: int) -> Iterator[pa.Array]:
    """So many at a time, and empty arrays after the last."""
    values = iterate(by, "groups")  # which also refuses what is not one column
    if isinstance(by, Iterator):
        while True:
            yield as_array(list(islice(values, rows)))
    column = as_array(by)
    for start in count(0, rows):
        yield column[start : start + rows]
