"""Stemming a whole file, batch by batch."""

import os
from typing import Any

from .._outputs import check_outputs
from ..data import TableReader, job_format, write_table
from ..data import output_format as choose_format
from ..data._source import Path, Paths
from ..language.stemmer import StemmerLike, as_stemmer, stem_texts


def stem_file(
    source: Paths,
    destination: Path,
    stemmer: StemmerLike = "ljubesic-pandzic",
    *,
    output_format: str | None = None,
    formula_guard: bool = True,
    **options: Any,
) -> None:
    """Write a file again with its texts stemmed, as `fastsent.stem_texts` does, and all else kept.

    Parameters
    ----------
    source : str, path or list of them
        As for `fastsent.data.TableReader`; "-" is standard input. Each column of texts is stemmed on its own.
    destination : str or path
        As for `write_table`; "-" is standard output.
    stemmer : str, path or Stemmer, default "ljubesic-pandzic"
    output_format : {"csv", "tsv", "jsonl", "parquet", "xlsx"}, optional
        By default the ending decides. Without a table's ending, lines of text, CSV and JSON Lines stay
        as they are, and the rest is TSV.
    formula_guard : bool, default True
        As for `write_table`.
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
        format = job_format(reader, path, output_format, keeps_lines=True)
        stream = reader.texts(format)
        batches = (stream.rewritten(batch, lambda texts: stem_texts(texts, stemmer)) for batch in stream)
        write_table(batches, path, format=format, formula_guard=formula_guard)
