"""The words that a model can learn about from their vectors, and where a corpus has them."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix

from .._ext.common import WORD
from .._ext.sparse import weigh_rows
from ..features.automatic import is_auto
from ..features.counts import Counts, kinds_of, private_columns
from ..features.options import VALUES, TextOptions
from ..features.weighting import FEWEST_TEXTS_IF_PRIVATE, as_matrix
from ..features.word_vectors import POLARITY_DIMENSION, WordVectors, bundled_vectors, keyed_vectors

# Each word is a row of the model, and these keep one of two classes under 4 MB. The commonest words go first.
MOST_PLAIN, MOST_NEGATED = 110_000, 22_000
MOST_WEIGHTS = 8_000_000  # so that with many classes there are fewer words
NEGATED_POLARITY = -0.8  # "not good" is still about what "good" is about, but is somewhat bad


class Wordlist:
    """Words with vectors, numbered from 0: the plain ones, and then the commonest again as negated."""

    def __init__(
        self, choice: WordVectors | str, text: TextOptions, n_scores: int, most_weights: int = MOST_WEIGHTS
    ) -> None:
        self._keyed = keyed = keyed_vectors(bundled_vectors() if is_auto(choice) else choice, text)
        self.keys = keyed.keys[: min(MOST_PLAIN, most_weights // n_scores)]
        self._n_plain = len(self.keys)
        if keyed.negated_keys is not None:
            n_negated = min(self._n_plain, MOST_NEGATED, most_weights // n_scores // 5)
            self.keys = np.append(self.keys, keyed.negated_keys[:n_negated])
        self._negation = np.ones(keyed.levels.shape[1], np.float32)
        if is_auto(choice):
            self._negation[POLARITY_DIMENSION] = NEGATED_POLARITY
        self.in_key_order = np.argsort(self.keys)
        self.sorted_keys = self.keys[self.in_key_order]

    def vectors(self, words: np.ndarray) -> np.ndarray:
        vectors = self._keyed.vectors(words % max(1, self._n_plain))
        vectors[words >= self._n_plain] *= self._negation
        return vectors

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's word, or -1."""
        places = np.searchsorted(self.sorted_keys, keys)
        is_found = np.append(self.sorted_keys, np.uint64(0))[places] == keys
        return np.where(is_found, np.append(self.in_key_order, -1)[places], -1)


wordlist_of = lru_cache(maxsize=4)(Wordlist)


class CorpusWords:
    """Those of a wordlist's words that a corpus has. Nothing here is learnt, so every split may share it."""

    def __init__(self, wordlist: Wordlist, counts: Counts) -> None:
        self.wordlist, self._counts = wordlist, counts
        columns = np.flatnonzero(kinds_of(counts.keys) == WORD)
        words = wordlist.find(counts.keys[columns])
        self.columns = columns[words >= 0]  # of the counts
        self.numbers = words[words >= 0]  # in the wordlist
        self.vectors = wordlist.vectors(self.numbers)
        self._renumbered = np.full(len(counts.keys), -1, np.int32)
        self._renumbered[self.columns] = np.arange(len(self.columns))

    def matrix(self, rows: np.ndarray, values: str) -> csr_matrix:
        """These texts' values, with a column for each of the corpus's words."""
        counts = self._counts
        arrays, _ = weigh_rows(
            counts.indptr,
            counts.columns,
            counts.counts,
            rows,
            self._renumbered,
            None,
            VALUES[values],
            False,
        )
        return as_matrix(*arrays, len(self.columns))

    def shareable(self, rows: np.ndarray) -> csr_matrix:
        """Which words these texts have, but for the private ones that a model must leave no trace of."""
        present = self.matrix(rows, "presence")
        is_private = private_columns(self._counts, rows)[self.columns]
        if is_private.any():
            is_private &= np.bincount(present.indices, minlength=len(is_private)) < FEWEST_TEXTS_IF_PRIVATE
            present.data[is_private[present.indices]] = 0
            present.eliminate_zeros()
        return present
