"""What happens as a cut moves: precision against recall, and precision against the share of texts answered."""

from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
    """A point for each distinct cut, from the highest down. What is at or above a cut is taken."""

    cuts: np.ndarray
    precision: np.ndarray
    share: np.ndarray  # the recall, or the share of texts answered

    @property
    def area(self) -> float:
        """Of precision against recall, this is the average precision."""
        return float(np.diff(self.share, prepend=0) @ self.precision)


def precision_by_recall(strengths: np.ndarray, is_right: np.ndarray, n_true: int) -> Curve:
    cuts, n_taken, n_right = _count_above_cuts(strengths, is_right)
    return Curve(cuts, n_right / n_taken, n_right / max(1, n_true))


def precision_by_share(strengths: np.ndarray, is_right: np.ndarray) -> Curve:
    cuts, n_taken, n_right = _count_above_cuts(strengths, is_right)
    return Curve(cuts, n_right / n_taken, n_taken / max(1, len(strengths)))


def _count_above_cuts(
    strengths: np.ndarray, is_right: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cuts, places, counts = np.unique(strengths, return_inverse=True, return_counts=True)
    return cuts[::-1], counts[::-1].cumsum(), np.bincount(places, is_right, len(cuts))[::-1].cumsum()
