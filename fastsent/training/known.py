"""How much of a text a model must know, to judge it: of n words, at least share * n - slack * sqrt(n)."""

import numpy as np

from .._ext.sparse import sum_marked
from ..features.counts import are_in_second_half, kinds_of
from ..features.weighting import Weighting, WeightingOptions
from .examples import Corpus, Examples

SLACK = 0.5
MOST_SHARE = 0.85  # a higher one would decline texts on other subjects
DECLINED = 0.005  # of texts like the training texts
FEWEST_TEXTS, MOST_TEXTS = 100, 5000
ANY_COUNT = 1 << 32


def known_rule(
    corpus: Corpus,
    examples: Examples,
    weighting: Weighting,
    options: WeightingOptions,
    other_keys: np.ndarray | None = None,
) -> tuple[float, float]:
    """The share and the slack. `other_keys` ascend, and have a row whatever the texts hold, as vectors' words do."""
    reached = shares_reached(corpus, examples, weighting, options, other_keys, SLACK)
    if len(reached) < FEWEST_TEXTS:
        return 0.0, SLACK
    return min(float(np.quantile(reached, DECLINED)), MOST_SHARE), SLACK


def shares_reached(
    corpus: Corpus,
    examples: Examples,
    weighting: Weighting,
    options: WeightingOptions,
    other_keys: np.ndarray | None,
    slack: float,
) -> np.ndarray:
    """For a sample of the training texts, the highest share at which each would be judged had it been left out."""
    counts, shortest = corpus.counts, corpus.text.ngram_range[0]
    is_word = (kinds_of(counts.keys) == shortest) & ~are_in_second_half(counts.keys)
    spare = np.zeros(len(counts.keys), np.int64)  # the occurrences that a word could lose and still be kept
    spare[weighting.columns] = weighting.totals - options.min_count[shortest - 1]
    if other_keys is not None:
        words = np.flatnonzero(is_word)
        spare[words[_are_among(counts.keys[words], other_keys)]] = ANY_COUNT
    without_copies = examples.rows[np.bincount(examples.groups)[examples.groups] == 1]
    sample = without_copies[:: len(without_copies) // MOST_TEXTS + 1].copy()

    def count_words(limits: np.ndarray) -> np.ndarray:
        return sum_marked(counts.indptr, counts.columns, counts.counts, sample, np.where(is_word, limits, 0))

    n_words, n_known = count_words(np.full_like(spare, ANY_COUNT)), count_words(spare)
    n_words, n_known = n_words[n_known > 0], n_known[n_known > 0]  # the rest are declined at any share
    return (n_known + slack * np.sqrt(n_words)) / n_words


def _are_among(keys: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    return np.searchsorted(ascending, keys) < np.searchsorted(ascending, keys, "right")
