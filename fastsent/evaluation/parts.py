"""The parts of a fixed split: checked against the classes that were trained on, and put together."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse, vstack

from .._batches import Texts
from .._ext.batch import is_missing
from .._wording import listed
from ..features.tags import as_labels, encode_tags, has_several_labels, indicator_of, tuples_of
from ..models.starting import twins_of
from .dataset import Codes, as_rows, count_rows

Part = tuple[Texts, Any]


def as_pair(name: str, part: Any) -> Part:
    if not isinstance(part, tuple | list) or len(part) != 2 or isinstance(part[0], str):
        raise TypeError(f"{name} must be a pair, (texts, labels).")
    return part[0], part[1]


class CheckedPart(NamedTuple):
    texts: Any
    codes: Codes  # without the columns of unseen labels, if a text has several
    all_codes: Codes  # the unseen labels are numbered after the classes
    unseen_labels: tuple[Any, ...]


def checked_part(name: str, part: Part, classes: np.ndarray, is_multi_label: bool) -> CheckedPart:
    """Test or development texts, with their labels numbered as the classes that were trained on."""
    texts, labels = as_pair(name, part)
    n_texts, labels = count_rows(texts := as_rows(texts)), as_labels(labels)
    if count_rows(labels) != n_texts or not n_texts:
        raise ValueError(
            f"{name} has {n_texts:,} texts and {count_rows(labels):,} labels; give texts, each with its label."
        )
    if has_several_labels(labels) != is_multi_label:
        trained, given = ("lists of labels", "one label a text")[:: 1 if is_multi_label else -1]
        raise ValueError(f"The estimator was trained on {trained}, but {name} has {given}.")
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    if is_multi_label:
        names, indicator = encode_tags(labels, n_texts, classes)
        rows = [
            [code_of.setdefault(label, len(code_of)) for label in own] for own in tuples_of(indicator, names)
        ]
        all_codes = indicator_of(rows, len(code_of))
        codes = all_codes[:, : len(classes)]
        shares_a_label = codes.nnz > 0 or all_codes.nnz == 0
    else:
        codes = all_codes = np.array([code_of.setdefault(label, len(code_of)) for label in labels], np.int64)
        shares_a_label = codes.min() < len(classes)
    unseen_labels = tuple(code_of)[len(classes) :]
    _check_unseen(name, unseen_labels, classes, shares_a_label)
    return CheckedPart(texts, codes, all_codes, unseen_labels)


def _check_unseen(
    name: str, unseen_labels: tuple[Any, ...], classes: np.ndarray, shares_a_label: bool
) -> None:
    """Refuse those that are mistakes, and not new kinds of text."""
    for label in unseen_labels:
        if is_missing(label) or not str(label).strip():
            raise ValueError(f"A label of {name} is missing ({label!r}); label that text or leave it out.")
        if not shares_a_label or twins_of(classes.tolist(), [label]):
            raise ValueError(
                f"{name} has the label {label!r}, which is not among those trained on ({listed(classes.tolist())}); "
                "rename the labels to match."
            )


def stack(parts: list[Any]) -> Any:
    """Texts or codes, one part after another."""
    if all(isinstance(part, list) for part in parts):
        return [text for part in parts for text in part]
    if issparse(parts[0]):
        return vstack(parts, format="csr")
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    raise TypeError(
        "train, dev and test must each hold one column of texts, or each a NumPy or SciPy matrix."
    )
