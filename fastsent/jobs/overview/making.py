"""The overview of a column, of a data frame or of files."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from ..._batches import count_workers
from ...data import TableReader, column_values, find_column, say_columns
from ...data._source import Columns, Paths
from ...models.loading import as_model
from .._frames import FrameColumns, library_of
from .._predictions import MOST_THREADS, slices
from .._workers import Parcel, dask_columns, spark_columns
from .clusters import tally_dask, tally_spark
from .columns import column_chunks, frame_chunks
from .result import Overview
from .survey import Chunk, Survey

_ENGINES = {"pyspark": (spark_columns, tally_spark), "dask": (dask_columns, tally_dask)}


def overview(
    texts: Any,
    model: Any = None,
    *,
    by: Any = None,
    text: Columns = None,
    period: str = "auto",
    date_order: str | None = None,
    min_probability: float | None = None,
    n_jobs: int | None = -1,
) -> Overview:
    """Classify texts and sum them up: each label's share, overall and by group, its phrases and typical texts.

    The texts are read once, and memory grows only with the number of groups. Counts are exact. Phrases and
    typical texts come from a random sample of up to 18,000 texts, the same in every run.

    Parameters
    ----------
    texts : iterable of str, column or data frame
        A column as for `fastsent.classify`, or Dask's; or a frame of pandas, polars, Arrow, Spark or Dask.
    model : str, path, Model or fitted Classifier, optional
        As for `fastsent.classify`.
    by : iterable, column or str, optional
        Each text's group or date; for a frame, its column's name. Groups that differ only in letter case or in
        the spaces around them are one. Dates may be text, as in "2024-03-31 10:15", "31.3.2024." or "Mar 31, 2024".
    text : str or list of str, optional
        A frame's column of texts, unless it has a usual name. Several are joined.
    period : {"auto", "day", "week", "month", "quarter", "year", "none"}, default "auto"
        What dates are grouped by; "auto" suits their span. If a period is named, numbers are read as Unix
        times, or as a spreadsheet's days. With "none", dates are groups like any other.
    date_order : {"dmy", "mdy"}, optional
        How to read 03/04/2024. It is needed only if no date in the column shows it.
    min_probability : float, optional
        As for `fastsent.classify`.
    n_jobs : int, default -1
        Threads, eight at most. The result does not depend on it.

    Returns
    -------
    Overview
        Its tables, and `save` for the page.

    Examples
    --------
    >>> texts = ["A wonderful film", "Awful acting", "Odličan film!", ""]
    >>> found = overview(texts, by=["2024-01-05", "2024-01-20", "2024-02-11", "2024-02-12"], period="month")
    >>> found.declined, found.shares["texts"].to_pylist(), found.groups["texts"].to_pylist()
    (1, [1, 0, 2], [2, 2])
    >>> found.save("page.html")
    """
    survey = Survey.checked(by, period, date_order, min_probability)
    opened, n_threads = as_model(model), min(count_workers(n_jobs), MOST_THREADS)
    if library_of(texts) == "dask" and texts.ndim == 1:
        frame = texts.to_frame("text")
        texts, by = (frame, None) if by is None else (frame.assign(group=by), "group")
    is_frame, is_named = hasattr(texts, "columns"), isinstance(by, str | int)
    if not is_frame and (is_named or text is not None):
        raise TypeError(
            "by= or text= names a column, which only a data frame has; pass the frame, or the columns."
        )
    if is_frame and by is not None and not is_named:
        raise TypeError("texts is a data frame, so by must be the name of one of its columns.")

    if not is_frame:
        tally = survey.tally(opened, column_chunks(texts, by, opened), n_threads)
        return survey.overview(opened, tally, getattr(by, "name", None))
    if library_of(texts) in _ENGINES:
        find_columns, tally_frame = _ENGINES[library_of(texts)]
        columns = find_columns(texts, text, by)
        tally = tally_frame(texts, columns, survey, Parcel(model), len(opened.classes))
        return survey.overview(opened, tally, columns.by, has_rows=False)
    columns = FrameColumns.in_memory(texts, text, by)
    tally = survey.tally(opened, frame_chunks(texts, columns, opened), n_threads)
    return survey.overview(opened, tally, columns.by)


def overview_file(
    source: Paths,
    model: Any = None,
    *,
    by: str | int | None = None,
    period: str = "auto",
    date_order: str | None = None,
    min_probability: float | None = None,
    n_jobs: int | None = -1,
    progress: Callable[[int, float | None], object] | None = None,
    **options: Any,
) -> Overview:
    """`fastsent.overview` for the texts of files, which are streamed.

    Parameters
    ----------
    source : str, path or list of them
        As for `fastsent.data.TableReader`.
    model, period, date_order, min_probability, n_jobs
        As for `fastsent.overview`.
    by : str or int, optional
        The column of groups or dates.
    progress : callable, optional
        Called after each batch with the number of texts read, and their share of the input if that is known.
    **options
        Those of `fastsent.data.TableReader`, such as `text` and `encoding`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.csv").write_text("town,text\\nNis,A wonderful film\\nBor,Awful\\n")
    >>> overview_file("films.csv", by="town").groups["group"].to_pylist()
    ['Nis', 'Bor']
    """
    survey = Survey.checked(by, period, date_order, min_probability)
    model, n_threads = as_model(model), min(count_workers(n_jobs), MOST_THREADS)
    with TableReader(source, **{"tabular": by is not None, **options}) as reader:
        stream = reader.texts()
        batches = iter(stream)
        first = next(batches)
        with reader.naming_errors():
            column = None if by is None else find_column(first, by, "by")
        if column is not None:
            reader.require([column])
            say_columns(reader.name, groups=column)

        def chunks() -> Iterator[Chunk]:
            n_texts = 0
            for batch in slices(chain([first], batches), model):
                yield Chunk(stream.of(batch), None if column is None else column_values(batch, column))
                n_texts += len(batch)
                if progress:
                    progress(n_texts, reader.progress)

        tally = survey.tally(model, chunks(), n_threads)
    return survey.overview(model, tally, column)
