"""The labelled public corpora, found through the FASTSENT_DATA environment variable."""

import gzip
import json
import os
from pathlib import Path
from typing import Any


def data_path(relative: str) -> Path | None:
    """The path of a file in the data folder, or None where the folder or the file is absent."""
    folder = os.environ.get("FASTSENT_DATA")
    return path if folder and (path := Path(folder, relative)).exists() else None


def _lines(relative: str) -> list[bytes]:
    if (path := data_path(relative)) is None:
        raise FileNotFoundError(f"Set FASTSENT_DATA to a folder that holds {relative}.")
    return gzip.decompress(path.read_bytes()).splitlines()


def rows_in(source: str) -> list[dict[str, Any]]:
    """The rows of "corpora/NAME" or "unlabelled/NAME"."""
    return [json.loads(line) for line in _lines(f"{source}.jsonl.gz")]


def word_list(name: str) -> list[list[str]]:
    """The cells of each line below the header."""
    return [line.decode().split("\t") for line in _lines(f"words/{name}.tsv.gz")[1:]]


def records(name: str, split: str | None = None) -> list[dict[str, Any]]:
    """A corpus's rows: `text` and `label`, and `id`, `split`, `score` or `source` where known."""
    return [row for row in rows_in(f"corpora/{name}") if split in (None, row.get("split"))]


def load(name: str, split: str | None = None) -> tuple[list[str], list[str]]:
    """A corpus's texts and labels."""
    rows = records(name, split)
    return [row["text"] for row in rows], [row["label"] for row in rows]


def load_polarity(name: str) -> tuple[list[str], list[str]]:
    """SentiComments with the sign of each label alone."""
    texts, labels = load(name)
    return texts, ["positive" if label[0] == "+" else "negative" for label in labels]
