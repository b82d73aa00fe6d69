"""Counts as shares with their intervals."""

from typing import NamedTuple

import numpy as np

_Z = 1.959964  # for 95%


class Shares(NamedTuple):
    """Arrays of one shape. All but `texts` are NaN where no text was answered."""

    texts: np.ndarray
    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


def shares_of(texts: np.ndarray, answered: np.ndarray | int) -> Shares:
    """With Wilson's intervals, which hold for small counts and for shares near 0 or 1."""
    n = np.where(np.asarray(answered) > 0, answered, np.nan)
    share = texts / n
    middle = (texts + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * np.sqrt(texts * (1 - share) + _Z**2 / 4) / (n + _Z**2)
    return Shares(texts, share, np.clip(middle - margin, 0, share), np.clip(middle + margin, share, 1))
