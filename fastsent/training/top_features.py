"""Each class's most telling n-grams. They are named during the fit, because the texts are not kept."""

from typing import Any

import numpy as np

from ..features.counts import PREFIX, Counts, are_late, kinds_of
from ..features.extractor import Extractor
from ..features.names import first_rows, name_keys
from .linear_fit import LinearFit

MOST_TOP_FEATURES = 100


def name_top_features(
    fit: LinearFit, counts: Counts, extractor: Extractor, texts: list[Any]
) -> list[list[tuple[str, float]]]:
    keys = counts.keys[fit.weighting.columns]
    factors = fit.weighting.factors * (~are_late(keys) & (kinds_of(keys) != PREFIX))
    tops = []
    for coef in [-fit.coef[0], fit.coef[0]] if len(fit.intercept) == 1 else fit.coef:
        worth = (coef if isinstance(coef, np.ndarray) else coef.toarray().ravel()) * factors
        best = np.flatnonzero(worth > 0)
        if len(best) > MOST_TOP_FEATURES:
            best = best[np.argpartition(-worth[best], MOST_TOP_FEATURES)[:MOST_TOP_FEATURES]]
        tops.append(sorted(zip(worth[best].tolist(), best.tolist(), strict=True), reverse=True))
    columns = sorted({column for top in tops for _, column in top})
    rows = first_rows(counts, fit.weighting.columns[columns])
    name_of = dict(zip(columns, name_keys(extractor, texts, keys[columns], rows).to_list(), strict=True))
    return [[(name_of[column], worth) for worth, column in top] for top in tops]
