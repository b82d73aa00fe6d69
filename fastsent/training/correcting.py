"""The smallest change to a model's weights that makes it fit some texts: softmax regression from an offset."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from .logits import without_smallest

MOST_STEPS = 30
TOLERANCE = 1e-3  # of the first gradient's squared length
CLASSES_AT_ONCE = 32  # so that all weights of very many classes are never dense together


def correction(
    matrix: csr_array, logits: np.ndarray, codes: np.ndarray, weights: np.ndarray, variances: np.ndarray
) -> csr_array:
    """The most probable change, shape (n_columns, n_classes), where each column's has a prior of these variances.

    `logits` are the rows' before the change; a class at minus infinity takes no part. The change is
    ``variances * (matrix.T @ duals)``, and conjugate gradients find the duals, one for each row and class.
    """
    frequencies = np.bincount(matrix.indices, minlength=len(variances))
    used = np.flatnonzero(frequencies * variances)
    rows = matrix[:, used]
    spread = csr_array(rows.T.multiply(variances[used, None]), dtype=np.float32)

    def changes(duals: np.ndarray) -> Iterator[np.ndarray]:
        for first in range(0, duals.shape[1], CLASSES_AT_ONCE):
            yield spread @ duals[:, first : first + CLASSES_AT_ONCE].astype(np.float32)

    truth, weights = np.arange(len(codes)), weights[:, None]
    duals, moved = np.zeros(logits.shape), np.array(logits, np.float64)
    direction, direction_effect, last_effect = (np.zeros(logits.shape) for _ in range(3))
    sizes: list[float] = []
    for _ in range(MOST_STEPS):
        probabilities = softmax(moved, axis=1)
        descent = -weights * probabilities - duals
        descent[truth, codes] += weights[:, 0]
        effect = np.hstack([rows @ change for change in changes(descent)])  # on the logits
        sizes.append(float((descent * effect).sum()))
        if sizes[-1] <= TOLERANCE * sizes[0]:
            break
        # Polak and Ribière's rule.
        carried = max(0, sizes[-1] - (descent * last_effect).sum()) / sizes[-2] if len(sizes) > 1 else 0
        direction, direction_effect = descent + carried * direction, effect + carried * direction_effect
        step = _best_step(moved, duals, direction, direction_effect, codes, weights)
        duals += step * direction
        moved += step * direction_effect
        last_effect = effect
    placing = csr_array(
        (np.ones(len(used), np.float32), (used, np.arange(len(used)))), (len(variances), len(used))
    )
    return placing @ hstack(
        [without_smallest(csr_array(change), frequencies[used]) for change in changes(duals)], format="csr"
    )


def _best_step(
    logits: np.ndarray,
    duals: np.ndarray,
    direction: np.ndarray,
    effect: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Where the loss is least along the direction: Newton's steps, kept inside a bracket."""
    prior_curvature = (direction * effect).sum()
    fixed_slope = (duals * effect).sum() - (weights[:, 0] * effect[np.arange(len(codes)), codes]).sum()
    step, low, high = 0.0, 0.0, np.inf
    for _ in range(20):
        shares = softmax(logits + step * effect, axis=1) * effect
        means = shares.sum(axis=1, keepdims=True)
        slope = fixed_slope + step * prior_curvature + (weights * means).sum()
        curvature = (
            prior_curvature + (weights * ((shares * effect).sum(axis=1, keepdims=True) - means**2)).sum()
        )
        low, high = (step, high) if slope < 0 else (low, step)
        proposed = step - slope / curvature
        if abs(proposed - step) <= 0.1 * step:
            break
        step = proposed if low < proposed < high else (low + high) / 2
    return step
