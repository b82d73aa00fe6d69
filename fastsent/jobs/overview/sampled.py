"""The features of a tally's sample, from which phrases and typical texts are chosen."""

from itertools import pairwise

import numpy as np

from ..._ext.common import PREFIX
from ...data._arrays import to_numpy
from ...features.counts import are_in_second_half, count_features, kinds_of
from ...features.extractor import extractor_of
from ...models.model import Model
from .tally import ANY, DECLINED, Tally


class SampledTexts:
    """The sample, a text to a row and a feature to a column.

    Attributes
    ----------
    rows_of : dict
        The range of rows of each label's index, for the labels that have texts.
    is_ngram : ndarray of shape (n_columns,)
        False for prefixes and for the second half's features.
    n_texts_with : ndarray of shape (n_columns,)
        An estimate for all of the answered texts, and not only the sample.
    """

    def __init__(self, model: Model, tally: Tally) -> None:
        self.table, self.totals = tally.sample.kept(), tally.totals
        self.n_answered = int(self.totals[ANY] - self.totals[DECLINED])
        self.texts = self.table["text"].to_pylist()
        self.extractor = extractor_of(model.contents.text)
        self.counts = counts = count_features(self.extractor, self.texts)
        self.is_ngram = ~are_in_second_half(counts.keys) & (kinds_of(counts.keys) != PREFIX)

        labels = to_numpy(self.table["label"])
        bounds = np.searchsorted(labels, np.arange(len(model.classes) + 1)).tolist()
        self.rows_of = {
            label: range(*ends) for label, ends in enumerate(pairwise(bounds)) if ends[0] < ends[1]
        }
        # A sampled text stands for more texts if its label is common. One with two labels had two chances.
        stands_for = self.totals[labels] / np.bincount(labels)[labels] / to_numpy(self.table["n_labels"])
        self.n_texts_with = np.bincount(
            counts.columns, np.repeat(stands_for, np.diff(counts.indptr)), len(counts.keys)
        )

    def columns_in(self, rows: range) -> np.ndarray:
        """Each row's features in turn."""
        return self.counts.columns[self.counts.indptr[rows.start] : self.counts.indptr[rows.stop]]
