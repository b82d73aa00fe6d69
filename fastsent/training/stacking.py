"""How much each of several models' logits should count, from texts that none of them saw."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..scoring.table import MOST_DENSE_SCORES

# The priors' standard deviations. Many classes have few held-out texts each.
AMOUNT_SPREAD, SHIFT_SPREAD, SHIFT_SPREAD_OF_MANY = 0.4, 0.7, 0.2


class Stack(NamedTuple):
    amounts: np.ndarray  # one for each model, none below 0
    shifts: np.ndarray  # one for each class

    def logits(self, parts: np.ndarray) -> np.ndarray:
        """From shape (n_models, n_texts, n_classes)."""
        return np.einsum("m,mik->ik", self.amounts, parts) + self.shifts


def fit_stack(
    parts: np.ndarray, tilt: np.ndarray, codes: np.ndarray, weights: np.ndarray, usual: np.ndarray
) -> tuple[Stack, float]:
    """Maximise the posterior, whose prior centres on the `usual` amounts; also give the least loss.

    `tilt` is added to each class's logit in this fit alone.
    Only the classes among `codes` compete, since any other would be shifted out of every answer.
    """
    classes, codes = np.unique(codes, return_inverse=True)
    shifts, parts = np.zeros(parts.shape[2]), parts[:, :, classes]
    shift_spread = SHIFT_SPREAD_OF_MANY if len(classes) > MOST_DENSE_SCORES else SHIFT_SPREAD
    spreads = np.repeat([AMOUNT_SPREAD, shift_spread], [len(usual), len(classes)])
    weights, truth = weights / weights.mean(), (np.arange(len(codes)), codes)

    def stack_at(steps: np.ndarray) -> Stack:
        changes, own_shifts = np.split(steps * spreads, [len(usual)])
        return Stack(usual + changes, own_shifts)

    def loss_and_gradient(steps: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(stack_at(steps).logits(parts) + tilt[classes], axis=1)
        errors = np.exp(logs)
        errors[truth] -= 1
        errors *= weights[:, None]
        gradient = np.append(np.einsum("mik,ik->m", parts, errors), errors.sum(axis=0))
        return (steps**2).sum() / 2 - (weights * logs[truth]).sum(), steps + gradient * spreads

    bounds = [(-amount / AMOUNT_SPREAD, None) for amount in usual] + [(None, None)] * len(classes)
    best = minimize(loss_and_gradient, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", bounds=bounds)
    amounts, shifts[classes] = stack_at(best.x)
    return Stack(np.maximum(amounts, 0), shifts), float(best.fun)
