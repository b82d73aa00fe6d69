"""Choose columns and weigh counts. Everything here is learnt from the given training rows alone."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from .._checks import flag, fraction, is_whole, one_of, whole, wrong
from .._ext.common import LONGEST_NGRAM, PREFIX
from .._ext.sparse import sum_columns, survey_columns, weigh_rows
from .counts import Counts, are_in_second_half, check_entries, kinds_of, private_columns
from .options import VALUES

FEWEST_TEXTS_IF_PRIVATE = 3  # two may be one message, sent twice or quoted


class NoFeaturesError(ValueError):
    def __str__(self) -> str:
        return "The training texts have no features: they are empty, or min_count is too high."


@dataclass(frozen=True)
class WeightingOptions:
    """Hashable, so equal options can share a fold's matrix. `Vectorizer` documents the fields."""

    max_features: int | None
    min_count: Any  # a tuple with an entry for each n-gram order, once checked
    per_class: bool
    keep_private: bool
    values: str
    second_half: float
    idf: float
    normalize: str | None
    min_max: bool

    def __post_init__(self) -> None:
        counts = tuple(self.min_count) if isinstance(self.min_count, tuple | list) else (self.min_count,)
        if not 0 < len(counts) <= LONGEST_NGRAM or not all(is_whole(count, 1, 1 << 62) for count in counts):
            raise wrong("min_count", self.min_count, "a whole number from 1 up, or one for each n-gram order")
        if self.max_features is not None:
            vars(self)["max_features"] = whole("max_features", self.max_features, 1, also="None")
        vars(self).update(
            min_count=tuple(map(int, counts + counts[-1:] * (LONGEST_NGRAM - len(counts)))),
            per_class=flag("per_class", self.per_class),
            keep_private=flag("keep_private", self.keep_private),
            values=one_of("values", self.values, VALUES),
            second_half=fraction("second_half", self.second_half),
            idf=fraction("idf", self.idf),
            normalize=one_of("normalize", self.normalize, ("unit", "mean", None)),
            # Values of 0 and 1 are already scaled.
            min_max=flag("min_max", self.min_max)
            and (self.values, self.idf, self.normalize) != ("presence", False, None),
        )

    def min_counts(self, keys: np.ndarray) -> np.ndarray:
        """Prefixes and punctuation go by the minimum for single words."""
        kinds = kinds_of(keys)
        return np.array(self.min_count)[np.where(kinds >= PREFIX, 0, kinds - 1)]


@dataclass(frozen=True)
class Weighting:
    """A kept feature's value is f(count) * factor, over the row's length if `normalises`.

    The squared length is the sum of f(count)**2 * norm. Second-half features have a norm of 0.
    """

    columns: np.ndarray  # the kept columns of the counts, in order of first appearance in the training rows
    totals: np.ndarray  # their occurrences there
    terms: np.ndarray  # float32, (n_kept, 2): `factors` and `norms`, side by side as the kernel reads them
    values: str
    normalises: bool

    @property
    def factors(self) -> np.ndarray:
        return self.terms[:, 0]

    @property
    def norms(self) -> np.ndarray:
        return self.terms[:, 1]

    def matrix(self, counts: Counts, rows: np.ndarray) -> csr_matrix:
        """These rows of the counts that the weighting was fitted on."""
        return self.weigh(counts, rows)[0]

    def weigh(self, counts: Counts, rows: np.ndarray) -> tuple[csr_matrix, np.ndarray]:
        """`matrix`, and each row's length before it was normalised."""
        renumbered = np.full(len(counts.keys), -1, np.int32)
        renumbered[self.columns] = np.arange(len(self.columns), dtype=np.int32)
        arrays, lengths = weigh_rows(
            *counts[:3], rows, renumbered, self.terms, VALUES[self.values], self.normalises
        )
        return as_matrix(*arrays, len(self.columns)), lengths


class Survey(NamedTuple):
    """The columns that some rows use, in order of first appearance."""

    columns: np.ndarray
    totals: np.ndarray  # their occurrences there
    n_rows: np.ndarray  # that have each

    @classmethod
    def of(cls, counts: Counts, rows: np.ndarray) -> "Survey":
        return cls(*survey_columns(*counts[:3], rows, len(counts.keys)))


def as_matrix(data: np.ndarray, columns: np.ndarray, indptr: np.ndarray, n_columns: int) -> csr_matrix:
    check_entries(len(data) + 2 * len(indptr))  # LIBLINEAR adds two to each row
    matrix = csr_matrix((len(indptr) - 1, n_columns), dtype=data.dtype)
    matrix.data, matrix.indices, matrix.indptr = data, columns, indptr.astype(np.int32)  # no copy, no checks
    matrix.has_sorted_indices = False
    return matrix


def fit_weighting(
    options: WeightingOptions,
    counts: Counts,
    rows: np.ndarray,
    codes: np.ndarray | None,
    survey: Survey | None = None,
) -> Weighting:
    """`rows` are int64 row numbers, and `codes` their classes, which only `per_class` needs.

    Several weightings of the same rows may share their `survey`.
    """
    columns, totals, n_rows = survey or Survey.of(counts, rows)
    least = options.min_counts(counts.keys[columns])
    if options.per_class:
        if codes is None:
            raise ValueError("per_class=True counts features in each class, so fit needs the labels.")
        kept = np.zeros(len(columns), bool)
        for own in _rows_by_class(rows, codes):
            in_class = sum_columns(*counts[:3], own, np.ones(len(own)), len(counts.keys))[columns]
            kept |= _frequent(in_class, least, options.max_features)
    else:
        kept = _frequent(totals, least, options.max_features)
    if not options.keep_private:
        kept &= (n_rows >= FEWEST_TEXTS_IF_PRIVATE) | ~private_columns(counts, rows)[columns]
    columns = columns[kept]
    if len(columns) == 0:
        raise NoFeaturesError
    terms = np.ones((len(columns), 2), np.float32)
    weighting = Weighting(
        columns, totals[kept].astype(np.int64), terms, options.values, options.normalize is not None
    )
    factors, in_second_half = weighting.factors, are_in_second_half(counts.keys[columns])
    if options.idf:
        factors[:] = np.log(len(rows) / n_rows[kept]) ** options.idf
    weighting.norms[:] = np.where(in_second_half, 0, factors**2)
    if options.normalize == "mean":
        _, lengths = weighting.weigh(counts, rows)
        factors *= lengths.mean()
    if options.min_max:
        matrix, highest = weighting.matrix(counts, rows), np.zeros(len(columns), np.float32)
        np.maximum.at(highest, matrix.indices, matrix.data)
        factors /= np.where(highest > 0, highest, 1)
    factors[in_second_half] *= options.second_half
    return weighting


def _rows_by_class(rows: np.ndarray, codes: Any) -> list[np.ndarray]:
    """`codes` has each row's class, or is a sparse indicator of its several labels."""
    if codes.ndim == 1:
        return [rows[codes == code] for code in np.unique(codes)]
    by_label = codes.tocsc()
    return [own for own in np.split(rows[by_label.indices], by_label.indptr[1:-1]) if len(own)]


def _frequent(totals: np.ndarray, least: np.ndarray, most: int | None) -> np.ndarray:
    """The `most` most frequent, with ties, of those that occur often enough."""
    kept = totals >= least
    if most is not None and np.count_nonzero(kept) > most:
        kept &= totals >= np.partition(totals[kept], -most)[-most]
    return kept
