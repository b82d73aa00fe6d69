"""A linear model over the sum of a text's word vectors. It is one weight a word, so it folds into the table."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array, vstack
from scipy.special import ndtri

from .blas import one_blas_thread
from .examples import Examples
from .vector_words import CorpusWords

RIDGE = 15.0  # times the texts' mean squared length
WEIGHTS_A_WORD = (
    16  # about; with more classes than this, a word keeps those that it speaks most for or against
)
BLOCK = 4096  # words at a time, so that their vectors stay in the cache


class VectorFit(NamedTuple):
    """A word's weights are ``vector @ directions + length of vector * pulls``.

    The second term centres the vectors on the training texts' own subject. An intercept could not, since the scorer
    divides a text's sum by a length that has nothing to do with vectors.
    """

    words: CorpusWords
    directions: np.ndarray  # (n_dimensions, n_scores)
    pulls: np.ndarray  # (n_scores,)

    def times(self, factors: float | np.ndarray) -> "VectorFit":
        """With its scores multiplied by a number, or each by its own."""
        return VectorFit(self.words, self.directions * factors, self.pulls * factors)

    def weigh(self, vectors: np.ndarray) -> np.ndarray:
        """Shape (n_vectors, n_scores)."""
        with one_blas_thread():
            weights = vectors @ self.directions.astype(np.float32)
        weights += _lengths(vectors)[:, None] * self.pulls.astype(np.float32)
        if (n_scores := len(self.pulls)) > WEIGHTS_A_WORD:
            deviations = -ndtri(WEIGHTS_A_WORD / 2 / n_scores) / np.sqrt(n_scores)
            weights *= np.abs(weights) >= np.float32(deviations) * _lengths(weights)[:, None]
        return weights

    def weigh_wordlist(self, words: np.ndarray) -> csr_array | np.ndarray:
        """Shape (n_words, n_scores); sparse if the weights are pruned."""
        blocks = (
            self.weigh(self.words.wordlist.vectors(block))
            for block in np.split(words, range(BLOCK, len(words), BLOCK))
        )
        if len(self.pulls) > WEIGHTS_A_WORD:
            return vstack(list(map(csr_array, blocks)), format="csr")
        return np.vstack(list(blocks))


def fit_vectors(words: CorpusWords, examples: Examples) -> VectorFit | None:
    """Ridge regression of +1 and -1 on each text's sum, over the root of the sum of its words' squared lengths.

    The weights are for sums that are not divided, at the texts' usual length. None if the texts have no vectors
    that differ.
    """
    present, lengths = words.matrix(examples.rows, "presence"), _lengths(words.vectors)
    divisors = np.sqrt(present @ lengths**2)
    if not divisors.any():
        return None
    shares = examples.weights / examples.weights.mean()
    scales = 1 / np.where(divisors > 0, divisors, 1)
    sums, masses = (present @ words.vectors) * scales[:, None], (present @ lengths) * scales
    targets = examples.targets()
    with one_blas_thread():
        subject = (shares @ sums) / (shares @ masses)
        roots = np.sqrt(shares, dtype=np.float32)[:, None]
        centred = (sums - np.outer(masses, subject.astype(np.float32))) * roots
        gram = (centred.T @ centred).astype(np.float64)
        if (spread := np.trace(gram) / len(shares)) < 1e-9:
            return None
        # The centred sums have a weighted mean of 0, so the targets need no centring.
        products = targets.T @ (2 * centred * roots)
        directions = solve(gram + RIDGE * spread * np.eye(len(gram)), products.T, assume_a="pos")
        return VectorFit(words, directions, -subject @ directions).times(1 / np.sqrt(np.mean(divisors**2)))


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
