"""Classifying a whole file, batch by batch."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from .._batches import count_workers
from .._outputs import check_outputs
from ..data import FORMATS, TableReader, job_format
from ..data._source import Path, Paths
from ..data.writer import output_format as choose_format
from ..data.writer import write_table
from ..models.loading import as_model
from ._predictions import Predictions

_MOST_PROBABILITIES = 1 << 19  # in one batch, so that short texts and many classes take no more memory
_MOST_THREADS = 8  # more would hold more batches, and wait for the one that reads and writes
_WRITTEN_DECIMALS, _SHOWN_DECIMALS = 6, 4  # the weights are 32-bit floats, so further digits are noise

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

    def _count(self, labels: pa.Array, text_bytes: int) -> None:
        for found in labels.drop_null().value_counts().to_pylist():
            self.counts[found["values"]] += found["counts"]
        self.declined += labels.null_count
        self.text_bytes += text_bytes


def _in_threads(
    work: Callable[[Any], Any], items: Iterable[Any], n_threads: int, source: TableReader
) -> Batches:
    """`map`, with threads that work a few items ahead. When a pipe pauses, all that came is answered."""
    with ThreadPoolExecutor(n_threads) as pool:
        pending: deque[Future[Any]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            while len(pending) > (0 if source.is_paused or n_threads == 1 else n_threads + 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _slices(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    return (batch.slice(start, rows) for batch in batches for start in range(0, len(batch) or 1, rows))


def classify_file(
    source: Paths,
    destination: Path,
    model: Any = None,
    *,
    probabilities: bool = False,
    output_format: str | None = None,
    formula_guard: bool = True,
    n_jobs: int | None = -1,
    progress: Callable[[Summary], object] | None = None,
    **options: Any,
) -> Summary:
    """Write a file's records, in order, each with `predicted` and `probability` after its own columns.

    Both are empty where the model declines. Probabilities have six decimals, except in Parquet. Memory does
    not grow with the file, the output appears whole or not at all, and the input is never overwritten.

    Parameters
    ----------
    source, destination : str or path
        As for `fastsent.data.TableReader` and `write_table`; "-" is a standard stream.
    model : str, path, Model or fitted Classifier, optional
        As for `fastsent.classify`.
    probabilities : bool, default False
        Whether to add `probability_CLASS` for every class.
    output_format : {"csv", "tsv", "jsonl", "parquet", "xlsx"}, optional
        By default the ending decides. Without one, CSV and JSON Lines stay as they are, and the rest is TSV.
    formula_guard : bool, default True
        As for `write_table`.
    n_jobs : int, default -1
        Threads for scoring, eight at most. With more than one, the file is read and written meanwhile.
    progress : callable, optional
        Called with the summary so far after each batch.
    **options
        Those of `fastsent.data.TableReader`, such as `text` and `encoding`.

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
    check_outputs([source, model], [destination], allow_stdout=True)
    model, n_threads = as_model(model), min(count_workers(n_jobs), _MOST_THREADS)
    summary = Summary(dict.fromkeys(model.classes.tolist(), 0))
    is_shown = os.fspath(destination) == "-" and sys.stdout.isatty()
    with TableReader(source, **options) as reader, ExitStack() as threads:
        format = job_format(reader, destination, output_format)
        stream = reader.texts(format)
        decimals = None if FORMATS[format].is_exact else _SHOWN_DECIMALS if is_shown else _WRITTEN_DECIMALS
        predictions = Predictions(model, stream.names, probabilities)
        parts = _slices(stream, _MOST_PROBABILITIES // len(model.classes) + 1)

        def classify(batch: pa.RecordBatch) -> pa.RecordBatch:
            return predictions.added_to(batch, predictions.of(stream.of(batch), 1, decimals))

        def counted(done: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in done:
                yield batch
                summary._count(
                    batch[predictions.schema.names[0]],
                    stream.of(batch).nbytes,
                )
                summary.progress, summary.seconds = reader.progress, time.perf_counter() - began
                if progress:
                    progress(summary)

        done = threads.enter_context(closing(_in_threads(classify, parts, n_threads, reader)))
        write_table(counted(done), destination, format=format, formula_guard=formula_guard)
    summary.seconds = time.perf_counter() - began
    return summary
