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


def records(name: str, split: str | None = None) -> list[dict[str, Any]]:
    """A corpus's rows: `text` and `label`, and `id`, `split`, `score` or `source` where known."""
    path = data_path(f"corpora/{name}.jsonl.gz")
    if path is None:
        raise FileNotFoundError(f"Set FASTSENT_DATA to a folder that holds corpora/{name}.jsonl.gz.")
    with gzip.open(path, "rb") as lines:
        return [row for row in map(json.loads, lines) if split in (None, row.get("split"))]


def load(name: str, split: str | None = None) -> tuple[list[str], list[str]]:
    """A corpus's texts and labels."""
    rows = records(name, split)
    return [row["text"] for row in rows], [row["label"] for row in rows]


def load_polarity(name: str) -> tuple[list[str], list[str]]:
    """SentiComments with the sign of each label alone."""
    texts, labels = load(name)
    return texts, ["positive" if label[0] == "+" else "negative" for label in labels]
