"""An SVM on more rows than LIBLINEAR should hold at once: a pass of block minimisation (Yu and others, 2010).

The rows are dealt into random blocks. For each in turn, the solver finds the least change to the weights that suits
it, so only one block is ever a matrix. Further passes come nearer to the whole solution, but are no more accurate.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from .._ext.sparse import sum_columns
from .._grouping import grouped
from ..features.automatic import is_auto
from ..features.counts import Counts
from ..features.weighting import Weighting
from .examples import Examples
from .linear import Hyperplane, LinearOptions, Problem, problems
from .matrices import narrowed_to, scaled_by, squared_length
from .solvers import solve

MOST_WHOLE_ENTRIES = 23_000_000  # a whole solve takes 36 bytes for each
BLOCK_ENTRIES = 3_000_000
LEAST_SHORTFALL = 0.01  # a row that is nearer than this to its margin, or past it, is left out

MatrixOf = Callable[[np.ndarray], csr_matrix]  # builds the given rows


def needs_blocks(options: LinearOptions, n_entries: int) -> bool:
    """One pass is enough at the automatic C, but not at every C. Plain ratios are the papers', and stay exact."""
    is_suited = options.algorithm in ("nbsvm", "svm") and options.is_damped and is_auto(options.C)
    return is_suited and n_entries > MOST_WHOLE_ENTRIES


def fit_in_blocks(
    weighting: Weighting, counts: Counts, examples: Examples, settings: Sequence[LinearOptions]
) -> Iterator[tuple[LinearOptions, Hyperplane]]:
    """As `fit_hyperplanes` on the examples' weighted matrix."""
    n_entries = np.diff(counts.indptr)[examples.rows]

    def presence_in(places: np.ndarray) -> np.ndarray:
        rows, weights = examples.rows[places], examples.weights[places]
        return sum_columns(*counts[:3], rows, weights, len(counts.keys), True)[weighting.columns]

    def matrix_of(places: np.ndarray) -> csr_matrix:
        return weighting.matrix(counts, examples.rows[places])

    for problem in problems(presence_in, examples.codes, examples.weights, settings[0]):
        for same_solution in grouped(settings, lambda options: options.solving).values():
            yield from problem.blend(_solve(matrix_of, n_entries, problem, same_solution[0]), same_solution)


def _solve(
    matrix_of: MatrixOf, n_entries: np.ndarray, problem: Problem, options: LinearOptions
) -> Hyperplane:
    """For the scaled matrix."""
    shuffled = np.random.default_rng(options.random_state).permutation(len(n_entries))
    n_blocks = min(n_entries.sum() // BLOCK_ENTRIES + 1, len(n_entries))
    blocks = [np.sort(rows) for rows in np.array_split(shuffled, n_blocks)]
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
