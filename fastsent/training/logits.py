"""Models as weights that can be added up: by key, with a logit for each of a common list of classes."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from .._ext.sparse import weigh_rows
from ..features.counts import SECOND_HALF, Counts, are_in_second_half
from ..features.options import VALUES
from ..scoring.contents import Contents, Evidence
from ..scoring.table import MOST_DENSE_SCORES, Table, build_table, unpack_table
from .compiling import TableRows, count_texts, table_rows
from .examples import Corpus, Examples
from .fitting import pruned
from .linear_fit import LinearFit


@dataclass(frozen=True)
class Logits:
    """A text's probabilities are the softmax of its features times `weights`, over its length, plus `intercepts`.

    A class that the model has never seen has a size of 0, and no weights.
    """

    keys: np.ndarray  # ascending
    norms: np.ndarray
    frequencies: np.ndarray
    weights: (
        csr_array  # (2 * n_keys, n_classes): a row for each key in the whole text, then in its second half
    )
    intercepts: np.ndarray
    class_sizes: np.ndarray

    @classmethod
    def of(cls, contents: Contents, codes: np.ndarray, n_classes: int) -> Self:
        """`codes` has each of the model's classes' place in the common list, or -1 to leave it out."""
        assert contents.evidence is not None
        rows = TableRows(*unpack_table(contents.table, len(contents.intercepts)))
        return cls._of_rows(
            rows, contents.intercepts, contents.decision.slope, contents.evidence, codes, n_classes
        )

    @classmethod
    def of_fit(
        cls,
        fit: LinearFit,
        slope: float,
        corpus: Corpus,
        examples: Examples,
        codes: np.ndarray,
        n_classes: int,
        is_for_corpus: bool,
    ) -> Self:
        """As `of` the model that this fit would be compiled to; or of as much of it as the corpus needs."""
        rows = table_rows(fit, corpus.counts, is_for_corpus)
        evidence = Evidence.of(examples.class_sizes(), count_texts(rows.keys, corpus.counts, examples.rows))
        return cls._of_rows(rows, fit.intercept, slope, evidence, codes, n_classes)

    @classmethod
    def _of_rows(
        cls,
        rows: TableRows,
        intercepts: np.ndarray,
        slope: float,
        evidence: Evidence,
        codes: np.ndarray,
        n_classes: int,
    ) -> Self:
        n_scores, kept = len(intercepts), np.flatnonzero(codes >= 0)
        placing = csr_array((np.ones(len(kept)), (kept, codes[kept])), (len(codes), n_classes))
        to_logits = csr_array(slope * per_class(n_scores) @ placing, dtype=np.float32)
        return cls(
            rows.keys,
            rows.norms,
            evidence.frequencies.astype(np.float32),
            csr_array(csr_array(rows.weights, dtype=np.float32).reshape(2 * len(rows.keys), n_scores))
            @ to_logits,
            intercepts @ to_logits,
            evidence.class_sizes @ placing,
        )

    @property
    def n_classes(self) -> int:
        return len(self.intercepts)

    def on(self, keys: np.ndarray) -> Self:
        """With rows for exactly these ascending keys, which are empty where the model has none."""
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        are_found = self.keys[places] == keys
        rows = np.flatnonzero(np.repeat(are_found, 2))
        entries = np.ones(len(rows), np.float32), (rows, 2 * places[rows // 2] + rows % 2)
        return replace(
            self,
            keys=keys,
            norms=np.where(are_found, self.norms[places], 0),
            frequencies=np.where(are_found, self.frequencies[places], 0),
            weights=csr_array(entries, (2 * len(keys), 2 * len(self.keys))) @ self.weights,
        )

    def stretched(self, factor: float) -> Self:
        """The same scores, from lengths and weights that are both so many times larger."""
        return replace(self, norms=self.norms * factor**2, weights=self.weights * np.float32(factor))

    def centred(self, on_classes: np.ndarray) -> Self:
        """The same probabilities, from logits whose mean over these classes is 0.

        That lets one model's class be set beside another's. Many classes' weights are near that already, and
        would no longer be sparse.
        """
        is_seen = self.class_sizes > 0
        centred = replace(self, intercepts=self.intercepts - is_seen * self.intercepts[on_classes].mean())
        if self.n_classes > MOST_DENSE_SCORES:
            return centred
        centring = np.eye(self.n_classes) - np.outer(on_classes / on_classes.sum(), is_seen)
        return replace(centred, weights=self.weights @ csr_array(centring, dtype=np.float32))

    def scores(self, features: csr_array) -> np.ndarray:
        """From rows of `Features.matrix`."""
        if self.n_classes <= MOST_DENSE_SCORES:
            return features @ self.weights.toarray() + self.intercepts
        return (features @ self.weights).toarray() + self.intercepts

    def to_table(self, slope: float) -> tuple[Table, np.ndarray]:
        """The table and the intercepts of a model whose decision has this slope."""
        to_scores = csr_array(per_score(self.n_classes) / slope, dtype=np.float32)
        weights = csr_array((self.weights @ to_scores).reshape(len(self.keys), -1))
        listed = weights if self.n_classes > MOST_DENSE_SCORES else weights.toarray()
        return build_table(self.keys, self.norms, listed), self.intercepts @ to_scores


def per_class(n_scores: int) -> csr_array:
    """Takes scores to one for each class. Two classes have half of their one score each."""
    return csr_array([[-0.5, 0.5]]) if n_scores == 1 else diags_array(np.ones(n_scores), format="csr")


def per_score(n_classes: int) -> csr_array:
    """The inverse of `per_class`."""
    return csr_array([[-1.0], [1.0]]) if n_classes == 2 else per_class(n_classes)


class Features:
    """Counted texts, with columns in the order of the rows of `Logits.weights` on their `keys`."""

    def __init__(self, counts: Counts, rows: np.ndarray, values: str, normalises: bool) -> None:
        self.keys, key_of_column = np.unique(counts.keys & ~SECOND_HALF, return_inverse=True)
        self.row_of_column = (2 * key_of_column + are_in_second_half(counts.keys)).astype(np.int32)
        self.normalises = normalises
        (data, columns, indptr), _ = weigh_rows(
            *counts[:3], rows, self.row_of_column, None, VALUES[values], False
        )
        self.values = csr_array((data, columns, indptr), (len(rows), 2 * len(self.keys)))
        self._squares = squared(self.values)

    def squared_lengths(self, norms: np.ndarray, places: np.ndarray) -> np.ndarray:
        return (self._squares @ interleave(norms, np.zeros_like(norms)))[places]

    def matrix(self, norms: np.ndarray, places: np.ndarray, least_squared_length: float = 0) -> csr_array:
        """The texts at these places, each divided by its length as the scorer would."""
        matrix = self.values[places]
        if self.normalises:
            squares = np.maximum(self.squared_lengths(norms, places), least_squared_length)
            scales = np.where(squares > 0, squares, 1).astype(np.float32) ** -0.5
            matrix.data *= np.repeat(scales, np.diff(matrix.indptr))
        return matrix


def squared(matrix: csr_array) -> csr_array:
    """Entry by entry. SciPy's `power` would first sort each row."""
    return csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)


def interleave(whole: np.ndarray, second_half: np.ndarray) -> np.ndarray:
    """From two numbers for each key, one for each row of `Logits.weights`."""
    return np.column_stack([whole, second_half]).ravel()


def without_smallest(weights: csr_array, frequencies: np.ndarray) -> csr_array:
    """If there are many classes, each one's weights pruned as the trainer prunes them.

    A small weight matters if many texts have its feature, so each row is judged with its frequency.
    """
    if weights.shape[1] <= MOST_DENSE_SCORES:
        return weights
    by_class = csr_array(weights.T)
    effects = by_class.data * np.sqrt(1 + frequencies[by_class.indices])
    for start, end in pairwise(by_class.indptr):
        if start < end:
            by_class.data[start:end] *= pruned(effects[start:end]).toarray()[0] != 0
    by_class.eliminate_zeros()
    return csr_array(by_class.T)
