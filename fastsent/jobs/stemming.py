"""Stemming a whole file, batch by batch."""

import gzip
import json
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .._atomic import atomic_write
from .._outputs import check_outputs
from ..data._arrays import as_text, from_utf8, strings
from ..data.columns import VERBATIM
from ..data.formats.guess import ending
from ..data.reader import Path, TableReader
from ..data.writer import output_format as choose_format
from ..data.writer import write_table
from ..language.stemmer import Stemmer, StemmerLike, as_stemmer, stem_texts
from .classifying import open_job


def _write_lines(batches: Iterator[pa.RecordBatch], text: str, stemmer: Stemmer, path: str) -> None:
    with nullcontext(sys.stdout.buffer) if path == "-" else atomic_write(path) as stream:
        for batch in batches:
            data = "\n".join([*stem_texts(batch[text], stemmer), ""]).encode()
            stream.write(gzip.compress(data, 4, mtime=0) if path.lower().endswith(".gz") else data)
            stream.flush()


def _stemmed_objects(lines: pa.Array, text: str, stemmer: Stemmer) -> pa.RecordBatch:
    """JSON objects that keep their own keys and types, which common columns would not."""
    records = list(map(json.loads, lines.to_pylist()))
    with_text = [record for record in records if isinstance(record.get(text), str)]
    for record, stems in zip(with_text, stem_texts([r[text] for r in with_text], stemmer), strict=True):
        record[text] = stems
    written = [json.dumps(r, ensure_ascii=False).encode(errors="backslashreplace") for r in records]
    return pa.RecordBatch.from_arrays([from_utf8(written)], [VERBATIM])


def _stemmed(batch: pa.RecordBatch, text: str, stemmer: Stemmer) -> pa.RecordBatch:
    if VERBATIM in batch.column_names:
        return _stemmed_objects(batch[VERBATIM], text, stemmer)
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
        As for `fastsent.data.TableReader` and `write_table`; "-" is a standard stream.
    stemmer : str, path or Stemmer, default "ljubesic-pandzic"
    output_format : {"csv", "tsv", "jsonl", "parquet", "xlsx"}, optional
        By default the ending decides. Without a table's ending, lines of text, CSV and JSON Lines stay
        as they are, and the rest is TSV.
    **options
        Those of `fastsent.data.TableReader`, such as `text` and `encoding`.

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
    check_outputs([source, stemmer], [path], allow_stdout=True)
    stemmer = as_stemmer(stemmer)
    with TableReader(source, **options) as reader:
        format, text, first, rest = open_job(reader, path, output_format)
        batches = chain([first], rest)
        if reader.format == "lines" and not output_format and ending(path) in ("", ".txt"):
            _write_lines(batches, text, stemmer, path)
        else:
            write_table((_stemmed(batch, text, stemmer) for batch in batches), path, format=format)
