"""A small softmax layer over held-out margins. It is linear, so it folds into the model's weights."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..scoring.table import MOST_DENSE_SCORES
from .blas import one_blas_thread
from .held_out import HeldOut
from .linear import LinearOptions
from .linear_fit import LinearFit, Margins

USUAL_SLOPE = {"nbsvm": 3.0, "svm": 3.0, "nblr": 1.5, "lr": 1.5, "mnb": 0.3}
USUAL_VECTOR_WEIGHT = 4.0  # over the usual slope
# The priors' standard deviations. They hold the layer near the raw margins when there are few texts.
LOG_SLOPE_SPREAD, LOG_VECTOR_WEIGHT_SPREAD, MIXING_SPREAD, SHIFT_SPREAD = 0.7, 0.8, 0.15, 0.2
FURTHEST_STEP = 20  # in those deviations
CURVATURE_A_ROW = 0.3
FLAT = 0.01  # a gradient this small leaves a parameter about a hundredth of its standard error from its best


class Layer(NamedTuple):
    """Scores are ``margins @ mixing + shifts``, and probabilities the softmax of `slope` times those.

    The margins are those of the n-grams, plus `vector_weight` times those of any word vectors.
    """

    slope: float
    vector_weight: float
    mixing: np.ndarray | None = None
    shifts: np.ndarray | None = None
    loss: float = np.inf  # on the held-out margins that it was fitted to

    def scores(self, margins: Margins) -> np.ndarray:
        mixed = self.mix(margins.total(self.vector_weight))
        return mixed if self.shifts is None else mixed + self.shifts

    def mix(self, margins: np.ndarray) -> np.ndarray:
        # einsum, unlike BLAS, adds in one order whatever the number of threads.
        return margins if self.mixing is None else np.einsum("...j,jk->...k", margins, self.mixing)

    def fold_into(self, fit: LinearFit) -> LinearFit:
        """A fit whose margins are this layer's scores. Only dense weights are ever mixed."""
        coef = fit.coef if self.mixing is None else np.einsum("jk,ji->ki", self.mixing, fit.coef)
        vectors = fit.vectors and fit.vectors.times(self.vector_weight)
        vectors = vectors and vectors._replace(
            directions=self.mix(vectors.directions), pulls=self.mix(vectors.pulls)
        )
        return LinearFit(fit.weighting, coef, self.scores(Margins(fit.intercept)), vectors)


def calibrate(calibration: str | None, options: LinearOptions, held_out: HeldOut | None) -> Layer:
    usual_slope = USUAL_SLOPE[options.algorithm]
    if held_out is None:
        return Layer(usual_slope, USUAL_VECTOR_WEIGHT / usual_slope)
    n_classes = held_out.examples.n_classes
    # A class that was never held out would be shifted out of every answer.
    has_every_class = len(np.unique(held_out.examples.codes)) == n_classes
    does_shift = calibration == "layer" and has_every_class and options.fit_intercept
    return _fit_layer(held_out, usual_slope, does_shift, does_shift and 2 < n_classes <= MOST_DENSE_SCORES)


def _fit_layer(held_out: HeldOut, usual_slope: float, does_shift: bool, does_mix: bool) -> Layer:
    """Maximise the posterior. `steps` has each parameter in units of its prior's deviation."""
    margins, examples = held_out.margins, held_out.examples
    n_rows, n_scores = margins.of_ngrams.shape
    n_shifts, n_mixed = n_scores if does_shift else 0, n_scores**2 if does_mix else 0
    spreads = np.repeat(
        [LOG_SLOPE_SPREAD, LOG_VECTOR_WEIGHT_SPREAD, SHIFT_SPREAD, MIXING_SPREAD], [1, 1, n_shifts, n_mixed]
    )
    weights = examples.weights / examples.weights.mean()

    def layer_at(steps: np.ndarray) -> Layer:
        logs, shifts, mixing = np.split(steps * spreads, [2, 2 + n_shifts])
        return Layer(
            float(usual_slope * np.exp(logs[0])),
            float(USUAL_VECTOR_WEIGHT / usual_slope * np.exp(logs[1])),
            np.eye(n_scores) + mixing.reshape(n_scores, n_scores) if does_mix else None,
            shifts if does_shift else None,
        )

    def loss_and_gradient(steps: np.ndarray) -> tuple[float, np.ndarray]:
        layer = layer_at(steps)
        logits = layer.slope * layer.scores(margins)
        loss, errors = _cross_entropy(logits, examples.codes, weights)
        gradient = [np.einsum("ik,ik->", errors, logits)[None], np.zeros(1)]
        if margins.of_vectors is not None:
            gradient[1] += (
                layer.slope
                * layer.vector_weight
                * np.einsum("ik,ik->", errors, layer.mix(margins.of_vectors))
            )
        if does_shift:
            gradient.append(layer.slope * errors.sum(axis=0))
        if does_mix:
            gradient.append(
                layer.slope * np.einsum("ij,ik->jk", margins.total(layer.vector_weight), errors).ravel()
            )
        return (steps**2).sum() / 2 + loss, steps + np.concatenate(gradient) * spreads

    # L-BFGS takes a third of the steps if each parameter moves in units of its rough curvature.
    rows_behind = np.repeat(
        [n_rows, n_rows / 4, usual_slope**2 * n_rows / n_scores], [1, 1, n_shifts + n_mixed]
    )
    units = (1 + CURVATURE_A_ROW * rows_behind * spreads**2) ** -0.5

    def in_units(moves: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = loss_and_gradient(moves * units)
        return loss, gradient * units

    bounds = np.outer(FURTHEST_STEP / units, [-1, 1])
    with one_blas_thread():
        best = minimize(
            in_units, np.zeros(len(units)), jac=True, method="L-BFGS-B", bounds=bounds, options={"gtol": FLAT}
        )
    return layer_at(best.x * units)._replace(loss=float(best.fun))


def _cross_entropy(logits: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted sum over rows, and its gradient in the logits. Two classes have one logit, the second's."""
    truth = np.arange(len(codes)), codes
    errors = np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits.copy()
    errors -= errors.max(axis=1, keepdims=True)
    of_truth = errors[truth]
    sums = np.exp(errors, out=errors).sum(axis=1)
    errors *= (weights / sums)[:, None]
    errors[truth] -= weights
    return (weights * (np.log(sums) - of_truth)).sum(), errors[:, -logits.shape[1] :]
