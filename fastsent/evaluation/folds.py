"""Stratified folds in which a group of texts is never split."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .._batches import as_list, batches
from .._checks import flag, whole
from .._ext.batch import is_missing
from ..features.copies import group_copies, sketch
from ..features.labels import encode_labels
from ..training.splitting import count_groups, deal_folds

Split = tuple[np.ndarray, np.ndarray]  # the training rows and the test rows


def checked_seed(random_state: Any) -> int:
    return whole("random_state", random_state, 0, 2**32 - 1)


class Dataset(NamedTuple):
    """Checked input. Rows with the same number in `groups` share a fold."""

    texts: Any  # a list, or a matrix for an estimator that takes one
    classes: np.ndarray
    codes: np.ndarray
    groups: np.ndarray

    def labels(self, rows: np.ndarray) -> np.ndarray:
        return self.classes[self.codes[rows]]

    def part(self) -> tuple[Any, np.ndarray]:
        return self.texts, self.classes[self.codes]

    def subset(self, is_kept: np.ndarray) -> "Dataset":
        return Dataset(
            list(compress(self.texts, is_kept)), self.classes, self.codes[is_kept], self.groups[is_kept]
        )

    def deal(
        self, rows: np.ndarray, n_folds: int, seed: int, repeat: int = 0, option: str = "folds"
    ) -> np.ndarray:
        """The fold of each of these rows. `option` is the name under which the user set `n_folds`."""
        codes, groups = self.codes[rows], self.groups[rows]
        n_groups = count_groups(codes, groups, len(self.classes))
        if n_groups[code := n_groups.argmin()] < n_folds:
            size = np.count_nonzero(codes == code)
            grouped = f" in {n_groups[code]} group(s) or set(s) of copies" * int(n_groups[code] < size)
            where = " in a training set" * (len(rows) < len(self.codes))
            raise ValueError(
                f"Class {self.classes.tolist()[code]!r} has {size} text(s){grouped}{where}, too few for "
                f"{option}={n_folds}; use fewer folds, or add to that class or leave it out."
            )
        fold_of = deal_folds(codes, groups, n_folds, (seed, repeat))
        n_places = np.bincount(np.unique(codes * n_folds + fold_of) // n_folds)
        if n_places.min() < 2:
            label = self.classes.tolist()[n_places.argmin()]
            raise ValueError(f"All groups with class {label!r} fell in one fold; try another random_state.")
        return fold_of

    def inner_splits(
        self, rows: np.ndarray, n_folds: int, seed: int, option: str = "inner_folds"
    ) -> list[Split]:
        fold_of = self.deal(rows, n_folds, seed, option=option)
        return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(n_folds)]


def splits_of(folds: np.ndarray) -> Iterator[Split]:
    """`folds` has each text's fold, with a row for each repeat."""
    for fold_of in folds:
        for fold in range(fold_of.max() + 1):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def as_rows(texts: Any) -> Any:
    """Texts as a checked list. A matrix stays as it is."""
    if len(getattr(texts, "shape", ())) == 2:
        return texts.tocsr() if hasattr(texts, "tocsr") else texts
    texts = as_list(texts)
    for _ in batches(texts):  # names a wrong item by its place in the whole input, not in a fold
        pass
    return texts


def count_rows(texts: Any) -> int:
    return len(texts) if isinstance(texts, list) else texts.shape[0]


def number_copies(texts: Any) -> np.ndarray:
    """The same number for copies of a text."""
    return group_copies(sketch(texts)) if isinstance(texts, list) else np.arange(count_rows(texts))


def number(keys: Iterable[Hashable]) -> np.ndarray:
    """Equal keys get equal numbers, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def dataset_of(texts: Any, labels: Any, groups: Any, group_duplicates: bool) -> Dataset:
    texts = as_rows(texts)
    n = count_rows(texts)
    classes, codes = encode_labels(labels, n)
    together = number_copies(texts) if flag("group_duplicates", group_duplicates) else np.arange(n)
    if groups is not None:
        if len(groups := as_list(groups, "groups")) != n:
            raise ValueError(f"There are {n:,} texts but {len(groups):,} groups; give each text one group.")
        for row, group in enumerate(groups):
            if is_missing(group):
                raise ValueError(f"groups[{row}] is missing ({group!r}); give that text a group of its own.")
        # A text that occurs in two groups joins them.
        links = coo_array((np.ones(n), (together, n + number(groups))), (2 * n, 2 * n))
        together = connected_components(links, directed=False)[1][together]
    return Dataset(texts, classes, codes, together)


@dataclass(frozen=True)
class Folds:
    """The folds of `cross_validate` as a scikit-learn splitter, for use as ``cv=``.

    The parameters are those of `cross_validate`. On a fold's training texts, ``Folds(inner_folds)`` gives
    that fold's inner folds.

    Examples
    --------
    >>> import fastsent
    >>> texts, labels = ["good", "GOOD", "fine", "bad", "poor"], [1, 1, 1, 0, 0]
    >>> [test.tolist() for _, test in fastsent.Folds(2).split(texts, labels)]
    [[0, 1, 4], [2, 3]]
    """

    folds: int = 10
    repeats: int = 1
    random_state: int = 0
    group_duplicates: bool = True

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds * self.repeats

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Each fold's training rows and test rows, repeat by repeat."""
        return splits_of(self.deal(dataset_of(X, y, groups, self.group_duplicates)))

    def deal(self, data: Dataset) -> np.ndarray:
        """Each text's fold, shape (repeats, n_texts)."""
        folds, repeats = whole("folds", self.folds, 2), whole("repeats", self.repeats, 1)
        rows, seed = np.arange(len(data.codes)), checked_seed(self.random_state)
        return np.array([data.deal(rows, folds, seed, repeat) for repeat in range(repeats)])
