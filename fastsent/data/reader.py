"""One reader for every format."""

import os
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from gzip import BadGzipFile
from importlib import import_module
from typing import Any, Self

import pyarrow as pa

from ._source import ReadOptions, Source
from .formats.guess import guess_format

READ_FORMATS = ("lines", "csv", "tsv", "jsonl", "parquet", "xlsx", "arff", "fasttext")

Path = str | os.PathLike[str]


class TableReader:
    """Read a file in batches, in memory that does not grow with it.

    Iterating gives `pyarrow.RecordBatch` objects with the same columns, at least one. Values in text
    formats stay text, so `007` is `"007"`. Columns without a name are `column_1`, `column_2` and so on.

    Parameters
    ----------
    source : str or path
        A file, gzipped or not; a folder with a subfolder for each class; or "-" for standard input.
    format : {"lines", "csv", "tsv", "jsonl", "parquet", "xlsx", "arff", "fasttext"}, optional
        By default the file's ending decides, and failing that its first lines.
    encoding : str, default "utf-8"
    text, label : str or int, optional
        The columns of texts and labels, by name or by position from 1. A name helps to find the header.
    header : bool, optional
        Whether a CSV, TSV or xlsx table has a header, where its first rows do not show it.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    tabular : bool, default False
        Whether columns are expected, so that a `.txt` file or a pipe is split into them if it can be.
    verbatim : bool, default False
        Whether JSON Lines get a last column with each line, which `write_table` writes back as it was, with
        any columns after it as new keys. Other formats are written without it.

    Attributes
    ----------
    name : str
        What messages call the input.
    format : str
        One of the formats above, or "folder".

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.csv").write_text("id;text\\n007;A fine film\\n")
    >>> with TableReader("films.csv") as reader:
    ...     [batch.to_pydict() for batch in reader]
    [{'id': ['007'], 'text': ['A fine film']}]
    """

    def __init__(self, source: Path, **options: Any) -> None:
        path = os.fspath(source)
        self.name = "standard input" if path == "-" else path
        self.options = ReadOptions(**options)
        if self.options.format not in (None, *READ_FORMATS):
            raise ValueError(
                f"format is {self.options.format!r}, but must be one of {', '.join(READ_FORMATS)}"
            )
        self._stack = ExitStack()
        with ExitStack() as on_failure, self.naming_errors():
            on_failure.callback(self.close)
            self._source = Source(path, self.options, self._stack)
            self.format = guess_format(self._source)
            on_failure.pop_all()

    @property
    def progress(self) -> float | None:
        """The share of the input that has been read, or None where its size is not known."""
        return self._source.progress

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """A block whose complaints about the data begin with the input's name."""
        try:
            yield
        except (EOFError, zlib.error, BadGzipFile) as error:
            raise ValueError(f"{self.name}: the gzip data is damaged or cut short ({error})") from None
        except (ValueError, OSError, pa.ArrowException) as error:
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise ValueError(f"{self.name}: {error}") from None

    def _batches(self, function: str) -> Generator[pa.RecordBatch, None, None]:
        module = "delimited" if self.format in ("csv", "tsv") else self.format
        with self.naming_errors():
            batch = None
            for batch in getattr(import_module(f"fastsent.data.formats.{module}"), function)(self._source):
                yield batch
            if batch is None:
                raise ValueError("there are no records in it")

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        return self._batches("read")

    def read(self) -> pa.Table:
        """All the records."""
        return pa.Table.from_batches(list(self))

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_table(source: Path, **options: Any) -> pa.Table:
    """Read a whole file. The arguments are those of `fastsent.data.TableReader`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.txt").write_text("Fine, but long\\nDull\\n")
    >>> read_table("films.txt").to_pydict()
    {'text': ['Fine, but long', 'Dull']}
    """
    with TableReader(source, **options) as reader:
        return reader.read()
