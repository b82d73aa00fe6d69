"""The texts of a data frame: pandas', polars' or Arrow's, or a partition of Spark's or Dask's."""

from collections.abc import Callable
from copy import copy
from typing import Any

import pyarrow as pa

from .._ext.batch import is_missing
from ..data import column_values, find_column, joined_texts, text_columns, unique_names
from ..data._arrays import strings, without_views
from ..data._source import Columns
from ..data.columns import SAMPLE_ROWS


def library_of(frame: object) -> str:
    return type(frame).__module__.partition(".")[0]


def as_array(values: Any) -> pa.Array:
    """Any column. Values that Arrow has no one type for, such as a mixture or pandas' periods, become text."""
    try:
        is_arrow = hasattr(values, "__arrow_c_stream__") and library_of(values) != "pandas"
        array = pa.chunked_array(values) if is_arrow else pa.array(values, from_pandas=True)
        plain_type = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not getattr(plain_type, "extension_name", "").startswith("pandas."):
            array = array.cast(without_views(array.type))
            return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        pass
    return strings(None if is_missing(value) else value for value in values)


def names_of(frame: Any) -> list[str]:
    return list(map(str, frame.column_names if library_of(frame) == "pyarrow" else frame.columns))


def cells_of(frame: Any, position: int, rows: slice = slice(None)) -> pa.Array:
    """From a frame that is in memory."""
    if hasattr(frame, "iloc"):
        return as_array(frame.iloc[rows, position])
    return as_array(frame.column(position)[rows] if library_of(frame) == "pyarrow" else frame[rows, position])


class FrameColumns:
    """Where a frame keeps its texts, and perhaps its groups. It is small, and can be sent to workers.

    `head` gives the first cells of the column at a position, or if the frame is lazy, none of the right type.
    """

    def __init__(
        self, names: list[str], head: Callable[[int], pa.Array], text: Columns, by: str | int | None = None
    ) -> None:
        names = unique_names(names)
        sample = pa.Table.from_arrays([head(position) for position in range(len(names))], names)
        self.texts = text_columns(sample, text)
        self.by = None if by is None else find_column(sample, by, "by")
        wanted = [*self.texts, *filter(None, [self.by])]
        self.positions = {
            name: position
            for position, name in enumerate(names)
            if any(f"{each}.".startswith(f"{name}.") for each in wanted)  # a nested key needs its column
        }

    @classmethod
    def in_memory(cls, frame: Any, text: Columns, by: str | int | None = None) -> "FrameColumns":
        return cls(names_of(frame), lambda position: cells_of(frame, position, slice(SAMPLE_ROWS)), text, by)

    def alone(self) -> "FrameColumns":
        """For a frame from which only the columns at `positions` have been selected."""
        narrowed = copy(self)
        narrowed.positions = {name: position for position, name in enumerate(self.positions)}
        return narrowed

    def read(self, frame: Any, rows: slice = slice(None)) -> tuple[pa.Array, pa.Array | None]:
        """The texts and the groups' cells of a frame, or a partition, that is in memory."""
        columns = [cells_of(frame, position, rows) for position in self.positions.values()]
        batch = pa.RecordBatch.from_arrays(columns, list(self.positions))
        return joined_texts(batch, self.texts), None if self.by is None else column_values(batch, self.by)
