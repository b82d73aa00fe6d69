"""Classifying the data frames of Spark and Dask."""

import pickle
import uuid
from collections.abc import Iterable, Iterator
from functools import partial
from threading import Lock
from typing import Any

import pyarrow as pa

from ..data._arrays import strings
from ..data.columns import text_column
from ..models.loading import BUNDLED, as_model
from ..models.model import Model
from ._predictions import Predictions

_KEPT_MODELS = 4
_unpacked: dict[str, Model] = {}
_unpacking = Lock()


class _Parcel:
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


def _text_position(names: list[str], text: str | None) -> int:
    """A lazy frame's rows are not at hand, so the column is found by its name alone."""
    return names.index(text_column(pa.Table.from_arrays([strings([])] * len(names), names), text))


def _classify_batches(
    parcel: _Parcel, names: list[str], text: int, probabilities: bool, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    from pyspark import TaskContext

    predictions = Predictions(parcel.open(), names, probabilities)
    n_jobs = max(1, int(task.cpus())) if (task := TaskContext.get()) else 1
    for batch in batches:
        yield predictions.added_to(batch.rename_columns(names), predictions.of(batch.column(text), n_jobs))


def classify_spark(
    frame: Any, text: str | None = None, model: Any = None, *, probabilities: bool = False
) -> Any:
    """A Spark DataFrame with `predicted` and `probability` added, null where the model declines.

    Rows reach the model as Arrow batches, and a task uses as many threads as `spark.task.cpus` gives it.

    Parameters
    ----------
    frame : pyspark.sql.DataFrame
    text : str, optional
        The column of texts, unless it has a usual name such as "text" or "review".
    model : str, path, Model or fitted Classifier, optional
        As for `fastsent.classify`. A path is read on the driver.
    probabilities : bool, default False
        Whether to add `probability_CLASS` for every class.

    Examples
    --------
    >>> classify_spark(spark.read.parquet("reviews"), "body").write.parquet("out")  # doctest: +SKIP
    """
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StructType

    position = _text_position(frame.columns, text)
    added = from_arrow_schema(Predictions(as_model(model), frame.columns, probabilities).schema)
    work = partial(_classify_batches, _Parcel(model), frame.columns, position, probabilities)
    plain = frame.toDF(*(f"_{i}" for i in range(len(frame.columns))))  # mapInArrow takes a dot for a field
    return plain.mapInArrow(work, StructType([*frame.schema.fields, *added.fields]))


def _classify_partition(part: Any, parcel: _Parcel, text: int, probabilities: bool) -> Any:
    import pandas as pd

    texts = pa.array(part.iloc[:, text], from_pandas=True)
    added = Predictions(parcel.open(), map(str, part.columns), probabilities).of(texts, n_jobs=1)
    return part.assign(**{name: pd.arrays.ArrowExtensionArray(added[name]) for name in added.column_names})


def classify_dask(
    frame: Any, text: str | None = None, model: Any = None, *, probabilities: bool = False
) -> Any:
    """A Dask DataFrame with `predicted` and `probability` added, missing where the model declines.

    Each partition is scored on one thread, since Dask already runs one task on each of a worker's.
    The arguments are those of `classify_spark`, with a `dask.dataframe.DataFrame` for `frame`.

    Examples
    --------
    >>> classify_dask(dask.dataframe.read_parquet("reviews"), "body").to_parquet("out")  # doctest: +SKIP
    """
    import dask
    import pandas as pd

    names = list(map(str, frame.columns))
    position = _text_position(names, text)
    schema = Predictions(as_model(model), names, probabilities).schema
    empty = frame._meta.assign(**{field.name: pd.array([], pd.ArrowDtype(field.type)) for field in schema})
    parcel = dask.delayed(_Parcel(model), traverse=False)  # one node of the graph, not a copy in each task
    return frame.map_partitions(_classify_partition, parcel, position, probabilities, meta=empty)
