"""An SVM on more rows than LIBLINEAR should hold at once: a pass of block minimisation (Yu and others, 2010).

The rows are dealt into random blocks. For each in turn, the solver finds the least change to the weights that suits
it, so only one block is ever a matrix. Further passes come nearer to the whole solution, but are no more accurate.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from .._grouping import grouped
from ..features.automatic import is_auto
from .linear import Codes, Hyperplane, LinearOptions, Problem, problems
from .matrices import column_sums, narrowed_to, scaled_by, squared_length
from .solvers import solve

MOST_WHOLE_ENTRIES = 24_000_000  # a whole solve takes 36 bytes for each
BLOCK_ENTRIES = 4_000_000
LEAST_SHORTFALL = 0.01  # a row that is nearer than this to its margin, or past it, is left out

MatrixOf = Callable[[np.ndarray], csr_matrix]  # builds the given rows


def needs_blocks(options: LinearOptions, n_entries: int) -> bool:
    """One pass is enough at the automatic C, but not at every C. The steps suit only the squared hinge."""
    return n_entries > MOST_WHOLE_ENTRIES and options.algorithm in ("nbsvm", "svm") and is_auto(options.C)


def fit_in_blocks(
    matrix_of: MatrixOf,
    n_entries: np.ndarray,
    codes: Codes,
    weights: np.ndarray,
    settings: Sequence[LinearOptions],
) -> Iterator[tuple[LinearOptions, Hyperplane]]:
    """As `fit_hyperplanes`. `n_entries` says about how many each row has."""

    def sums_of(rows: np.ndarray) -> np.ndarray:
        return sum(
            column_sums(matrix_of(block), np.arange(len(block)), weights[block], settings[0].is_damped)
            for block in _split(rows, n_entries)
        )

    for problem in problems(sums_of, codes, weights, settings[0]):
        for same_solution in grouped(settings, lambda options: options.solving).values():
            yield from problem.blend(_solve(matrix_of, n_entries, problem, same_solution[0]), same_solution)


def _split(rows: np.ndarray, n_entries: np.ndarray) -> list[np.ndarray]:
    """Into blocks of about one size, with a few rows each at least."""
    n_blocks = min(n_entries[rows].sum() // BLOCK_ENTRIES, len(rows) // 8) + 1
    return np.array_split(rows, n_blocks)


def _solve(
    matrix_of: MatrixOf, n_entries: np.ndarray, problem: Problem, options: LinearOptions
) -> Hyperplane:
    """For the scaled matrix."""
    n_rows = len(problem.target)
    shuffled = np.random.default_rng(options.random_state).permutation(n_rows)
    blocks = [np.sort(rows) for rows in _split(shuffled, n_entries)]
    C, bias = options.cost_and_bias(
        lambda: squared_length(scaled_by(matrix_of(blocks[0]), problem.scale)) / len(blocks[0])
    )
    signs, costs = np.where(problem.target, 1.0, -1.0), C * problem.weights
    coef = np.zeros(1 + len(problem.scale))  # the constant feature's is first
    for rows in blocks:
        matrix, used = narrowed_to(matrix_of(rows), np.arange(len(rows)))
        matrix, columns = scaled_by(matrix, np.append(bias, problem.scale[used])), np.append(0, used + 1)
        shortfalls = 1 - signs[rows] * (matrix @ coef[columns])
        coef[columns] += _least_change(matrix, signs[rows], costs[rows], shortfalls, options)
    return Hyperplane(coef[1:], coef[0] * bias)


def _least_change(
    matrix: csr_matrix, signs: np.ndarray, costs: np.ndarray, shortfalls: np.ndarray, options: LinearOptions
) -> np.ndarray:
    """The SVM whose rows ask for these margins, and not for 1.

    LIBLINEAR knows only 1, but to ask m of a row is to ask 1 of the row over m, at m² times the cost.
    """
    rows = np.flatnonzero(shortfalls > LEAST_SHORTFALL)
    if len(rows) == 0:
        return np.zeros(matrix.shape[1])
    # Only a row times its sign matters. The first is given both ways, at half its cost, so that two classes occur.
    rows = np.append(rows[0], rows)
    factors, costs = signs[rows] / shortfalls[rows], costs[rows] * shortfalls[rows] ** 2
    factors[0] *= -1
    costs[:2] /= 2
    matrix = matrix[rows]
    matrix.data *= factors.repeat(np.diff(matrix.indptr))
    target = np.arange(len(rows)) > 0
    return solve(
        matrix, target, costs, logistic=False, C=1.0, bias=0.0, tol=options.tol, seed=options.random_state
    )[0]
