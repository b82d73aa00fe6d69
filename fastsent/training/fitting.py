"""From counts to each class's weights, for many candidates at once.

A matrix is built once for each weighting, scaled once for each algorithm, and solved once for each C, bias and
tolerance; beta needs no solver.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array, csr_matrix, vstack

from .._grouping import grouped
from ..features.weighting import NoFeaturesError, Weighting, WeightingOptions, fit_weighting
from ..scoring.format import MOST_BYTES
from ..scoring.table import MOST_DENSE_SCORES
from .examples import Corpus, Examples
from .linear import LinearOptions, fit_hyperplanes
from .linear_fit import LinearFit
from .recipe import Candidate
from .vector_fitting import VectorFit, fit_vectors
from .vector_words import wordlist_of

PRUNED_SHARE = 0.01
MOST_WEIGHTS = 1 << 24  # held at once while classes wait for the last one; more candidates are taken in parts


def fit_candidates(
    candidates: Iterable[Candidate], corpus: Corpus, examples: Examples
) -> Iterator[tuple[Candidate, LinearFit]]:
    """Each distinct candidate with its fit, in any order. One that finds no features is left out."""
    candidates = list(dict.fromkeys(candidates))
    vector_fits: dict[object, VectorFit | None] = {
        choice: fit_vectors(corpus.words(wordlist_of(choice, corpus.text, examples.n_scores)), examples)
        for choice in {candidate.word_vectors for candidate in candidates}
        if choice is not None
    }
    for options, alike in grouped(candidates, lambda each: each.weighting).items():
        sharing = grouped(alike, lambda each: each.linear)
        for linear, fit in _fit_ngrams(options, list(sharing), corpus, examples):
            for candidate in sharing[linear]:
                vectors = vector_fits.get(candidate.word_vectors)
                yield candidate, fit if vectors is None else fit.with_vectors(vectors, len(examples.rows))


def _fit_ngrams(
    options: WeightingOptions, settings: list[LinearOptions], corpus: Corpus, examples: Examples
) -> Iterator[tuple[LinearOptions, LinearFit]]:
    try:
        weighting = fit_weighting(options, corpus.counts, examples.rows, examples.codes)
    except NoFeaturesError:
        return
    matrix = weighting.matrix(corpus.counts, examples.rows)
    for alike in _parts(settings, matrix.shape[1], examples.n_scores):
        yield from _fit_alike(alike, weighting, matrix, examples)


def _parts(settings: list[LinearOptions], n_columns: int, n_scores: int) -> Iterator[list[LinearOptions]]:
    """Lists of settings that scale the matrix in the same way."""
    size = max(1, MOST_WEIGHTS // max(1, n_columns * (n_scores - 1)))
    for alike in grouped(settings, lambda options: options.scaling).values():
        in_order = [
            each for same in grouped(alike, lambda options: options.solving).values() for each in same
        ]
        for start in range(0, len(in_order), size):
            yield in_order[start : start + size]


def _fit_alike(
    settings: list[LinearOptions], weighting: Weighting, matrix: csr_matrix, examples: Examples
) -> Iterator[tuple[LinearOptions, LinearFit]]:
    """A fit is handed on as soon as its last score is solved, so two classes hold one at a time."""
    is_pruned = examples.n_classes > MOST_DENSE_SCORES and settings[0].algorithm != "mnb"
    if not is_pruned:
        _check_size(int(np.count_nonzero(weighting.norms)), examples.n_scores)
    solved: dict[LinearOptions, list] = {options: [] for options in settings}
    for options, (coef, intercept) in fit_hyperplanes(matrix, examples.codes, examples.weights, settings):
        solved[options].append((pruned(coef) if is_pruned else coef, intercept))
        if len(solved[options]) == examples.n_scores:
            coefs, intercepts = zip(*solved.pop(options), strict=True)
            stacked = vstack(coefs, format="csr") if is_pruned else np.array(coefs)
            yield options, LinearFit(weighting, stacked, np.array(intercepts))


def _check_size(n_features: int, n_scores: int) -> None:
    """Of a table that is not pruned. Only naive Bayes on very many classes comes near the limit."""
    if (size := 8 * n_features * (n_scores + 1)) > MOST_BYTES:
        raise ValueError(
            f"A model of {n_features:,} features and {max(2, n_scores):,} classes would take {size >> 30} GiB, past "
            f"the limit of {MOST_BYTES >> 30} GiB; lower max_features, or use an algorithm other than 'mnb'."
        )


def pruned(coef: np.ndarray) -> csr_array:
    """Without the smallest weights, which together hold PRUNED_SHARE of the sum of squares."""
    squares = coef**2
    ascending = np.sort(squares)
    sums = np.cumsum(ascending)
    least = ascending[np.searchsorted(sums, PRUNED_SHARE * sums[-1])]
    kept = np.flatnonzero((squares >= least) & (coef != 0))
    return csr_array((coef[kept], kept, [0, len(kept)]), (1, len(coef)))
