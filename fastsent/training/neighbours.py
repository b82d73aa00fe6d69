"""Many classes, each solved against the rows that resemble it, so that the work goes by the class's own size.

An SVM's weights depend only on the rows inside its margin, and few that are unlike a class lie there. A random
sample stands in for those. Many small problems are solved as one, since a call to scikit-learn has a fixed cost.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from .._ext.sparse import scale_columns, sum_columns, take_rows
from .._threads import map_in_order
from ..features.weighting import as_matrix
from .linear import Codes, Hyperplane, LinearOptions, members_of
from .matrices import column_sums
from .ratios import Totals
from .solvers import QUICK_ENTRIES, solve


class Reach(NamedTuple):
    """A class's neighbours are a share of all rows, within limits for each row of its own."""

    share: float
    fewest: int
    most: int

    def count_near(self, n_own: int, n_rows: int) -> int:
        return min(max(int(self.share * n_rows), self.fewest * n_own), self.most * n_own) + SPARE_ROWS


# A class need only beat the others, but a tag must stay under its cut in every text that lacks it.
OF_CLASSES, OF_TAGS = Reach(0.05, 5, 30), Reach(0.2, 10, 100)
SAMPLED = 0.25  # other rows for each of its own
SPARE_ROWS = 20  # more of both kinds, which matter to the smallest classes
MOST_SPREAD = (
    100  # a feature leads to neighbours if at least one in this many of its occurrences is the class's
)
BATCH_ENTRIES = 300_000  # so that the solver's rows stay in the cache


def can_use_neighbours(options: LinearOptions) -> bool:
    """Every row counts in the logistic loss and in naive Bayes. Plain ratios are the papers', and stay exact."""
    return options.is_solver_alone and options.is_damped and not options.is_logistic


def fit_among_neighbours(
    matrix: csr_matrix, codes: Codes, weights: np.ndarray, settings: Sequence[LinearOptions], n_threads: int
) -> Iterator[tuple[LinearOptions, Hyperplane]]:
    """As `fit_hyperplanes`. One thread prepares a batch while another solves one; the batches are always the same."""
    rows, members = _Rows(matrix, weights, OF_TAGS if codes.ndim == 2 else OF_CLASSES), members_of(codes)
    n_rows = len(weights)
    sizes = np.array([min(n_rows, len(own) + rows.reach.count_near(len(own), n_rows)) for own in members])
    entries = sizes * (matrix.nnz / n_rows + 1)
    starts = np.flatnonzero(np.diff(entries.cumsum() // BATCH_ENTRIES, prepend=-1)).tolist()
    batches = [members[start:end] for start, end in zip(starts, [*starts[1:], len(members)], strict=True)]
    if len(batches) == 1 or entries.max() > 2 * QUICK_ENTRIES:  # Ctrl-C has to wait for a thread's batch
        n_threads = 1
    for options in settings:
        for planes in map_in_order(partial(_fit_batch, rows, options), batches, n_threads):
            yield from ((options, plane) for plane in planes)


class _Part(NamedTuple):
    """One class's problem, as scaled CSR arrays in which column 0 is the constant feature."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    target: np.ndarray
    costs: np.ndarray  # C times each row's weight
    columns: np.ndarray  # the whole matrix's number for each after the first
    scale: np.ndarray


class _Rows:
    """The training rows, with what all classes need to know of them."""

    def __init__(self, matrix: csr_matrix, weights: np.ndarray, reach: Reach) -> None:
        self.weights, self.n_columns, self.reach = weights, matrix.shape[1], reach
        self.totals = Totals.of(column_sums(matrix, np.arange(len(weights)), weights, presence=True))
        self.by_row, self.by_column = (
            (each.indptr.astype(np.int64), each.indices, each.data) for each in (matrix, matrix.tocsc())
        )

    def part(self, own: np.ndarray, options: LinearOptions) -> _Part:
        """For the class that has these rows, which are some but not all."""
        (data, indices, indptr), own_columns = take_rows(*self.by_row, own, self.n_columns)
        own_rows = indptr, indices, data, np.arange(len(own)), self.weights[own], 1 + len(own_columns)
        inside, values = sum_columns(*own_rows, True)[1:], sum_columns(*own_rows)[1:]
        likeness = self._likeness(own_columns, inside, values, options.alpha)
        rows, stands_for = self._choose(own, likeness, options.random_state)

        (data, indices, indptr), columns = take_rows(*self.by_row, rows, self.n_columns)
        scale = np.ones(1 + len(columns))
        if options.uses_ratios:  # the class's rows come first, and so do its columns
            inside = np.append(inside, np.zeros(len(columns) - len(inside)))
            scale[1:] = self.totals.narrowed_to(columns).scale(inside, options.alpha, is_damped=True)
        data, indices, indptr = scale_columns(indptr, indices, data, scale)
        constants = indptr[:-1]
        data[constants] = 0
        C, bias = options.cost_and_bias(
            lambda: (np.add.reduceat(data**2, constants) * stands_for).sum() / len(self.weights)
        )
        data[constants] = scale[0] = bias
        target, costs = np.arange(len(rows)) < len(own), C * stands_for * self.weights[rows]
        return _Part(data, indices, indptr, target, costs, columns, scale)

    def _likeness(
        self, columns: np.ndarray, inside: np.ndarray, values: np.ndarray, alpha: float
    ) -> np.ndarray:
        """Each row's score under a guess at the class's weights, from its sums of presence and of values."""
        totals = self.totals.narrowed_to(columns)
        ratios = totals.ratios(inside, alpha, is_damped=True)
        telling = np.flatnonzero((ratios > 0) & (inside > 0) & (totals.by_column <= MOST_SPREAD * inside))
        # An SVM's weights grow far more slowly with a feature's frequency than a centroid's do.
        guess = ratios[telling] * values[telling] / inside[telling] ** 0.75
        return sum_columns(*self.by_column, columns[telling], guess, len(self.weights))

    def _choose(self, own: np.ndarray, likeness: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The class's rows, the nearest others and a sample of the rest; and how many rows each stands for."""
        n_rows = len(likeness)
        n_near = min(self.reach.count_near(len(own), n_rows), n_rows - len(own))
        likeness[own] = -1
        alike = likeness[likeness > 0]
        least = np.partition(alike, -n_near)[-n_near] if len(alike) > n_near else 0
        near, far = np.flatnonzero(likeness > least), np.flatnonzero((likeness >= 0) & (likeness <= least))
        n_sampled = min(len(far), n_near - len(near) + int(SAMPLED * len(own)) + SPARE_ROWS)
        sampled = np.random.default_rng([seed, own[0]]).choice(far, n_sampled, replace=False)
        stands_for = np.repeat([1, len(far) / max(1, n_sampled)], [len(own) + len(near), n_sampled])
        return np.concatenate([own, near, sampled]), stands_for


def _fit_batch(rows: _Rows, options: LinearOptions, members: list[np.ndarray]) -> list[Hyperplane]:
    """A label that is on every row or on none has a constant score."""
    planes = [Hyperplane(np.empty(0), 1.0 if len(own) else -1.0, np.empty(0, np.int64)) for own in members]
    parts = {i: rows.part(own, options) for i, own in enumerate(members) if 0 < len(own) < len(rows.weights)}
    for i, plane in zip(parts, _solve_together(list(parts.values()), options), strict=True):
        planes[i] = plane
    return planes


def _solve_together(parts: list[_Part], options: LinearOptions) -> Iterator[Hyperplane]:
    """No two parts share a row or a column of the one problem, so its solution is each one's own."""
    if not parts:
        return
    first_columns = np.cumsum([0, *(len(part.scale) for part in parts)]).tolist()
    matrix = as_matrix(
        np.concatenate([part.data for part in parts]),
        np.concatenate([part.indices + first for part, first in zip(parts, first_columns, strict=False)]),
        np.concatenate([[0], *(np.diff(part.indptr) for part in parts)]).cumsum(),
        first_columns[-1],
    )
    coef, _ = solve(
        matrix,
        np.concatenate([part.target for part in parts]),
        np.concatenate([part.costs for part in parts]),
        logistic=False,
        C=1.0,
        bias=0.0,
        tol=options.tol,
        seed=options.random_state,
    )
    for part, own in zip(parts, np.split(coef, first_columns[1:-1]), strict=True):
        unscaled = own * part.scale
        yield Hyperplane(unscaled[1:], unscaled[0], part.columns)
