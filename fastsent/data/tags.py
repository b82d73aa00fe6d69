"""Several labels a text, in the forms that files hold them."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ..features.labels import are_indicator_rows
from ._arrays import is_text
from ._casting import as_text
from .labels import label_key

Tags = list[Any]  # one text's labels

_IS_SET = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}
_WRITTEN_LIST = re.compile(r"""\s*(\[\s*(\]|["'\d-].*\])|\{\s*(\}|["'].*\}))\s*""", re.DOTALL)


def _is_set(value: Any, name: str) -> bool:
    key = "" if value is None or value != value else label_key(value)
    if key not in _IS_SET:
        raise ValueError(f"the label {name!r} has the value {value!r:.40}, but an indicator must be 0 or 1")
    return _IS_SET[key]


def from_indicators(columns: dict[str, pa.Array | pa.ChunkedArray]) -> list[Tags]:
    """For each record, the names of the columns that hold 1."""
    tags: list[Tags] = [[] for _ in range(len(next(iter(columns.values()))))]
    for name, column in columns.items():
        encoded = as_text(column).fill_null("").dictionary_encode()
        encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
        is_set = np.array([_is_set(value, name) for value in encoded.dictionary.to_pylist()])
        for row in np.flatnonzero(is_set[encoded.indices.to_numpy()]):
            tags[row].append(name)
    return tags


def _from_value(value: Any) -> Tags:
    if isinstance(value, dict):
        return [name for name, flag in value.items() if _is_set(flag, name)]
    tags = [] if value is None else list(value) if isinstance(value, list | tuple | set) else [value]
    if any(isinstance(tag, list | tuple | dict) for tag in tags):
        raise ValueError(f"the labels {value!r:.60} are neither a list of names nor an object of 0 and 1")
    return tags


def _parsed(cell: str) -> Any:
    """A list or an object as JSON writes it, or as pandas does in CSV."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    try:
        if not re.search(r"""['"]\s+['"]""", cell):  # as NumPy prints them; Python would join the two
            return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError):
        pass
    return [
        single or double or bare
        for single, double, bare in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s\[\],]+)""", cell)
    ]


def from_column(column: pa.Array | pa.ChunkedArray, separator: str | None) -> list[Tags] | None:
    """Each record's labels, if the column holds lists, objects of 0 and 1, or cells to split; else None."""
    lists = _lists_in(column, separator)
    if lists is not None and are_indicator_rows(lists):
        return [[place for place, flag in enumerate(row) if flag] for row in lists]
    return lists


def _lists_in(column: pa.Array | pa.ChunkedArray, separator: str | None) -> list[Tags] | None:
    if pa.types.is_map(column.type):
        return [_from_value(dict(pairs or ())) for pairs in column.to_pylist()]
    if pa.types.is_nested(column.type):
        return list(map(_from_value, column.to_pylist()))
    if not (is_text(column.type) or column.type == pa.json_()):
        return None
    cells: Sequence[str | None] = as_text(column).to_pylist()
    distinct = [cell for cell in set(cells) if cell and not cell.isspace()]
    if column.type == pa.json_() or (distinct and all(map(_WRITTEN_LIST.fullmatch, distinct))):
        tags = {cell: _from_value(_parsed(cell.strip())) for cell in distinct}
    elif separator:
        tags = {cell: cell.split(separator) for cell in distinct}
    else:
        return None
    return [tags.get(cell or "", []) for cell in cells]
