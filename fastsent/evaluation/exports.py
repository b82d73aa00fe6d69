"""Figures as JSON and as CSV."""

import csv
import gzip
import io
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._atomic import atomic_write


def plain(value: Any) -> Any:
    """As JSON can hold it. An object among the settings becomes its repr."""
    if isinstance(value, np.ndarray) and value.dtype.kind != "O":
        has_gaps = value.dtype.kind == "f" and not np.isfinite(value).all()
        return (np.where(np.isfinite(value), value, np.array(None)) if has_gaps else value).tolist()
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    return value if isinstance(value, int | None) else repr(value)


def write_rows(rows: Sequence[Mapping[str, Any]], path: str | os.PathLike[str]) -> None:
    """A CSV with a column for every key. No key may begin with a user's text; a cell may, and stays text."""
    text, columns = io.StringIO(), list({name: None for row in rows for name in row})
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _as_text(cell) for name, cell in row.items()} for row in rows)
    content = text.getvalue().encode(errors="replace")
    with atomic_write(path) as file:
        file.write(gzip.compress(content, mtime=0) if os.fspath(path).lower().endswith(".gz") else content)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
