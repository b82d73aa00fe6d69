"""How much of a text a model must know, to judge it."""

import numpy as np

from .._ext.sparse import sum_marked
from ..features.counts import Counts, are_late, kinds_of, originals
from ..features.options import TextOptions
from ..features.weighting import Weighting, WeightingOptions

KNOWN_SLACK = 0.25
MOST_KNOWN_SHARE = 0.6


def known_share(
    counts: Counts, rows: np.ndarray, weighting: Weighting, text: TextOptions, options: WeightingOptions
) -> float:
    """The share of a text's words that the model must know, to judge it.

    It starts from the share that 99% of the training texts would reach had each been left out, and
    allows for texts on other subjects, which the model knows less well.
    """
    is_word = (kinds_of(counts.keys) == text.ngram_range[0]) & ~are_late(counts.keys)
    limits = np.zeros(len(counts.keys), np.int64)  # the occurrences that a word could lose and still be kept
    limits[weighting.columns] = weighting.totals - options.min_count[text.ngram_range[0] - 1]
    limits *= is_word
    original = originals(counts, rows)
    unrepeated = rows[np.bincount(original)[original] == 1]
    sample = unrepeated[:: len(unrepeated) // 5000 + 1].copy()
    n_words = sum_marked(*counts[:3], sample, is_word.astype(np.int64) << 32)
    n_known = sum_marked(*counts[:3], sample, limits)[n_words > 0]
    n_words = n_words[n_words > 0]
    if len(n_words) < 100:
        return 0.0
    reached = np.quantile((n_known + KNOWN_SLACK * np.sqrt(n_words)) / n_words, 0.01)
    return float(np.clip(reached - 0.3, 0, MOST_KNOWN_SHARE))
