"""What an evaluation found, where a text has several labels."""

from functools import cached_property
from typing import Any

import numpy as np

from ..training.measures import ClassCounts, Measure
from . import curves
from .dataset import Codes
from .results import Result
from .scorers import measures_of


class MultiLabelResult(Result):
    """A `Result` for texts that have several labels each.

    `labels` and `predictions` hold a tuple for each text. `accuracy` is the share of texts with every label
    right. `margins` are the least distance of any label's score from its cut. `baselines` give every text the
    commonest label, or one at random. There is no `confusion`, and no text is judged as one answer, so there
    are no `confidences` and no `precision_by_share`; `min_probability` drops single labels from `predictions`.
    """

    is_multi_label = True

    @property
    def confusion(self) -> np.ndarray:
        raise AttributeError("With several labels a text there is no confusion matrix; see per_class.")

    @property
    def accuracy(self) -> float:
        return float(np.mean([self._count_errors(codes) == 0 for codes in self._predicted]))

    @property
    def answered(self) -> dict[str, float]:
        """The "share" of texts that get any label, and the "precision" of the labels given."""
        share = np.mean([codes.sum(axis=1) > 0 for codes in self._predicted])
        return {"share": float(share), "precision": self.averages["micro"]["precision"]}

    def precision_by_share(self) -> curves.Curve:
        raise ValueError("With several labels a text, each has its own cut; see precision_by_recall.")

    def mistakes(self, n: int = 20) -> np.ndarray:
        """The rows of the first repeat's `n` texts with the most wrong and missed labels, the surest first."""
        errors = self._count_errors(self._predicted[0])
        return np.lexsort((-self.margins[0], -errors))[: min(n, np.count_nonzero(errors))]

    @cached_property
    def _measured(self) -> tuple[Codes, np.ndarray]:
        return self._true[:, : len(self.classes)], np.arange(self._true.shape[0])

    def _count_errors(self, predicted: Codes) -> np.ndarray:
        return (predicted != self._measured[0]).sum(axis=1)

    def _overall(self, counts: ClassCounts) -> dict[str, float]:
        micro = {f"micro_{name}": value for name, value in measures_of(counts, "micro").items()}
        return {**micro, "macro_f1": float(Measure("f1", "macro").of_counts(counts))}

    def _own_fields(self) -> dict[str, Any]:
        ranks = range(1, self._ranking()[1].shape[1] + 1) if self.is_ranked else ()
        return {
            "precision_at": {k: self.precision_at(k) for k in ranks},
            "recall_at": {k: self.recall_at(k) for k in ranks},
        }

    def _note_on_unseen(self, names: str) -> str:
        return f"The scores leave out {len(self.unseen_labels):,} test label(s) that were never trained on: {names}."
