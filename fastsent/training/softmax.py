"""Softmax regression on soft targets, in which words share what they learn through their vectors."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

TOLERANCE = 5e-5  # a step that lowers the loss by less than this share of it is the last
MOST_STEPS = 200
REMEMBERED_STEPS = 5  # each costs two copies of the weights


class Block(NamedTuple):
    """Columns whose weights are partly one linear function of their vectors."""

    columns: np.ndarray
    vectors: np.ndarray  # float32, (n_columns, n_dimensions)


class Weights(NamedTuple):
    own: np.ndarray  # (n_columns, n_scores)
    shared: np.ndarray  # (n_dimensions, n_scores)
    intercept: np.ndarray  # (n_scores,)

    @classmethod
    def zeros(cls, n_columns: int, block: Block, n_scores: int) -> "Weights":
        shared = np.zeros((block.vectors.shape[1], n_scores))
        return cls(np.zeros((n_columns, n_scores)), shared, np.zeros(n_scores))

    def folded(self, block: Block) -> np.ndarray:
        """Each column's whole weight: float32, of shape (n_columns, n_scores)."""
        whole = self.own.astype(np.float32)
        whole[block.columns] += block.vectors @ self.shared.astype(np.float32)
        return whole


def cross_entropy(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted sum over rows, and its gradient in the scores. Two classes have one score, the second's."""
    logits = np.vstack([np.zeros(len(scores)), scores.T]) if scores.shape[1] == 1 else scores.T.copy()
    logs = log_softmax(logits, axis=0)  # with a class to a row, NumPy's loops run along the texts
    gradient = (np.exp(logs) - targets.T) * weights
    return -float((logs * targets.T * weights).sum(dtype=np.float64)), gradient[-scores.shape[1] :].T


def fit_softmax(
    matrix: csr_matrix,
    block: Block,
    targets: np.ndarray,
    weights: np.ndarray,
    C: float,
    start: Weights,
) -> Weights:
    """Minimise the cross-entropy plus the squares of all weights but the intercept, over 2 C."""
    parts = [start.own, start.shared, start.intercept[None]]
    bounds = np.cumsum([len(part) for part in parts])[:-1]
    # L-BFGS takes a fraction of the steps if each weight moves in units of its own curvature.
    squares = csr_matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).T @ weights
    spreads = [squares, squares[block.columns] @ block.vectors**2, [weights.sum()]]
    units = (0.25 * np.concatenate(spreads)[:, None] + 1 / C) ** -0.5

    def weights_at(steps: np.ndarray) -> Weights:
        own, shared, intercept = np.split(steps.reshape(len(units), -1) * units, bounds)
        return Weights(own, shared, intercept[0])

    def loss_and_gradient(steps: np.ndarray) -> tuple[float, np.ndarray]:
        at = weights_at(steps)
        loss, errors = cross_entropy(matrix @ at.folded(block) + at.intercept, targets, weights)
        by_column = matrix.T @ np.ascontiguousarray(errors, np.float32)
        by_dimension = block.vectors.T @ by_column[block.columns]
        penalised = np.vstack([at.own, at.shared, np.zeros_like(at.intercept)])
        gradient = np.vstack([by_column, by_dimension, errors.sum(axis=0)]) + penalised / C
        return loss + (penalised**2).sum() / (2 * C), (gradient * units).ravel()

    options = {"ftol": TOLERANCE, "maxiter": MOST_STEPS, "maxcor": REMEMBERED_STEPS}
    first = (np.vstack(parts) / units).ravel()
    return weights_at(minimize(loss_and_gradient, first, jac=True, method="L-BFGS-B", options=options).x)
