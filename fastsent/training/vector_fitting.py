"""A linear model over the sum of a text's word vectors. It is one weight a word, so it folds into the table."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import inv, solve
from scipy.sparse import csr_array, vstack
from scipy.special import ndtri

from .._ext.sparse import keep_large
from ..scoring.table import MOST_DENSE_SCORES
from .blas import one_blas_thread
from .examples import Examples
from .vector_words import CorpusWords

RIDGE = 15.0  # times the texts' mean squared length
IDF_POWER = 0.5
SHRINKAGE = 0.25  # of the variance within classes, added in every direction
WEIGHTS_A_WORD = 16  # about; with more classes, a word keeps those that it speaks most for or against
COMMON_TEXTS = 10  # a word that so many training texts have keeps them all
BLOCK = 4096  # words at a time, so that their vectors stay in the cache


class VectorFit(NamedTuple):
    """A word's weights are ``vector @ directions + length of vector * pulls``.

    The second term centres the vectors on the training texts' own subject. An intercept could not, since the scorer
    divides a text's sum by a length that has nothing to do with vectors.
    """

    words: CorpusWords
    directions: np.ndarray  # (n_dimensions, n_scores)
    pulls: np.ndarray  # (n_scores,)
    frequencies: np.ndarray  # for each of the wordlist's words, the training texts that have it
    n_texts: int

    def times(self, factors: float | np.ndarray) -> "VectorFit":
        """With its scores multiplied by a number, or each by its own."""
        return self._replace(directions=self.directions * factors, pulls=self.pulls * factors)

    def weigh(self, words: np.ndarray) -> csr_array | np.ndarray:
        """For the wordlist's words of these numbers, shape (n_words, n_scores); sparse if the weights are pruned."""
        with one_blas_thread():
            blocks = [self._weigh_block(block) for block in np.split(words, range(BLOCK, len(words), BLOCK))]
        return np.vstack(blocks) if isinstance(blocks[0], np.ndarray) else vstack(blocks, format="csr")

    def _weigh_block(self, words: np.ndarray) -> csr_array | np.ndarray:
        vectors = self.words.wordlist.vectors(words)
        weights = vectors @ self.directions.astype(np.float32)
        weights += _lengths(vectors)[:, None] * self.pulls.astype(np.float32)
        weights *= _gains(self.frequencies[words], self.n_texts)[:, None]
        if (n_scores := len(self.pulls)) <= WEIGHTS_A_WORD:
            return weights
        least = _lengths(weights) * np.float32(-ndtri(WEIGHTS_A_WORD / 2 / n_scores) / np.sqrt(n_scores))
        least[self.frequencies[words] >= COMMON_TEXTS] = 0
        return csr_array(keep_large(weights, least), weights.shape)


def fit_vectors(words: CorpusWords, examples: Examples) -> VectorFit | None:
    """A fit to each text's sum, over the root of the sum of its words' squared lengths.

    The weights are for sums that are not divided, at the texts' usual length. None if the texts have no vectors
    that differ.
    """
    present, frequencies = words.shareable(examples.rows), np.zeros(len(words.wordlist.keys), np.int32)
    frequencies[words.numbers] = np.bincount(present.indices, minlength=len(words.numbers))
    vectors = words.vectors * _gains(frequencies[words.numbers], len(examples.rows))[:, None]
    lengths = _lengths(vectors)
    divisors = np.sqrt(present @ lengths**2)
    if not divisors.any():
        return None
    shares = examples.weights / examples.weights.mean()
    scales = 1 / np.where(divisors > 0, divisors, 1)
    sums, masses = (present @ vectors) * scales[:, None], (present @ lengths) * scales
    targets = examples.targets()
    with one_blas_thread():
        subject = (shares @ sums) / (shares @ masses)
        roots = np.sqrt(shares, dtype=np.float32)[:, None]
        centred = (sums - np.outer(masses, subject.astype(np.float32))) * roots
        gram = (centred.T @ centred).astype(np.float64)
        if (spread := np.trace(gram) / len(shares)) < 1e-9:
            return None
        ridge, class_sums = RIDGE * spread * np.eye(len(gram)), targets.T @ (centred * roots)
        if examples.is_multi_label or examples.n_classes <= MOST_DENSE_SCORES:
            # Ridge regression of +1 and -1. The sums have a weighted mean of 0, so those need no centring.
            directions = solve(gram + ridge, 2 * class_sums.T, assume_a="pos")
            pulls = -subject @ directions
        else:
            directions, intercepts = _discriminants(gram, ridge, class_sums, examples.codes, shares)
            pulls = intercepts / np.average(masses, weights=shares) - subject @ directions
    fit = VectorFit(words, directions, pulls, frequencies, len(examples.rows))
    return fit.times(1 / np.sqrt(np.mean(divisors**2)))


def _gains(frequencies: np.ndarray, n_texts: int) -> np.ndarray:
    """A word that is common in this subject counts for less, whatever it is in the language."""
    return np.log((n_texts + 2) / (frequencies + 1), dtype=np.float32) ** IDF_POWER


def _discriminants(
    gram: np.ndarray, ridge: np.ndarray, class_sums: np.ndarray, codes: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Directions and intercepts by linear discriminant analysis, on the scale of the regression's.

    Among many classes, regression slights those that lie between others, and no calibration layer mixes the scores.
    """
    sizes = np.bincount(codes, shares)
    means = class_sums / sizes[:, None]
    within = gram - means.T @ class_sums
    precision = inv(within + ridge + SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within)))
    directions = precision @ means.T
    # The mean of few texts lies far out by chance, which must not count against its class.
    by_chance = (precision * within).sum() / len(shares) * np.bincount(codes, shares**2) / sizes**2
    intercepts = (by_chance - np.einsum("kj,jk->k", means, directions)) / 2
    # What all scores share changes no probability, and would mislead the pruning.
    scale = 2 * sizes.mean()
    return scale * (directions - directions.mean(axis=1, keepdims=True)), scale * (
        intercepts - intercepts.mean()
    )


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
