"""An SVM on more rows than LIBLINEAR should hold at once, by block minimisation (Yu, Hsieh, Chang and Lin, 2010).

The weights are a sum of the rows, each times its dual variable. Each step solves for one block's variables while
the others stay as they are, so only that block is ever a matrix.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, diags_array, hstack

from .._grouping import grouped
from ..features.automatic import is_auto
from .linear import Codes, Hyperplane, LinearOptions, Problem, problems
from .matrices import column_sums, narrowed_to, scaled_by, squared_length
from .solvers import solve

MOST_WHOLE_ENTRIES = 24_000_000  # a whole solve takes 36 bytes for each
BLOCK_ENTRIES = 3_000_000
N_PASSES = 3
LEAST_SHORTFALL = 0.01  # a row that is nearer than this to its margin, or past it, is left out of a step
PROBE = 1e-4  # too small a value to change the solution

MatrixOf = Callable[[np.ndarray], csr_matrix]  # builds the given rows


def needs_blocks(options: LinearOptions, n_entries: int) -> bool:
    """A few passes are enough at the automatic C, but not at every C. The steps suit only the squared hinge."""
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
    random, n_rows = np.random.default_rng(options.random_state), len(problem.target)
    blocks = [
        np.sort(rows) for _ in range(N_PASSES) for rows in _split(random.permutation(n_rows), n_entries)
    ]
    C, bias = options.cost_and_bias(
        lambda: squared_length(scaled_by(matrix_of(blocks[0]), problem.scale)) / len(blocks[0])
    )
    signs, duals = np.where(problem.target, 1.0, -1.0), np.zeros(n_rows)
    scale, coef = (
        np.append(bias, problem.scale),
        np.zeros(1 + len(problem.scale)),
    )  # the constant feature is first
    for rows in blocks:
        matrix, columns = narrowed_to(matrix_of(rows), np.arange(len(rows)))
        columns = np.append(0, columns + 1)
        matrix = scaled_by(matrix, scale[columns])
        of_others = coef[columns] - duals[rows] @ matrix
        block = _Block(matrix, signs[rows], C * problem.weights[rows], 1 - signs[rows] * (matrix @ of_others))
        duals[rows] = block.solve(options)
        coef[columns] = of_others + duals[rows] @ matrix
    return Hyperplane(coef[1:], coef[0] * bias)


class _Block(NamedTuple):
    matrix: csr_matrix
    signs: np.ndarray
    costs: np.ndarray
    shortfalls: np.ndarray  # what each row's margin lacks of 1 under the other blocks' weights

    def solve(self, options: LinearOptions) -> np.ndarray:
        """Each row's dual variable, times its sign.

        LIBLINEAR asks a margin of 1 of every row. One of m is the same as 1 for the row over m, at m² times the cost.
        It does not tell its dual variables, so each row gets a column of its own, whose weight shows that row's.
        """
        duals, rows = np.zeros(len(self.signs)), np.flatnonzero(self.shortfalls > LEAST_SHORTFALL)
        if len(rows) < 2:
            return duals
        target = np.arange(len(rows)) % 2 == 1  # only sign times row matters, and this way both classes occur
        factors = np.where(target, 1, -1) * self.signs[rows] / self.shortfalls[rows]
        matrix = hstack(
            [self.matrix[rows], diags_array(np.full(len(rows), PROBE), format="csr")], format="csr"
        )
        matrix.data *= factors.repeat(np.diff(matrix.indptr))
        costs = self.costs[rows] * self.shortfalls[rows] ** 2
        coef, _ = solve(
            matrix, target, costs, logistic=False, C=1.0, bias=0.0, tol=options.tol, seed=options.random_state
        )
        duals[rows] = coef[-len(rows) :] / PROBE
        return duals
