"""Drop the n-grams that matter least from a large fit. Each one that a text holds costs the scorer a look-up."""

from dataclasses import replace

import numpy as np

from .._ext.common import LONGEST_NGRAM
from ..features.counts import SECOND_HALF, are_in_second_half, kinds_of
from ..features.weighting import Survey
from .examples import Corpus, Examples
from .linear_fit import LinearFit

# On folds of IMDB's training set and of three smaller corpora of reviews, more n-grams than this did no better.
N_KEPT = 30_000  # for one score; more scores keep more, by the root of their number
LEAST_SHARE = 1 / 16
TRUSTED = 100  # texts; the weight of an n-gram that so few have counts half


def are_prunable(keys: np.ndarray, corpus: Corpus) -> np.ndarray:
    """The shortest n-grams always stay, since they tell whether a text is known."""
    kinds = kinds_of(keys)
    return (corpus.text.ngram_range[0] < kinds) & (kinds <= LONGEST_NGRAM)


def worth_of(squared_weights: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """What features are ranked by. A common one adds more to the scores than a rarer one, but takes more time."""
    return squared_weights * frequencies / (frequencies + TRUSTED)


def prune_ngrams(fit: LinearFit, corpus: Corpus, examples: Examples) -> LinearFit:
    """With weights and norms of 0 for the n-grams whose weights are smallest, or rest on the fewest texts.

    The other norms rise to keep the texts' mean squared length, so the calibration still holds.
    A fit with sparse weights has been pruned class by class already.
    """
    counts, weighting = corpus.counts, fit.weighting
    keys = counts.keys[weighting.columns]
    prunable = np.flatnonzero(are_prunable(keys, corpus))
    n_ngrams = np.count_nonzero(~are_in_second_half(keys[prunable]))
    n_kept = int(max(N_KEPT * examples.n_scores**0.5, LEAST_SHARE * n_ngrams))
    if n_ngrams <= n_kept or not isinstance(fit.coef, np.ndarray):
        return fit
    columns, _, n_rows = Survey.of(counts, examples.rows)
    frequencies = np.zeros(len(counts.keys))
    frequencies[columns] = n_rows
    frequencies = frequencies[weighting.columns]

    # An n-gram and its second-half twin share a row, and so stay or go together.
    _, ngram_of = np.unique(keys[prunable] & ~SECOND_HALF, return_inverse=True)
    effects = worth_of((fit.coef**2).sum(axis=0) * weighting.factors**2, frequencies)
    ranked = np.argsort(-np.bincount(ngram_of, effects[prunable]), kind="stable")
    is_kept_ngram = np.zeros(len(ranked), bool)
    is_kept_ngram[ranked[:n_kept]] = True
    is_kept = np.ones(len(keys), bool)
    is_kept[prunable] = is_kept_ngram[ngram_of]

    squared_lengths = weighting.norms * frequencies
    pruned = replace(weighting, terms=weighting.terms.copy())
    pruned.norms[:] *= is_kept * (squared_lengths.sum() / (squared_lengths[is_kept].sum() or 1))
    return fit._replace(weighting=pruned, coef=np.where(is_kept, fit.coef, 0))
