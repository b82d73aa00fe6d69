"""Stemming a whole file, batch by batch."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fastsent._atomic import atomic_write
from fastsent.data._arrays import as_text, strings
from fastsent.data.columns import text_column
from fastsent.data.formats.guess import ending
from fastsent.data.reader import Path, TableReader
from fastsent.data.writer import output_format as choose_format
from fastsent.data.writer import protect_input, write_table
from fastsent.language.stemmer import Stemmer, StemmerLike, as_stemmer, stem_texts


def _write_lines(batches: Iterator[pa.RecordBatch], text: str, stemmer: Stemmer, path: str) -> None:
    with nullcontext(sys.stdout.buffer) if path == "-" else atomic_write(path) as stream:
        for batch in batches:
            data = "\n".join([*stem_texts(batch[text], stemmer), ""]).encode()
            stream.write(gzip.compress(data, 4, mtime=0) if path.lower().endswith(".gz") else data)
            stream.flush()


def _stemmed(batch: pa.RecordBatch, text: str, stemmer: Stemmer) -> pa.RecordBatch:
    texts = as_text(batch[text])
    stems = pc.if_else(texts.is_valid(), strings(stem_texts(texts, stemmer)), texts)
    return batch.set_column(batch.column_names.index(text), text, stems)


def stem_file(
    source: Path,
    destination: Path,
    stemmer: StemmerLike = "ljubesic-pandzic",
    *,
    output_format: str | None = None,
    **options: Any,
) -> None:
    """Write a file again with its texts stemmed, as `fastsent.stem_texts` does, and all else kept.

    Parameters
    ----------
    source, destination : str or path
        As for `TableReader` and `write_table`; "-" is a standard stream.
    stemmer : str, path or Stemmer, default "ljubesic-pandzic"
    output_format : {"csv", "tsv", "jsonl", "parquet", "xlsx"}, optional
        By default the ending decides. Without a table's ending, lines of text, CSV and JSON Lines stay
        as they are, and the rest is TSV.
    **options
        Those of `TableReader`, such as `text` and `encoding`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.txt").write_text("Dobra gluma!\\n")
    >>> stem_file("films.txt", "stems.txt")
    >>> Path("stems.txt").read_text()
    'dobr glum!\\n'
    """
    path = os.fspath(destination)
    choose_format(path, output_format)  # a wrong name is refused before a pipe is waited for
    protect_input(source, path)
    if not isinstance(stemmer, Stemmer):
        protect_input(stemmer, path)
    stemmer = as_stemmer(stemmer)
    with TableReader(source, **options) as reader:
        first = next(batches := iter(reader))
        with reader.naming_errors():
            text = text_column(first, reader.options.text)
        batches = chain([first], batches)
        if reader.format == "lines" and not output_format and ending(path) in ("", ".txt"):
            _write_lines(batches, text, stemmer, path)
        else:
            format = choose_format(
                path, output_format, reader.format if reader.format in ("csv", "jsonl") else "tsv"
            )
            write_table((_stemmed(batch, text, stemmer) for batch in batches), path, format=format)
