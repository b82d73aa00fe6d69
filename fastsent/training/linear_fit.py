"""A candidate's weights, and their margins on unseen texts as the scorer would give them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..features.weighting import Weighting
from .examples import Unseen
from .vector_fitting import VectorFit


class Margins(NamedTuple):
    """Each has shape (n_rows, n_scores)."""

    of_ngrams: np.ndarray  # with the intercept
    of_vectors: np.ndarray | None = None

    def total(self, vector_weight: float | np.ndarray = 1.0) -> np.ndarray:
        return self.of_ngrams if self.of_vectors is None else self.of_ngrams + vector_weight * self.of_vectors


class LinearFit(NamedTuple):
    weighting: Weighting
    coef: np.ndarray | csr_array  # (n_scores, n_columns); sparse once pruned
    intercept: np.ndarray
    vectors: VectorFit | None = None

    def with_vectors(self, vectors: VectorFit, n_texts: int) -> "LinearFit":
        """The scorer will divide their weights by a text's length, so they are multiplied by the usual one."""
        squared_length = np.einsum("i,i->", self.weighting.totals, self.weighting.norms) / n_texts
        return self._replace(vectors=vectors.times(squared_length**0.5 if self.weighting.normalises else 1.0))

    @property
    def new_word_norm(self) -> float:
        """What a word that only the vectors know adds to a text's squared length: as much as the rarest known one.

        Without it, a text of such words would have next to no length, and so a huge score.
        """
        return float(self.weighting.norms.max())

    def margins(self, unseen: Unseen) -> np.ndarray:
        """Shape (n_rows, n_scores)."""
        return self.separate_margins(unseen).total()

    def separate_margins(self, unseen: Unseen) -> Margins:
        matrix, lengths = unseen.weigh(self.weighting)
        products = _dense(matrix @ self.coef.T)
        if self.vectors is None:
            return Margins(products + self.intercept)
        words = self.vectors.words
        values = words.matrix(unseen.rows, self.weighting.values)
        sums = values @ _dense(self.vectors.weigh(words.numbers))
        if self.weighting.normalises:
            is_new = ~np.isin(words.columns, self.weighting.columns, kind="table")
            values.data **= 2
            longer = np.sqrt(lengths**2 + self.new_word_norm * (values @ is_new))
            before, after = (np.where(each > 0, each, 1)[:, None] for each in (lengths, longer))
            products, sums = products * (before / after), sums / after
        return Margins(products + self.intercept, sums)


def _dense(matrix: csr_array | np.ndarray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
