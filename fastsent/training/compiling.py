"""Fold a fit's weighting and weights into the one table that the scorer reads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._ext.vocabulary import Vocabulary
from ..features.counts import SECOND_HALF, Counts, are_in_second_half
from ..features.weighting import Survey
from ..scoring.contents import Contents, Evidence
from ..scoring.table import build_table
from .examples import Corpus, Examples
from .known import known_rule
from .linear_fit import LinearFit
from .pruning import are_prunable
from .trainer import Fit


def compile_fit(fit: Fit, corpus: Corpus, examples: Examples, classes: np.ndarray) -> Contents:
    weighting, vectors, options = fit.linear.weighting, fit.linear.vectors, fit.candidate
    settings = vars(options.weighting) | vars(options.linear) | {"prefixes": corpus.text.prefixes}
    settings["has_word_vectors"] = vectors is not None
    rows, class_sizes = table_rows(_without_pruned(fit.linear, corpus), corpus.counts), examples.class_sizes()
    return Contents(
        classes=classes,
        text=corpus.text,
        values=weighting.values,
        normalises=weighting.normalises,
        intercepts=fit.linear.intercept,
        decision=fit.decision,
        known=known_rule(
            corpus, examples, weighting, options.weighting, vectors and vectors.words.wordlist.sorted_keys
        ),
        table=build_table(*rows),
        about={"training": {"texts": class_sizes.tolist(), **settings}},
        evidence=Evidence.of(class_sizes, count_texts(rows.keys, corpus.counts, examples.rows)),
    )


class TableRows(NamedTuple):
    keys: np.ndarray
    norms: np.ndarray
    weights: np.ndarray | csr_array  # (n_keys, 2 * n_scores): for the whole text, then for its second half


def table_rows(fit: LinearFit, counts: Counts, is_for_corpus: bool = False) -> TableRows:
    """In the order of their keys. To score the corpus alone, the word vectors' other words need no rows."""
    rows = _ngram_rows(fit, counts)
    if fit.vectors is None:
        return rows
    wordlist = fit.vectors.words.wordlist
    words = wordlist.in_key_order
    words = words[np.isin(words, fit.vectors.words.numbers)] if is_for_corpus else words
    return add_rows(rows, wordlist.keys[words], fit.new_word_norm, fit.vectors.weigh(words))


def _without_pruned(fit: LinearFit, corpus: Corpus) -> LinearFit:
    if not isinstance(fit.coef, np.ndarray):
        return fit
    old = fit.weighting
    kept = ~are_prunable(corpus.counts.keys, corpus)[old.columns] | (old.norms != 0) | fit.coef.any(axis=0)
    weighting = replace(old, columns=old.columns[kept], totals=old.totals[kept], terms=old.terms[kept])
    return fit._replace(weighting=weighting, coef=fit.coef[:, kept])


def add_rows(rows: TableRows, keys: np.ndarray, norm: float, weights: np.ndarray | csr_array) -> TableRows:
    """With these weights for the whole text added. A key that had no row gets this `norm`."""
    all_keys, places = np.unique(np.concatenate([rows.keys, keys]), return_inverse=True)
    old, added = np.split(places, [len(rows.keys)])
    norms = np.full(len(all_keys), norm, np.float32)
    norms[old] = rows.norms
    shape = len(all_keys), rows.weights.shape[1]
    if isinstance(rows.weights, np.ndarray) and isinstance(weights, np.ndarray):
        sums = np.zeros(shape, np.float32)
        sums[added, : weights.shape[1]] = weights
        sums[old] += rows.weights
        return TableRows(all_keys, norms, sums)
    return TableRows(all_keys, norms, _spread(rows.weights, old, shape) + _spread(weights, added, shape))


def _spread(weights: np.ndarray | csr_array, places: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """With the rows at these ascending places."""
    listed, lengths = csr_array(weights), np.zeros(shape[0] + 1, np.int64)
    lengths[places + 1] = np.diff(listed.indptr)
    return csr_array((listed.data, listed.indices, np.cumsum(lengths)), shape)


def _ngram_rows(fit: LinearFit, counts: Counts) -> TableRows:
    """A second-half column shares its twin's row. The twin is always kept, being at least as frequent."""
    keys, factors = counts.keys[fit.weighting.columns], fit.weighting.factors
    in_second_half = are_in_second_half(keys)
    row_keys, row_of = np.unique(keys & ~SECOND_HALF, return_inverse=True)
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


def count_texts(keys: np.ndarray, counts: Counts, rows: np.ndarray) -> np.ndarray:
    """How many of these rows have each of the `keys`, which are distinct and need not be among the counts'."""
    columns, _, n_rows = Survey.of(counts, rows)
    places = Vocabulary(keys).columns_of(counts.keys[columns])[:, 0]
    frequencies = np.zeros(len(keys), np.int64)
    frequencies[places[places >= 0]] = n_rows[places >= 0]
    return frequencies
