"""The one splitter: stratified folds in which a group of texts, such as a text's copies, is never parted."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from .._ext.groups import place_groups


def deal_folds(targets: Any, groups: np.ndarray, n_folds: int, seed: Any) -> np.ndarray:
    """Each row's fold, from 0. It refuses nothing: a class with few groups is missing from some folds.

    Parameters
    ----------
    targets : ndarray of shape (n_rows,), or a dense or sparse matrix of shape (n_rows, n_labels)
        Each row's class as a number from 0, or an indicator of its labels.
    groups : ndarray of shape (n_rows,)
        Rows with the same number share a fold.
    n_folds : int
    seed : whatever `numpy.random.default_rng` takes

    Examples
    --------
    >>> deal_folds(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 8, 9, 10]), 2, seed=0).tolist()
    [0, 0, 1, 1, 0]
    """
    groups = np.unique(groups, return_inverse=True)[1]
    members, sizes = _count_members(targets, groups), np.bincount(groups)
    totals = np.bincount(members.indices, members.data, members.shape[1])
    # Large groups tend to go first, while the rest can still even things out; by size alone, every repeat
    # would have the same folds.
    order = np.argsort(-sizes * np.random.default_rng(seed).uniform(0.25, 1, len(sizes)))
    if targets.ndim == 1:
        turns = members.indices[members.indptr[:-1]]  # single texts follow class by class
    else:
        turns = np.minimum.reduceat(totals[members.indices], members.indptr[:-1])  # or the rarest label first
    order = order[np.argsort(np.where(sizes > 1, -1, turns)[order], kind="stable")]
    indptr, labels = members.indptr.astype(np.int64), members.indices.astype(np.int64)
    return place_groups(indptr, labels, members.data, totals, order, n_folds)[groups]


def count_groups(targets: Any, groups: np.ndarray, n_classes: int) -> np.ndarray:
    """For each class or label, the number of groups that have it: the most folds that can all test it."""
    members = _count_members(targets, np.unique(groups, return_inverse=True)[1])
    return np.bincount(members.indices, minlength=n_classes)[:n_classes]


def _count_members(targets: Any, groups: np.ndarray) -> csr_array:
    """How many rows with each label a group has. With an indicator, every row has one more label after the rest.

    That one keeps the folds of one size, and places the rows that have no other.
    """
    rows, labels = np.arange(len(groups)), targets
    if targets.ndim == 2:
        labelled, labels = targets.nonzero()
        rows, labels = np.append(labelled, rows), np.append(labels, np.full(len(groups), targets.shape[1]))
    return coo_array((np.ones(len(rows)), (groups[rows], labels))).tocsr()
