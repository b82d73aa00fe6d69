"""Each class's most telling n-grams. They are named during the fit, because the texts are not kept."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from .._ext.common import PREFIX
from ..features.counts import Counts, are_in_second_half, kinds_of
from ..features.extractor import extractor_of
from ..features.names import first_rows, name_keys
from ..features.phrases import written_phrases
from .examples import Corpus
from .linear_fit import LinearFit

MOST_TOP_FEATURES = 100
SAMPLED_ENTRIES = (
    100_000  # a phrase's commonest spelling is looked for in texts with about this many features
)

Ranking = list[tuple[str, float]]  # names with their weights, best first


class TopFeatures(NamedTuple):
    """A ranking for each class."""

    as_stems: list[Ranking]
    as_written: list[Ranking]


def name_top_features(fit: LinearFit, corpus: Corpus, texts: list[Any], n_classes: int) -> TopFeatures:
    counts, extractor = corpus.counts, extractor_of(corpus.text)
    tops = list(_best_columns(fit, counts, n_classes))
    columns = np.array(sorted({column for top in tops for column, _ in top}), np.int64)
    keys, rows = (
        counts.keys[fit.weighting.columns[columns]],
        first_rows(counts, fit.weighting.columns[columns]),
    )
    sample = np.union1d(rows, np.arange(0, len(texts), len(counts.columns) // SAMPLED_ENTRIES + 1))

    def rankings(names: list[Any]) -> list[Ranking]:
        name_of = dict(zip(columns.tolist(), names, strict=True))
        return [[(name_of[column], worth) for column, worth in top] for top in tops]

    written = rankings(written_phrases(extractor, [texts[row] for row in sample], keys))
    return TopFeatures(
        rankings(name_keys(extractor, texts, keys, rows).to_list()), list(map(_distinct, written))
    )


def _best_columns(fit: LinearFit, counts: Counts, n_classes: int) -> Iterator[list[tuple[int, float]]]:
    """For each class, the fit's columns of whole-text n-grams that weigh most for it, with those weights."""
    by_class = fit.coef if len(fit.intercept) == n_classes else [-fit.coef[0], fit.coef[0]]
    for columns, coef in _weights_above_0(by_class):
        keys = counts.keys[fit.weighting.columns[columns]]
        is_unlisted = are_in_second_half(keys) | (kinds_of(keys) == PREFIX)
        worth = np.where(is_unlisted, 0, coef * fit.weighting.factors[columns])
        best = np.flatnonzero(worth > 0)
        if len(best) > MOST_TOP_FEATURES:
            best = best[np.argpartition(-worth[best], MOST_TOP_FEATURES)[:MOST_TOP_FEATURES]]
        best = best[np.lexsort((best, worth[best]))[::-1]]
        yield list(zip(columns[best].tolist(), worth[best].tolist(), strict=True))


def _weights_above_0(by_class: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each class's columns and their weights, from dense or sparse rows."""
    if issparse(by_class):
        for start, end in pairwise(by_class.indptr):
            places = start + np.flatnonzero(by_class.data[start:end] > 0)
            yield by_class.indices[places], by_class.data[places]
    else:
        for coef in by_class:
            columns = np.flatnonzero(coef > 0)
            yield columns, coef[columns]


def _distinct(ranking: Ranking) -> Ranking:
    """Without the features that have no phrase, or the phrase of a better one."""
    weight_of: dict[str, float] = {}
    for phrase, weight in ranking:
        if phrase is not None:
            weight_of.setdefault(phrase, weight)
    return list(weight_of.items())
