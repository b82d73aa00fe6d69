"""Texts and their labels, for training and evaluation."""

import re
import unicodedata
import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ._arrays import as_text, from_numpy
from .columns import label_column, own_names, text_column, tidy
from .reader import Path, TableReader


@dataclass(frozen=True)
class Labelled:
    """What `read_labelled` found.

    Attributes
    ----------
    texts : list of str
    labels : ndarray of shape (n_texts,)
    table : pyarrow.Table
        The same records with all their columns, as they were in the file.
    text_column, label_column : str
    """

    texts: list[str]
    labels: np.ndarray
    table: pa.Table
    text_column: str
    label_column: str


def _as_typed(label: str) -> str:
    """A label without stray spaces, or the apostrophe that keeps `+M` from being a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", tidy(label))


def label_key(label: object) -> str:
    """What two spellings of one label have in common.

    Examples
    --------
    >>> label_key(" Positive") == label_key("positive"), label_key("+1") == label_key(1.0)
    (True, True)
    """
    key = " ".join(unicodedata.normalize("NFKC", _as_typed(str(label))).casefold().split())
    whole = re.fullmatch(r"(?:\+|(-))?(\d+)(?:\.0*)?", key)
    return (whole[1] or "") + whole[2] if whole else re.sub(r"(?<=\w)\.$", "", key)


def clean_labels(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """A column's labels, each in its most frequent spelling, and None where one is missing.

    Examples
    --------
    >>> clean_labels(pa.array(["pos", " POS", "pos", "", "neg"]))
    ['pos', 'pos', 'pos', None, 'neg']
    """
    type_ = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_boolean(type_):
        return [None if value != value else value for value in column.to_pylist()]
    if pa.types.is_nested(type_) or type_ == pa.json_():
        raise ValueError("the labels are lists or objects, but a text can have only one label")
    values = _strings(column)
    counts: Counter[str] = Counter()
    for value, count in Counter(values).items():
        counts[_as_typed(value)] += count
    usual = {label_key(spelling): spelling for spelling in sorted(counts, key=lambda s: (counts[s], s))}
    cleaned = {value: usual[label_key(value)] or None for value in set(values)}
    return [cleaned[value] for value in values]


def _strings(column: pa.Array | pa.ChunkedArray) -> list[str]:
    return [value or "" for value in as_text(column).to_pylist()]


def _records(found: np.ndarray) -> str:
    numbers = np.flatnonzero(found) + 1
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"record{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"


def read_labelled(source: Path, **options: Any) -> Labelled:
    """Read a file of texts and labels. The arguments are those of `fastsent.data.TableReader`.

    Labels that differ only in letter case or spaces are one label. A record without a text is left out
    with a warning; a text without a label is an error. Records are counted from 1, below the header.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("films.csv").write_text("Review,Class\\nA fine film,pos\\nDull,neg\\nSuperb,POS \\n")
    >>> data = read_labelled("films.csv")
    >>> data.texts, data.labels.tolist()
    (['A fine film', 'Dull', 'Superb'], ['pos', 'neg', 'pos'])
    """
    with TableReader(source, **{**options, "tabular": True}) as reader:
        table = reader.read()
    with reader.naming_errors():
        if not len(table):
            raise ValueError("there are no records in it")
        if len(own_names(table)) == 1:
            raise ValueError("it has one column, but texts and their labels are needed")
        text = text_column(table, reader.options.text)
        label = label_column(table, reader.options.label, text)
        if text == label:
            raise ValueError(f"column {text!r} cannot be both the text and the label; see --text and --label")
        texts, labels = _strings(table[text]), clean_labels(table[label])
        empty = np.array([not value or value.isspace() for value in texts])
        if empty.all():
            raise ValueError(f"there is no text in column {text!r}; name another with --text")
        if (unlabelled := np.array([value is None for value in labels]) & ~empty).any():
            raise ValueError(f"there is no label in column {label!r} of {_records(unlabelled)}")
    # Files that were joined end to end each bring their header.
    headers = np.array([b == label and tidy(a) == text for a, b in zip(texts, labels, strict=True)])
    for left_out, why in ((empty, f"with no text in column {text!r}"), (headers, "a copy of the header")):
        if left_out.any():
            warnings.warn(f"{reader.name}: left out {_records(left_out)}, {why}", stacklevel=2)
    if len(kept := np.flatnonzero(~(empty | headers))) < len(texts):
        texts, labels, table = (
            [texts[i] for i in kept],
            [labels[i] for i in kept],
            table.take(from_numpy(kept)),
        )
    return Labelled(texts, np.array(labels), table, text, label)
