"""Classifying a whole file, batch by batch."""

import os
import sys
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa

from fastsent._batches import count_workers
from fastsent.data._predictions import Predictions
from fastsent.data.columns import text_column
from fastsent.data.formats.jsonl import VERBATIM
from fastsent.data.reader import Path, TableReader
from fastsent.data.writer import output_format as choose_format
from fastsent.data.writer import protect_input, write_table
from fastsent.models.loading import as_model
from fastsent.models.model import Model

_MOST_PROBABILITIES = 1 << 19  # in one batch, so that short texts and many classes take no more memory
_SHOWN_DECIMALS = 4

Batches = Generator[pa.RecordBatch, None, None]


@dataclass
class Summary:
    """What `classify_file` has done so far.

    Attributes
    ----------
    counts : dict
        The number of texts given each of the model's labels.
    declined : int
        The number of texts given none.
    text_bytes : int
    seconds : float
    progress : float or None
        The share of the input that has been read, where its size is known.
    """

    counts: dict[Any, int]
    declined: int = 0
    text_bytes: int = 0
    seconds: float = 0.0
    progress: float | None = None

    @property
    def records(self) -> int:
        return sum(self.counts.values()) + self.declined


def _ahead(batches: Batches, enabled: bool) -> Batches:
    """The same batches, each made in a thread while the one before it is used."""
    with closing(batches), ThreadPoolExecutor(1) as pool:
        if not enabled:
            yield from batches
            return
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _classified(
    batches: Batches, reader: TableReader, model: Model, probabilities: bool, summary: Summary, **how: Any
) -> Batches:
    with closing(batches):
        first = next(batches)
        with reader.naming_errors():
            text = text_column(
                first.select([n for n in first.column_names if n != VERBATIM]), reader.options.text
            )
        predictions = Predictions(model, first.column_names, probabilities)
        rows = _MOST_PROBABILITIES // len(model.classes) + 1
        for whole in chain([first], batches):
            for start in range(0, len(whole) or 1, rows):
                batch = whole.slice(start, rows)
                texts = batch[text] if text in batch.column_names else pa.nulls(len(batch), pa.string())
                added = predictions.of(texts, **how)
                for found in added.column(0).drop_null().value_counts().to_pylist():
                    summary.counts[found["values"]] += found["counts"]
                summary.declined += added.column(0).null_count
                summary.text_bytes += texts.nbytes
                yield predictions.added_to(batch, added)


def classify_file(
    source: Path,
    destination: Path,
    model: Any = None,
    *,
    probabilities: bool = False,
    output_format: str | None = None,
    n_jobs: int | None = -1,
    progress: Callable[[Summary], object] | None = None,
    **options: Any,
) -> Summary:
    """Write a file's records, in order, each with `predicted` and `probability` after its own columns.

    Both are empty where the model declines. Memory does not grow with the file, the output appears whole
    or not at all, and the input is never overwritten.

    Parameters
    ----------
    source, destination : str or path
        As for `TableReader` and `write_table`; "-" is a standard stream.
    model : str, path, Model or fitted Classifier, optional
        As for `fastsent.classify`.
    probabilities : bool, default False
        Whether to add `probability_CLASS` for every class.
    output_format : {"csv", "tsv", "jsonl", "parquet", "xlsx"}, optional
        By default the ending decides. Without one, CSV and JSON Lines stay as they are, and the rest is TSV.
    n_jobs : int, default -1
        Threads for scoring. With more than one, reading and writing go on meanwhile.
    progress : callable, optional
        Called with the summary so far after each batch.
    **options
        Those of `TableReader`, such as `text` and `encoding`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.csv").write_text("id,text\\n007,A wonderful film\\n008,\\n")
    >>> summary = classify_file("films.csv", "out.parquet")
    >>> summary.counts["positive"], summary.declined
    (1, 1)
    """
    began = time.perf_counter()
    choose_format(destination, output_format)  # a wrong name is refused before a pipe is waited for
    protect_input(source, destination)
    model = as_model(model)
    summary = Summary(dict.fromkeys(model.classes.tolist(), 0))
    decimals = _SHOWN_DECIMALS if os.fspath(destination) == "-" and sys.stdout.isatty() else None
    # A thread that waits on a pipe or a keyboard could not be stopped.
    threaded = count_workers(n_jobs) > 1 and os.fspath(source) != "-" and os.path.isfile(source)

    def reported(batches: Batches) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield batch
            summary.progress, summary.seconds = reader.progress, time.perf_counter() - began
            if progress:
                progress(summary)

    with TableReader(source, **options) as reader:
        default = reader.format if reader.format in ("csv", "jsonl") else "tsv"
        format = choose_format(destination, output_format, default)
        read = _ahead(
            reader._batches("read_verbatim" if reader.format == format == "jsonl" else "read"), threaded
        )
        classified = _classified(
            read, reader, model, probabilities, summary, n_jobs=n_jobs, decimals=decimals
        )
        with closing(_ahead(classified, threaded)) as batches:
            write_table(reported(batches), destination, format=format)
    summary.seconds = time.perf_counter() - began
    return summary
