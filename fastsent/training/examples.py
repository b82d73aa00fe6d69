"""What the trainer reads: a counted corpus, and the labelled rows of it to learn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..features.copies import Sketches, group_copies, sketch
from ..features.counts import count_features, without_rare
from ..features.extractor import Extractor
from ..features.weighting import Weighting


class Corpus:
    """Texts read once under one set of text options. Nothing in it is learnt, so every split may share it.

    `least` is the lowest `min_count` that will be asked for: rarer features are dropped at once.
    """

    def __init__(
        self, extractor: Extractor, texts: Sequence[Any], least: int = 1, sketches: Sketches | None = None
    ) -> None:
        self.text = extractor.options
        self.sketches = sketches or sketch(texts)
        counts = count_features(extractor, texts)
        self.n_features = np.diff(counts.indptr)  # of each text
        self.counts = without_rare(counts, least)

    def examples(
        self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, n_classes: int
    ) -> "Examples":
        """These rows, but for those of weight 0."""
        used = np.flatnonzero(weights)
        groups = group_copies(self.sketches, rows[used])
        return Examples(rows[used], codes[used], weights[used], groups, n_classes)


class Examples(NamedTuple):
    """Rows of a corpus with their classes and weights. No weight is 0, and every class has a row."""

    rows: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    groups: np.ndarray  # the same number for copies of a text
    n_classes: int

    def take(self, places: np.ndarray) -> "Examples":
        rows, codes, weights, groups = (
            array[places] for array in (self.rows, self.codes, self.weights, self.groups)
        )
        return Examples(rows, codes, weights, groups, self.n_classes)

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
