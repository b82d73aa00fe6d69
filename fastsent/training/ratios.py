"""Naive Bayes log-count ratios of one class against the rest, by which NBSVM scales the columns."""

from typing import NamedTuple

import numpy as np

from .._ext.sparse import log_count_ratio

WEAKEST_DAMPED_RATIO = 0.15


class Totals(NamedTuple):
    """The sums of all training rows."""

    by_column: np.ndarray
    overall: float
    n_seen: int  # columns that some row has

    @classmethod
    def of(cls, by_column: np.ndarray) -> "Totals":
        return cls(by_column, float(by_column.sum()), int(np.count_nonzero(by_column)))

    def narrowed_to(self, columns: np.ndarray) -> "Totals":
        """For the ratios of these columns alone. They must include every one that the class has."""
        return self._replace(by_column=self.by_column[columns])

    def ratios(self, inside: np.ndarray, alpha: float, is_damped: bool) -> np.ndarray:
        """From the sums of the class's own rows."""
        own, p_alpha, q_alpha = float(inside.sum()), alpha, alpha
        if is_damped:  # equal smoothing would make every rare feature look typical of a small class
            share = min(max(own / (self.overall or 1), 1e-6), 1 - 1e-6)
            p_alpha, q_alpha = 2 * alpha * share, 2 * alpha * (1 - share)
        p_norm, q_norm = p_alpha * self.n_seen + own, q_alpha * self.n_seen + max(0, self.overall - own)
        return log_count_ratio(inside, self.by_column, p_alpha, q_alpha, p_norm, q_norm)

    def scale(self, inside: np.ndarray, alpha: float, is_damped: bool) -> np.ndarray:
        """The ratios; or, damped, the signed roots of those that are not too weak."""
        ratios = self.ratios(inside, alpha, is_damped)
        if not is_damped:
            return ratios
        sizes = np.abs(ratios)
        sizes *= sizes >= WEAKEST_DAMPED_RATIO
        return np.copysign(np.sqrt(sizes, out=sizes), ratios, out=ratios)
