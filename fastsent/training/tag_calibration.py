"""With several labels a text: a sigmoid for each label over its held-out margins, folded into its weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import diags_array
from scipy.special import expit

from .blas import one_blas_thread
from .calibration import FURTHEST_STEP, USUAL_SLOPE, USUAL_VECTOR_WEIGHT
from .held_out import HeldOut
from .linear import LinearOptions
from .linear_fit import LinearFit, Margins

SLOPE, VECTOR_WEIGHT, SHIFT = range(3)  # the kinds of parameter; the first two are fitted as logarithms
# The priors' standard deviations, for what all labels share and for each label's own departure from that.
SHARED_SPREADS = np.array([0.7, 0.8, 1.0])
OWN_SPREADS = np.array([0.2, 0.0, 0.5])
BRIER_SCALE = 3.0  # makes that score about as large as the log loss, beside the priors

Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # with its slope in each logit


class TagLayer(NamedTuple):
    """A label's score is its log odds: ``slopes * (margins of n-grams + vector_weights * of vectors) + shifts``."""

    slopes: np.ndarray
    vector_weights: np.ndarray
    shifts: np.ndarray
    loss: float = np.inf  # on the held-out margins that it was fitted to

    @property
    def slope(self) -> float:
        """For the `Decision`, which has one for all labels."""
        return 1.0

    def scores(self, margins: Margins) -> np.ndarray:
        return self.slopes * margins.total(self.vector_weights) + self.shifts

    def fold_into(self, fit: LinearFit) -> LinearFit:
        """A fit whose margins are this layer's scores."""
        vectors = fit.vectors and fit.vectors.times(self.slopes * self.vector_weights)
        return LinearFit(
            fit.weighting, diags_array(self.slopes) @ fit.coef, self.scores(Margins(fit.intercept)), vectors
        )


def rough_tag_layer(
    calibration: str | None, options: LinearOptions, held_out: HeldOut | None, n_labels: int
) -> TagLayer:
    """With the parameters that all labels share, which are enough to choose among candidates.

    Log loss is swayed by the countless easy negatives. That suits probabilities, but how much the vectors
    count, and which candidate is best, should go by the texts near a cut, as the Brier score does.
    """
    usual = _usual_layer(options, n_labels)
    if held_out is None:
        return usual
    spreads = _spreads(calibration, options, n_labels) * (np.arange(1 + n_labels) == 0)
    return _fit_layer(usual, spreads, held_out, _brier_score)


def calibrate_tags(
    calibration: str | None, options: LinearOptions, held_out: HeldOut, rough: TagLayer
) -> TagLayer:
    """Each label's own slope and shift. The vectors count as in the rough layer."""
    usual = _usual_layer(options, len(rough.slopes))._replace(vector_weights=rough.vector_weights)
    spreads = _spreads(calibration, options, len(rough.slopes))
    spreads[VECTOR_WEIGHT] = 0
    return _fit_layer(usual, spreads, held_out, _log_loss)


def _usual_layer(options: LinearOptions, n_labels: int) -> TagLayer:
    slopes = np.full(n_labels, USUAL_SLOPE[options.algorithm])
    return TagLayer(slopes, USUAL_VECTOR_WEIGHT / slopes, np.zeros(n_labels))


def _spreads(calibration: str | None, options: LinearOptions, n_labels: int) -> np.ndarray:
    spreads = np.column_stack([SHARED_SPREADS, np.outer(OWN_SPREADS, np.ones(n_labels))])
    if calibration != "layer" or not options.fit_intercept:
        spreads[SHIFT] = 0
    return spreads


def _log_loss(logits: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.logaddexp(0, logits) - truth * logits, expit(logits) - truth


def _brier_score(logits: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    probabilities = expit(logits)
    gaps = probabilities - truth
    return BRIER_SCALE * gaps**2, 2 * BRIER_SCALE * gaps * probabilities * (1 - probabilities)


def _fit_layer(usual: TagLayer, spreads: np.ndarray, held_out: HeldOut, loss: Loss) -> TagLayer:
    """Maximise the posterior around the `usual` layer. A rare label has little say, and follows the others.

    `spreads` has a row for each kind of parameter, and a column for what is shared and then one for each label.
    """
    margins, truth = held_out.margins, held_out.examples.codes.toarray()
    weights = held_out.examples.weights / held_out.examples.weights.mean()

    def layer_at(steps: np.ndarray) -> TagLayer:
        moves = steps.reshape(spreads.shape) * spreads
        log_slopes, log_vector_weights, shifts = moves[:, :1] + moves[:, 1:]
        slopes = usual.slopes * np.exp(log_slopes)
        return TagLayer(slopes, usual.vector_weights * np.exp(log_vector_weights), usual.shifts + shifts)

    def loss_and_gradient(steps: np.ndarray) -> tuple[float, np.ndarray]:
        layer = layer_at(steps)
        logits = layer.scores(margins)
        losses, errors = loss(logits, truth)
        errors *= weights[:, None]
        own = np.zeros((len(spreads), truth.shape[1]))
        own[SLOPE] = np.einsum("ik,ik->k", errors, logits - layer.shifts)
        if margins.of_vectors is not None:
            own[VECTOR_WEIGHT] = (
                layer.slopes * layer.vector_weights * np.einsum("ik,ik->k", errors, margins.of_vectors)
            )
        own[SHIFT] = errors.sum(axis=0)
        gradient = np.column_stack([own.sum(axis=1), own]) * spreads
        return (steps**2).sum() / 2 + np.einsum("ik,i->", losses, weights), steps + gradient.ravel()

    bounds = [(-FURTHEST_STEP, FURTHEST_STEP)] * spreads.size
    with one_blas_thread():
        best = minimize(
            loss_and_gradient, np.zeros(spreads.size), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5
        )
    return layer_at(best.x)._replace(loss=float(best.fun))
