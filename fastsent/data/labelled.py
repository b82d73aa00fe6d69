"""Texts and their labels, for training and evaluation."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Any

import numpy as np
import pyarrow as pa

from .._wording import argument
from . import tags
from ._arrays import from_numpy, is_nested
from ._casting import as_text
from ._source import Paths, ReadOptions, listed
from .columns import find_column, label_columns, name_key, own_names, say_columns, tidy
from .formats.registry import FORMATS
from .labels import as_number, clean_labels, in_usual_spelling, label_key, map_labels
from .reader import TableReader
from .texts import column_values, joined_texts

_FEWEST_AVERAGES = 6  # fewer numbers, such as 0, 0.25 ... 1, are classes
_VERDICT = re.compile(r"accept(ed)?|(?P<against>reject(ed)?|ignored?|skip(ped)?)")  # as Prodigy records them


@dataclass(frozen=True)
class Labelled:
    """What `read_labelled` found.

    Attributes
    ----------
    texts : list of str
    labels : ndarray of shape (n_texts,)
        With several labels a text, each item is a tuple of them.
    table : pyarrow.Table
        The same records with all their columns, as they were in the file.
    text_columns, label_columns : tuple of str
    is_multilabel : bool
    rows : ndarray of shape (n_texts,)
        Each record's number in its file, from 1 below the header. Records that were left out are counted.
    files : ndarray of shape (n_texts,)
        The name of each record's file.
    """

    texts: list[str]
    labels: np.ndarray
    table: pa.Table
    text_columns: tuple[str, ...]
    label_columns: tuple[str, ...]
    is_multilabel: bool
    rows: np.ndarray
    files: np.ndarray

    @property
    def text_column(self) -> str:
        """The column of texts, or several with " + " between."""
        return " + ".join(self.text_columns)

    @property
    def label_column(self) -> str:
        """The column of labels, or several with " + " between."""
        return " + ".join(self.label_columns)

    def place(self, index: int) -> str:
        """Where a text is: "record 12", or of several files "b.csv, record 12"."""
        record = f"record {self.rows[index]}"
        return record if self.files[0] == self.files[-1] else f"{self.files[index]}, {record}"


def _conditions(where: str | Sequence[str] | Mapping[str, Any]) -> list[tuple[str, Any]]:
    if isinstance(where, Mapping):
        return [(column, value) for column, values in where.items() for value in listed(values)]
    if not all("=" in condition for condition in listed(where)):
        raise ValueError(f"{argument('where')} takes COLUMN=VALUE, such as answer=accept")
    return [(column, value) for column, _, value in (each.partition("=") for each in listed(where))]


def rows_where(table: pa.Table, where: str | Sequence[str] | Mapping[str, Any] | None) -> np.ndarray:
    """A mask of the records that hold given values, which are compared as labels are.

    Parameters
    ----------
    table : pyarrow.Table
    where : str, list of str, dict or None
        Such as "split=train" or {"split": ["train", "dev"]}. Each column must hold one of its values.

    Examples
    --------
    >>> rows_where(pa.table({"answer": ["accept", "reject"]}), "answer=accept")
    array([ True, False])
    """
    wanted: dict[str, set[str]] = {}
    for column, value in _conditions(where or {}):
        wanted.setdefault(find_column(table, column, "where"), set()).add(label_key(value))
    kept = np.ones(len(table), bool)
    for name, keys in wanted.items():
        cells = as_text(column_values(table, name)).to_pylist()
        fits = {cell: label_key(cell or "") in keys for cell in set(cells)}
        kept &= np.array([fits[cell] for cell in cells], bool)
    if wanted and not kept.any():
        raise ValueError(f"no record has the values that {argument('where')} asks for")
    return kept


def refuse_rejected(table: pa.Table, label_names: Sequence[str], options: ReadOptions) -> None:
    """An annotation tool keeps the labels that its user turned down, and says so in another column."""
    chosen = [find_column(table, column, "where") for column, _ in _conditions(options.where or {})]
    for name in own_names(table):
        if name_key(name) == "answer" and name not in (*label_names, *chosen):
            answers = {label_key(cell) for cell in as_text(table[name]).unique().to_pylist() if cell}
            verdicts = list(filter(None, map(_VERDICT.fullmatch, answers)))
            if 2 * len(verdicts) > len(answers) and any(verdict["against"] for verdict in verdicts):
                accept = "accepted" if "accepted" in answers else "accept"
                raise ValueError(
                    f"column {name!r} says that some labels were rejected or ignored; learn from the accepted "
                    f"ones with {argument('where', f'{name}={accept}')}, or learn the verdicts with "
                    + argument("label", name)
                )


def _refuse_averages(labels: Sequence[Any], column: str) -> None:
    """Ratings in whole or half stars can be classes, but their averages cannot."""
    distinct = set(labels)
    numbers = [number for number in map(as_number, distinct) if number is not None]
    are_ratings = len(numbers) >= max(_FEWEST_AVERAGES, 0.8 * len(distinct))  # the rest may be such as "N/A"
    if are_ratings and any(2 * number % 1 for number in numbers):
        lowest, highest = min(numbers), max(numbers)
        middle = f"{(lowest + highest) / 2:g}"
        raise ValueError(
            f"column {column!r} holds {len(numbers):,} different numbers from {lowest:g} to {highest:g}; map "
            f"ranges of them to classes, as in {argument('label_map', f'..{middle}=negative,{middle}..=positive')} "
            "(if each is a class, the map is *=*)"
        )


def _warn_of_joined(labels: Sequence[Any], column: str) -> None:
    """Labels such as "a|b" beside "a" and "b" are probably tags, though they can be learnt as classes."""
    distinct = {label for label in labels if isinstance(label, str)}
    for mark in "|;,":
        joined = sorted(label for label in distinct if mark in label)
        if sum({part.strip() for part in label.split(mark)} <= distinct for label in joined) > 1:
            warnings.warn(
                f"column {column!r} has labels such as {joined[0]!r}, each of which is taken as one class; "
                f"if they are several labels, give {argument('label_separator', mark)}",
                stacklevel=3,
            )


def _tags(table: pa.Table, names: Sequence[str], separator: str | None) -> list[tags.Tags] | None:
    """Each record's labels in their usual spellings, if they are in a form that can hold several."""
    columns = {name: column_values(table, name) for name in names}
    found = tags.from_indicators(columns) if names[1:] else tags.from_column(columns[names[0]], separator)
    if found is None:
        return None
    flat = list(chain.from_iterable(found))
    are_numbers = {type(tag) for tag in flat} in ({int}, {float}, {bool})
    usual = iter(flat if are_numbers else in_usual_spelling(flat))
    return [[tag for tag in dict.fromkeys(islice(usual, len(each))) if tag is not None] for each in found]


def single_labels(table: pa.Table, name: str) -> list[Any]:
    """Each record's one label or None, which may be written as a list of one or as an object of 0 and 1."""
    found = _tags(table, [name], None)
    if found is None:
        return clean_labels(column_values(table, name))
    if any(each[1:] for each in found):
        raise ValueError(f"column {name!r} gives a text several labels, but it can have only one here")
    return [each[0] if each else None for each in found]


def _separator(table: pa.Table, name: str, reader: TableReader) -> str | None:
    """What stands between a cell's labels: the mark that was given, or the one that the format fixes."""
    marks = {reader.options.label_separator or FORMATS[format].label_separator for format in reader.formats}
    if len(marks) == 1:
        return marks.pop()
    cells = as_text(column_values(table, name)).unique().to_pylist()
    if spaced := [cell for cell in cells if cell and " " in cell.strip()]:
        raise ValueError(
            f"{spaced[0]!r} is several labels in fastText's lines, but one in the other files; "
            "save them all in one format"
        )
    return None


def _mapped_tags(found: list[tags.Tags], label_map: Any) -> list[tags.Tags]:
    distinct = list(dict.fromkeys(chain.from_iterable(found)))
    classes = dict(zip(distinct, map_labels(distinct, label_map)[0], strict=True))
    return [[tag for tag in dict.fromkeys(map(classes.get, each)) if tag is not None] for each in found]


def _records(found: np.ndarray, place: Callable[[int], str]) -> str:
    rows = np.flatnonzero(found)
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return ", ".join(map(place, rows[:5])) + more


def _usable(table: pa.Table, texts: list[str], names: Sequence[str], reader: TableReader) -> np.ndarray:
    """A mask of the records that are asked for and have a text. `names` are those of the columns in use."""
    kept = rows_where(table, reader.options.where)
    empty = kept & np.array([not text or text.isspace() for text in texts])
    if (empty == kept).all():
        raise ValueError(f"there is no text in column {names[0]!r}; name another with {argument('text')}")
    headers = kept.copy()  # files that were joined end to end each bring their header
    for name in reversed(names):
        if headers.any():
            cells = as_text(column_values(table, name)).to_pylist()
            is_name = {cell: tidy(cell or "") == name for cell in set(cells)}
            headers &= np.array([is_name[cell] for cell in cells])
    for left_out, why in ((empty, f"with no text in column {names[0]!r}"), (headers, "a copy of the header")):
        if left_out.any():
            warnings.warn(f"{reader.name}: left out {_records(left_out, reader.place)}, {why}", stacklevel=3)
    return kept & ~empty & ~headers


def _labels(table: pa.Table, names: Sequence[str], reader: TableReader) -> tuple[list[Any], bool]:
    """Each record's label or None; or, if the second is true, its tuple of labels."""
    options = reader.options
    found = _tags(table, names, _separator(table, names[0], reader))
    if found is None:
        labels = clean_labels(column_values(table, names[0]))
        found = [[] if label is None else [label] for label in labels] if options.multilabel else None
    else:
        labels = [each[0] if each else None for each in found]
    if found is None or not (options.multilabel or max(map(len, found)) > 1):
        return labels, False
    return list(map(tuple, _mapped_tags(found, options.label_map) if options.label_map else found)), True


def read_labelled(source: Paths, **options: Any) -> Labelled:
    """Read texts and their labels.

    Labels that differ only in letter case or spaces are one label. A record without a text is left out with a
    warning. Where no text has more than one label, the labels are classes, and a text without one is an error.

    Parameters
    ----------
    source : str, path or list of them
    label : str, int or list of them, optional
        A column of labels, of lists of them, or of objects of 0 and 1. Several columns, or a run of them such
        as "toxic..insult", are indicators: each holds 1 where its name is a label.
    label_map : str or dict, optional
        From the file's labels, or ranges of ratings, to classes, as in "1..2=negative,3=,4..5=positive".
        See `fastsent.data.map_labels`.
    label_separator : str, optional
        What stands between several labels in one cell.
    multilabel : bool, default False
        Whether to give tuples of labels even if no text has more than one.
    where : str, list of str or dict, optional
        Reads only the records with these values, such as "answer=accept" or {"split": ["train", "dev"]}.
    **options
        As for `fastsent.data.TableReader`.

    Returns
    -------
    Labelled

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.csv").write_text("Review,Class\\nA fine film,pos\\nDull,neg\\nSuperb,POS \\n")
    >>> data = read_labelled("films.csv")
    >>> data.texts, data.labels.tolist()
    (['A fine film', 'Dull', 'Superb'], ['pos', 'neg', 'pos'])
    """
    with TableReader(source, **{**options, "tabular": True}) as reader:
        table, asked = reader.read(), reader.options
    with reader.naming_errors():
        if len(table) and len(own_names(table)) == 1 and not is_nested(table.column(0).type):
            raise ValueError("it has one column, but texts and their labels are needed")
        text_names = reader.find_texts(table)
        label_names = label_columns(table, asked.label, text_names)
        if both := set(text_names) & set(label_names):
            raise ValueError(
                f"column {both.pop()!r} cannot be both the text and the label; "
                f"see {argument('text')} and {argument('label')}"
            )
        reader.check(table, label_names)
        refuse_rejected(table, label_names, asked)
        texts = [text or "" for text in joined_texts(table, text_names).to_pylist()]
        kept = _usable(table, texts, text_names + label_names, reader)
        labels, is_multilabel = _labels(_filtered(table, kept), label_names, reader)
        if None in labels:
            kept[kept] = [label is None for label in labels]
            raise ValueError(
                f"there is no label in column {' or '.join(map(repr, label_names))} of "
                f"{_records(kept, reader.place)}; if a text may have none, give {argument('multilabel', True)}"
            )
        if asked.label_map and not is_multilabel:
            labels, has_class = map_labels(labels, asked.label_map)
            labels, kept[kept] = list(compress(labels, has_class)), has_class
            if not labels:
                raise ValueError(f"{argument('label_map')} leaves out every record")
        elif not is_multilabel:
            _warn_of_joined(labels, label_names[0])
            _refuse_averages(labels, label_names[0])
    say_columns(reader.name, text=text_names, label=label_names)
    names, counts = zip(*reader.counts, strict=True)
    return Labelled(
        texts=list(compress(texts, kept)),
        labels=np.fromiter(labels, object, len(labels)) if is_multilabel else np.array(labels),
        table=_filtered(table, kept),
        text_columns=text_names,
        label_columns=label_names,
        is_multilabel=is_multilabel,
        rows=np.concatenate([np.arange(1, count + 1) for count in counts])[kept],
        files=np.repeat(np.array(names, object), counts)[kept],
    )


def _filtered(table: pa.Table, kept: np.ndarray) -> pa.Table:
    return table if kept.all() else table.filter(from_numpy(kept))
