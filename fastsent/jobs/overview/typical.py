"""Each label's typical texts: those most like its others, from the half that the model is surer of."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...data._arrays import to_numpy
from .sampled import SampledTexts
from .tally import LONGEST_SAMPLED

_TYPICAL_TEXTS, _MOST_CANDIDATES = 3, 200  # for each label
_SHORT_QUOTE, _LONG_QUOTE = 60, 200  # characters; a text outside these must be all the more typical
_MOST_OVERLAP = 0.3  # of the features of two typical texts


class TypicalText(NamedTuple):
    text: str
    probability: float
    row: int  # in the input


def typical_texts(sample: SampledTexts) -> dict[int, list[TypicalText]]:
    """By the label's index, the most typical first."""
    probabilities, input_rows = to_numpy(sample.table["probability"]), to_numpy(sample.table["row"])
    lengths = np.array(list(map(len, sample.texts)))
    quotability = np.minimum(lengths / _SHORT_QUOTE, 1) / np.sqrt(np.maximum(lengths / _LONG_QUOTE, 1))
    found = {}
    for label, rows in sample.rows_of.items():
        merit = _likeness(sample, rows) * quotability[rows]
        is_unsure = probabilities[rows] < np.median(probabilities[rows])
        candidates = rows.start + np.lexsort([-merit, is_unsure])[:_MOST_CANDIDATES]
        found[label] = [
            TypicalText(_shortened(sample.texts[row]), float(probabilities[row]), int(input_rows[row]))
            for row in islice(_unlike_each_other(sample, candidates.tolist()), _TYPICAL_TEXTS)
        ]
    return found


def _likeness(sample: SampledTexts, rows: range) -> np.ndarray:
    """Each text's cosine with the sum of the others, but for a common factor. Rare features count more."""
    columns = sample.columns_in(rows)
    row = np.repeat(np.arange(len(rows)), np.diff(sample.counts.indptr[rows.start : rows.stop + 1]))
    _, feature, within = np.unique(columns, return_inverse=True, return_counts=True)
    squares = np.log1p(sample.n_answered / sample.n_texts_with[columns]) ** 2 * sample.is_ngram[columns]
    lengths = np.sqrt(np.bincount(row, squares, len(rows)))
    return np.bincount(row, squares * (within[feature] - 1), len(rows)) / np.maximum(lengths, 1e-9)


def _unlike_each_other(sample: SampledTexts, rows: list[int]) -> Iterator[int]:
    earlier: list[set[int]] = []
    for row in rows:
        features = set(sample.columns_in(range(row, row + 1)).tolist())
        if all(len(features & other) < _MOST_OVERLAP * len(features | other) for other in earlier):
            earlier.append(features)
            yield row


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SAMPLED else text[:LONGEST_SAMPLED] + "…"
