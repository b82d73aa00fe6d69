"""What jobs on Spark and Dask share: the model's way to the workers, and the columns of a lazy frame."""

import pickle
import uuid
from threading import Lock
from typing import Any

import pyarrow as pa

from ..data._arrays import strings
from ..data._source import Columns, listed
from ..data.columns import SAMPLE_ROWS
from ..models.loading import BUNDLED, as_model
from ..models.model import Model
from ._frames import FrameColumns, cells_of, names_of

_KEPT_MODELS = 4
_unpacked: dict[str, Model] = {}
_unpacking = Lock()


class Parcel:
    """A model on its way to workers, which need not see the driver's files. Each process opens it once."""

    def __init__(self, model: Any) -> None:
        is_bundled = model is None or (isinstance(model, str) and model in BUNDLED)
        self._packed = pickle.dumps(model if is_bundled else as_model(model))
        self._key = uuid.uuid4().hex

    def open(self) -> Model:
        with _unpacking:
            if self._key not in _unpacked:
                if len(_unpacked) >= _KEPT_MODELS:
                    del _unpacked[next(iter(_unpacked))]
                _unpacked[self._key] = as_model(pickle.loads(self._packed))
            return _unpacked[self._key]


def spark_columns(frame: Any, text: Columns, by: str | int | None = None) -> FrameColumns:
    from pyspark.sql.pandas.types import to_arrow_type

    types = [field.dataType for field in frame.schema.fields]
    return FrameColumns(frame.columns, lambda position: pa.nulls(0, to_arrow_type(types[position])), text, by)


def numbered(frame: Any) -> Any:
    """A Spark frame with its columns named by position, since mapInArrow takes a dot in a name for a field."""
    return frame.toDF(*(f"_{position}" for position in range(len(frame.columns))))


def spark_threads() -> int:
    from pyspark import TaskContext

    return max(1, int(task.cpus())) if (task := TaskContext.get()) else 1


def dask_columns(frame: Any, text: Columns, by: str | int | None = None) -> FrameColumns:
    """Nothing is computed, unless a nested key must be looked for among Python objects."""
    names = names_of(frame)
    objects = [name for name, dtype in zip(names, frame.dtypes, strict=True) if dtype.name == "object"]
    if any(str(column).startswith(f"{name}.") for column in [*listed(text), by] for name in objects):
        return FrameColumns.in_memory(frame.partitions[0].compute()[:SAMPLE_ROWS], text, by)

    def head(position: int) -> pa.Array:
        return strings([]) if names[position] in objects else cells_of(frame._meta, position)

    return FrameColumns(names, head, text, by)
