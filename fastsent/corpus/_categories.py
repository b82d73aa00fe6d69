"""Turning a column of labels, sources or ratings into small integers."""

from collections.abc import Iterable, Mapping
from itertools import filterfalse
from typing import Any

import numpy as np

from ..data.columns import tidy
from ..data.labels import label_key, map_labels

ABSENT = -1
LabelMap = str | Mapping[Any, Any] | None


def is_absent(value: Any) -> bool:
    """Whether a value is None, NaN or blank."""
    try:
        return not tidy(value) if isinstance(value, str) else value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def categorise(values: list[Any], absent: Iterable[Any] = ()) -> tuple[list[Any], np.ndarray]:
    """The categories, each as first spelt, and every value's index among them, or ABSENT."""
    categories: list[Any] = []
    index = dict.fromkeys(map(label_key, absent), ABSENT)
    code_of = dict.fromkeys(values, ABSENT)
    for value in filterfalse(is_absent, code_of):
        code_of[value] = code = index.setdefault(label_key(value), len(categories))
        if code == len(categories):
            categories.append(tidy(value) if isinstance(value, str) else value)
    return categories, np.fromiter(map(code_of.__getitem__, values), np.intp, len(values))


def mapped(categories: list[Any], codes: np.ndarray, label_map: LabelMap) -> tuple[list[Any], np.ndarray]:
    """What `categorise` found, after a map to classes. A label that the map leaves out becomes ABSENT."""
    if not label_map:
        return categories, codes
    classes, class_codes = categorise(map_labels(categories, label_map)[0])
    return classes, np.append(class_codes, ABSENT)[codes]
