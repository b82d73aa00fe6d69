"""Fold a fit's weighting and weights into the one table that the scorer reads."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._ext.sparse import survey_columns
from ..features.counts import LATE, Counts, are_late
from ..scoring.contents import Contents, Evidence
from ..scoring.table import build_table
from .examples import Corpus, Examples
from .fitting import LinearFit
from .known import known_rule
from .trainer import Fit


def compile_fit(fit: Fit, corpus: Corpus, examples: Examples, classes: np.ndarray) -> Contents:
    weighting, options = fit.linear.weighting, fit.candidate
    settings = vars(options.weighting) | vars(options.linear) | {"prefixes": corpus.text.prefixes}
    rows, class_sizes = table_rows(fit.linear, corpus.counts), np.bincount(examples.codes)
    return Contents(
        classes=classes,
        text=corpus.text,
        values=weighting.values,
        normalises=weighting.normalises,
        intercepts=fit.linear.intercept,
        decision=fit.decision,
        known=known_rule(corpus, examples, weighting, options.weighting),
        table=build_table(*rows),
        about={"training": {"texts": class_sizes.tolist(), **settings}},
        evidence=Evidence.of(class_sizes, count_texts(rows.keys, corpus.counts, examples.rows)),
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


def count_texts(keys: np.ndarray, counts: Counts, rows: np.ndarray) -> np.ndarray:
    """How many of these rows have each of the `keys`, which are distinct and need not be among the counts'."""
    columns, _, n_rows = survey_columns(counts.indptr, counts.columns, counts.counts, rows, len(counts.keys))
    _, among_keys, among_columns = np.intersect1d(keys, counts.keys[columns], True, return_indices=True)
    frequencies = np.zeros(len(keys), np.int64)
    frequencies[among_keys] = n_rows[among_columns]
    return frequencies
