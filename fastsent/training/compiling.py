"""Fold a fit's weighting and weights into the one table that the scorer reads."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._ext.sparse import sum_marked
from ..features.counts import LATE, Counts, are_late, kinds_of, originals
from ..features.options import TextOptions
from ..features.weighting import Weighting, WeightingOptions
from ..scoring.contents import Contents
from ..scoring.table import build_table
from .examples import Corpus, Examples
from .fitting import LinearFit
from .trainer import Fit

KNOWN_SLACK = 0.25
MOST_KNOWN_SHARE = 0.6


def compile_fit(fit: Fit, corpus: Corpus, examples: Examples, classes: np.ndarray) -> Contents:
    weighting, options = fit.linear.weighting, fit.candidate
    settings = vars(options.weighting) | vars(options.linear) | {"prefixes": corpus.text.prefixes}
    share = known_share(corpus.counts, examples.rows, weighting, corpus.text, options.weighting)
    return Contents(
        classes=classes,
        text=corpus.text,
        values=weighting.values,
        normalises=weighting.normalises,
        intercepts=fit.linear.intercept,
        decision=fit.decision,
        known=(share, KNOWN_SLACK),
        table=build_table(*table_rows(fit.linear, corpus.counts)),
        about={"training": {"texts": np.bincount(examples.codes).tolist(), **settings}},
    )


class TableRows(NamedTuple):
    keys: np.ndarray
    norms: np.ndarray
    weights: np.ndarray | csr_array  # (n_keys, 2 * n_scores): for the whole text, then for its second half


def table_rows(fit: LinearFit, counts: Counts) -> TableRows:
    """A second-half column shares its twin's row. The twin is always kept, being at least as frequent."""
    keys, factors = counts.keys[fit.weighting.columns], fit.weighting.factors
    in_second_half = are_late(keys)
    row_keys, row_of = np.unique(keys & ~LATE, return_inverse=True)
    norms = np.zeros(len(row_keys), np.float32)
    norms[row_of[~in_second_half]] = fit.weighting.norms[~in_second_half]
    n_scores = len(fit.intercept)
    if isinstance(fit.coef, np.ndarray):
        weights = np.zeros((len(row_keys), 2 * n_scores), np.float32)
        weights.reshape(-1, n_scores)[2 * row_of + in_second_half] = (fit.coef * factors).T
        return TableRows(row_keys, norms, weights)
    entries = fit.coef.tocoo()
    places = row_of[entries.col], entries.row + n_scores * in_second_half[entries.col]
    listed = csr_array((entries.data * factors[entries.col], places), (len(row_keys), 2 * n_scores))
    return TableRows(row_keys, norms, listed)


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
