"""A small softmax layer over held-out margins. It is linear, so it folds into the model's weights."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# The priors' standard deviations. They hold the layer near the raw margins when there are few texts.
SHARPNESS_SPREAD, MIXING_SPREAD, OFFSET_SPREAD = 0.7, 0.15, 0.2


class Layer(NamedTuple):
    """Scores are ``margins @ mixing + offsets``, and probabilities the softmax of `sharpness` times those."""

    sharpness: float
    mixing: np.ndarray | None = None
    offsets: np.ndarray | None = None
    loss: float = np.inf  # on the held-out margins that it was fitted to

    def scores(self, margins: np.ndarray) -> np.ndarray:
        # einsum, unlike BLAS, adds in one order whatever the number of threads.
        mixed = margins if self.mixing is None else np.einsum("ij,jk->ik", margins, self.mixing)
        return mixed if self.offsets is None else mixed + self.offsets


def fit_layer(
    margins: np.ndarray, codes: np.ndarray, weights: np.ndarray, expected: float, shifts: bool, mixes: bool
) -> Layer:
    """Maximise the posterior; `expected` is the sharpness that the prior centres on."""
    n_rows, n_scores = margins.shape
    n_offsets, n_mixed = n_scores * shifts, n_scores**2 * mixes
    spreads = np.repeat([SHARPNESS_SPREAD, OFFSET_SPREAD, MIXING_SPREAD], [1, n_offsets, n_mixed])
    weights = weights / weights.mean()
    chosen = np.arange(n_rows), codes

    def unpack(steps: np.ndarray) -> Layer:
        (log_factor,), offsets, mixing = np.split(steps * spreads, [1, 1 + n_offsets])
        return Layer(
            float(expected * np.exp(log_factor)),
            np.eye(n_scores) + mixing.reshape(n_scores, n_scores) if mixes else None,
            offsets if shifts else None,
        )

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        layer = unpack(steps)
        sharpness = layer.sharpness
        logits = sharpness * layer.scores(margins)
        logs = log_softmax(np.hstack([np.zeros_like(logits), logits]) if n_scores == 1 else logits, axis=1)
        errors = np.exp(logs)
        errors[chosen] -= 1
        errors = errors[:, -n_scores:] * weights[:, None]
        slopes = [np.einsum("ik,ik->", errors, logits)[None]]
        slopes += [sharpness * errors.sum(axis=0)] if shifts else []
        slopes += [sharpness * np.einsum("ij,ik->jk", margins, errors).ravel()] if mixes else []
        return (steps**2).sum() / 2 - (weights * logs[chosen]).sum(), steps + np.concatenate(slopes) * spreads

    bounds = [(-20, 20)] * len(spreads)
    best = minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", bounds=bounds)
    return unpack(best.x)._replace(loss=float(best.fun))
