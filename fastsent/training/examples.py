"""What the trainer reads: a counted corpus, and the labelled rows of it to learn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from ..features.copies import Sketches, group_copies, sketch
from ..features.counts import count_features, without_rare
from ..features.extractor import Extractor
from ..features.weighting import Weighting
from .vector_words import CorpusWords, Wordlist


class Corpus:
    """Texts read once under one set of text options. Nothing in it is learnt, so every split may share it.

    `least` is the lowest `min_count` that will be asked of longer n-grams: rarer ones are dropped at once.
    `n_threads` is how many a fit on it may use.
    """

    def __init__(
        self,
        extractor: Extractor,
        texts: Sequence[Any],
        least: int = 1,
        sketches: Sketches | None = None,
        n_threads: int = 1,
    ) -> None:
        self.text, self.n_threads = extractor.options, n_threads
        counts = count_features(extractor, texts)
        self.n_features = np.diff(counts.indptr)  # of each text
        self.counts = without_rare(counts, least, shortest=self.text.ngram_range[0])
        self.sketches = sketches or sketch(texts)  # last, as counting is the peak of a fit's memory
        self._words: dict[Wordlist, CorpusWords] = {}

    def words(self, wordlist: Wordlist) -> CorpusWords:
        if wordlist not in self._words:
            self._words[wordlist] = CorpusWords(wordlist, self.counts)
        return self._words[wordlist]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_words": {}}  # a worker finds them sooner than it could be sent them

    def examples(self, rows: np.ndarray, codes: Any, weights: np.ndarray, n_classes: int) -> "Examples":
        """These rows, but for those of weight 0."""
        used = np.flatnonzero(weights)
        groups = group_copies(self.sketches, rows[used])
        return Examples(rows[used], codes[used], weights[used], groups, n_classes)


class Examples(NamedTuple):
    """Rows of a corpus with their classes and weights. No weight is 0, and every class has a row."""

    rows: np.ndarray
    codes: Any  # each row's class; or, with several labels a text, a CSR indicator, in which a label may have no row
    weights: np.ndarray
    groups: np.ndarray  # the same number for copies of a text
    n_classes: int

    def take(self, places: np.ndarray) -> "Examples":
        rows, codes, weights, groups = (
            array[places] for array in (self.rows, self.codes, self.weights, self.groups)
        )
        return Examples(rows, codes, weights, groups, self.n_classes)

    @property
    def is_multi_label(self) -> bool:
        return self.codes.ndim == 2

    @property
    def n_scores(self) -> int:
        return 1 if self.n_classes == 2 and not self.is_multi_label else self.n_classes

    def class_sizes(self) -> np.ndarray:
        return self.codes.sum(axis=0) if self.is_multi_label else np.bincount(self.codes)

    def targets(self) -> csr_array:
        """Shape (n_rows, n_scores): 1 where a score should be high."""
        if self.is_multi_label:
            return csr_array(self.codes, dtype=np.float32)
        n_rows = len(self.rows)
        ones = np.ones(n_rows, np.float32), self.codes, np.arange(n_rows + 1)
        return csr_array(ones, (n_rows, self.n_classes))[:, -self.n_scores :]


class Unseen:
    """Rows to score. Fits that share a weighting come one after another, and so share the matrix too."""

    def __init__(self, corpus: Corpus, rows: np.ndarray) -> None:
        self.corpus, self.rows = corpus, rows
        self._weighting: Weighting | None = None

    def weigh(self, weighting: Weighting) -> tuple[csr_matrix, np.ndarray]:
        """As `Weighting.weigh`."""
        if weighting is not self._weighting:
            self._weighting, self._weighed = weighting, weighting.weigh(self.corpus.counts, self.rows)
            matrix, _ = self._weighed
            matrix.data = matrix.data.astype(np.float64)  # or each product would convert it
        return self._weighed
