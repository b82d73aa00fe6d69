"""The columns that a model adds to a table."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from ..data._arrays import as_text, from_numpy, is_text, strings
from ..data.columns import unique_names
from ..models.model import Model


class Predictions:
    """`predicted`, `probability` and perhaps `probability_CLASS`, named so as not to clash with `taken`."""

    def __init__(self, model: Model, taken: Iterable[str], probabilities: bool) -> None:
        self.model = model
        classes = model.classes.tolist()
        self._classes = strings(classes) if isinstance(classes[0], str) else from_numpy(np.array(classes))
        self._shown = range(len(classes) if probabilities else 0)
        names = ["predicted", "probability", *(f"probability_{classes[k]}" for k in self._shown)]
        types = [self._classes.type, *[pa.float64()] * (len(names) - 1)]
        self.schema = pa.schema(zip(unique_names(names, taken), types, strict=True))

    def of(self, texts: pa.Array, n_jobs: int | None, decimals: int | None = None) -> pa.RecordBatch:
        """One row a text, all null where the model declines."""
        if not is_text(texts.type) or pa.types.is_dictionary(texts.type):
            texts = as_text(texts)
        codes, table = self.model.judge(texts, n_jobs=n_jobs)
        table = table if decimals is None else table.round(decimals)
        judged = codes >= 0
        numbers = [table[np.arange(len(codes)), codes], *(table[:, k] for k in self._shown)]
        labels = self._classes.take(from_numpy(codes, judged))
        return pa.RecordBatch.from_arrays(
            [labels, *(from_numpy(n, judged) for n in numbers)], schema=self.schema
        )

    def added_to(self, batch: pa.RecordBatch, added: pa.RecordBatch) -> pa.RecordBatch:
        for field, column in zip(self.schema, added.columns, strict=True):
            if field.name in batch.column_names:  # JSON Lines can bring a new key at any time
                raise ValueError(f"only some records have the key {field.name!r}; rename or remove it")
            batch = batch.append_column(field, column)
        return batch
