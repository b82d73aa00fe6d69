"""Reading the input of `balance`: which column, or which folder, means what."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..data._arrays import is_text, strings
from ..data.columns import (
    LABEL_NAMES,
    find_column,
    label_column,
    name_key,
    own_names,
    text_column,
)
from ..data.reader import Path, TableReader
from .ratings import parse_rating

SOURCE_NAMES = frozenset(
    {"source", "site", "website", "sourcesite", "domain", "izvor", "sajt", "извор", "сајт"}
)
_SCORE_NAMES = LABEL_NAMES[-1]
_CLASS_NAMES = frozenset().union(*LABEL_NAMES[:-1])

Column = str | int | None


@dataclass(frozen=True)
class Collection:
    """A table, and the names of the columns that `balance` needs. A column that it lacks is None."""

    table: pa.Table
    text: str
    label: str | None
    source: str | None
    score: str | None


def read_collection(path: Path, *, source: Column = None, score: Column = None, **options: Any) -> Collection:
    """Read a table of texts to balance, or folders by site and score such as ``popboks.com/7/title.txt``.

    Parameters
    ----------
    path : str or path
    source, score : str, int or False, optional
        A column's name or position from 1, or False for none. By default, a column with a usual name.
    **options
        As for `TableReader`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.csv").write_text("Review,Site,Rating\\nA fine film,blog,8\\nDull,blog,3\\n")
    >>> found = read_collection("films.csv")
    >>> found.text, found.label, found.source, found.score
    ('Review', None, 'Site', 'Rating')
    """
    with TableReader(path, **{**options, "tabular": True}) as reader:
        table = reader.read()
    with reader.naming_errors():
        if not len(table):
            raise ValueError("there are no records in it")
        if reader.format == "folder":
            table = _by_site_and_score(table)
        if len(own_names(table)) == 1:
            raise ValueError("it has one column, but texts and their labels or scores are needed")
        asked = {"label": options.get("label"), "source": source, "score": score}
        found = {"text": text_column(table, options.get("text"))}
        if not is_text(table[found["text"]].type):
            raise ValueError(f"column {found['text']!r} does not hold texts; name another with --text")
        for role, column in asked.items():
            if column is not None and column is not False:
                found[role] = find_column(table, column, f"--{role}")
        if len(set(found.values())) < len(found):
            raise ValueError(f"one column cannot serve twice: {found}")
        for role, usual in {"score": _SCORE_NAMES, "source": SOURCE_NAMES, "label": _CLASS_NAMES}.items():
            named = [n for n in table.column_names if name_key(n) in usual and n not in found.values()]
            if asked[role] is None and named:
                if len(named) > 1 and role != "label":
                    raise ValueError(f"columns {named} could each be the {role}; choose one with --{role}")
                found[role] = label_column(table.select(named)) if role == "label" else named[0]
        if "label" not in found and "score" not in found:
            others = table.drop_columns([found["source"]]) if "source" in found else table
            found["label"] = label_column(others, text=found["text"])
    return Collection(table, found["text"], found.get("label"), found.get("source"), found.get("score"))


def _by_site_and_score(table: pa.Table) -> pa.Table:
    """Turn two levels of folders, in either order, into sources and scores. Others stay class folders."""
    files = table["file"].to_pylist()
    folders = [file.split("/")[:-1] for file in files]
    paths = Counter(map(tuple, folders))
    for level in (1, 0):
        fitting = {path for path in paths if len(path) > 1 and parse_rating(path[level])}
        if 2 * sum(paths[path] for path in fitting) > len(files):
            if stray := [
                file for file, path in zip(files, folders, strict=True) if tuple(path) not in fitting
            ]:
                raise ValueError(f"the folders are by site and score, but {stray[0]} is in no score's folder")
            sources, scores = (strings(path[i] for path in folders) for i in (1 - level, level))
            return table.drop_columns("label").append_column("source", sources).append_column("score", scores)
    return table
