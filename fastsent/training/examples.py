"""What the trainer reads: a counted corpus, and the labelled rows of it to learn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..features.counts import Counts, count_features, without_rare
from ..features.extractor import Extractor
from ..features.weighting import Weighting


class Corpus:
    """Texts read once under one set of text options. Nothing in it is learnt, so every split may share it.

    `least` is the lowest `min_count` that will be asked for: rarer features are dropped at once.
    """

    def __init__(self, extractor: Extractor, texts: Sequence[Any], least: int = 1) -> None:
        self.text = extractor.options
        self.all_counts: Counts = count_features(extractor, texts)
        self.counts = without_rare(self.all_counts, least)


class Examples(NamedTuple):
    """Rows of a corpus with their classes and weights. No weight is 0, and every class has a row."""

    rows: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    n_classes: int

    @classmethod
    def of(cls, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, n_classes: int) -> "Examples":
        """Without the rows of weight 0."""
        return cls(rows, codes, weights, n_classes).take(np.flatnonzero(weights))

    def take(self, places: np.ndarray) -> "Examples":
        return Examples(self.rows[places], self.codes[places], self.weights[places], self.n_classes)

    @property
    def n_scores(self) -> int:
        return 1 if self.n_classes == 2 else self.n_classes


class Unseen:
    """Rows to score. Fits that share a weighting come one after another, and so share the matrix too."""

    def __init__(self, corpus: Corpus, rows: np.ndarray) -> None:
        self.corpus, self.rows = corpus, rows
        self._weighting: Weighting | None = None

    def matrix(self, weighting: Weighting) -> csr_matrix:
        if weighting is not self._weighting:
            self._weighting, self._matrix = weighting, weighting.matrix(self.corpus.counts, self.rows)
            self._matrix.data = self._matrix.data.astype(np.float64)  # or each product would convert it
        return self._matrix
