"""Drop the n-grams that matter least from a large fit. Scoring a large table mostly waits for their rows."""

from dataclasses import replace

import numpy as np

from .._ext.common import LONGEST_NGRAM
from .._ext.sparse import survey_columns
from ..features.counts import SECOND_HALF, are_in_second_half, kinds_of
from .examples import Corpus, Examples
from .linear_fit import LinearFit

MOST_UNPRUNED = 200_000  # n-grams
KEPT_SHARE = 1 / 3  # on a part of IMDB's training set this cost 0.04 points of accuracy, and a sixth 0.17


def are_prunable(keys: np.ndarray, corpus: Corpus) -> np.ndarray:
    """The shortest n-grams always stay, since they tell whether a text is known."""
    kinds = kinds_of(keys)
    return (corpus.text.ngram_range[0] < kinds) & (kinds <= LONGEST_NGRAM)


def prune_ngrams(fit: LinearFit, corpus: Corpus, examples: Examples) -> LinearFit:
    """With weights and norms of 0 for the n-grams that add least to the training texts' squared scores.

    The other norms rise to keep the texts' mean squared length, so the calibration still holds.
    A fit with sparse weights has been pruned class by class already.
    """
    counts, weighting = corpus.counts, fit.weighting
    keys = counts.keys[weighting.columns]
    prunable = np.flatnonzero(are_prunable(keys, corpus))
    n_ngrams = np.count_nonzero(~are_in_second_half(keys[prunable]))
    if n_ngrams <= MOST_UNPRUNED or not isinstance(fit.coef, np.ndarray):
        return fit
    columns, _, n_rows = survey_columns(*counts[:3], examples.rows, len(counts.keys))
    frequencies = np.zeros(len(counts.keys))
    frequencies[columns] = n_rows
    frequencies = frequencies[weighting.columns]

    # An n-gram and its second-half twin share a row, and so stay or go together.
    _, ngram_of = np.unique(keys[prunable] & ~SECOND_HALF, return_inverse=True)
    effects = (fit.coef**2).sum(axis=0) * weighting.factors**2 * frequencies
    ranked = np.argsort(-np.bincount(ngram_of, effects[prunable]), kind="stable")
    is_kept_ngram = np.zeros(len(ranked), bool)
    is_kept_ngram[ranked[: int(KEPT_SHARE * n_ngrams)]] = True
    is_kept = np.ones(len(keys), bool)
    is_kept[prunable] = is_kept_ngram[ngram_of]

    squared_lengths = weighting.norms * frequencies
    pruned = replace(weighting, terms=weighting.terms.copy())
    pruned.norms[:] *= is_kept * (squared_lengths.sum() / (squared_lengths[is_kept].sum() or 1))
    return fit._replace(weighting=pruned, coef=np.where(is_kept, fit.coef, 0))
