"""Fit the decision to held-out scores: move it to serve a measure, and find where to stop answering."""

import warnings
from dataclasses import replace

import numpy as np

from .._checks import wrong
from ..scoring.decision import Decision
from .measures import ClassCounts, Measure, measure_named

BALANCED_ACCURACY = Measure("recall", "macro")
LOG_ODDS_TRIED = np.linspace(-6, 6, 121)  # by which one class is favoured
PRIOR_POWERS_TRIED = np.linspace(-1.5, 1.5, 61)  # by which rare classes are
# A measure is ragged on few texts, so each trial is averaged with its neighbours.
SMOOTHING = np.array([1, 2, 3, 4, 3, 2, 1]) / 16


def measure_to_serve(scoring: object, classes: np.ndarray) -> Measure | None:
    """None for accuracy, which the most probable label serves as it is."""
    measure = measure_named(scoring, classes)
    if measure is None:
        named = f"f1:{classes.tolist()[-1]}"
        raise wrong(
            "scoring",
            scoring,
            f"'accuracy', 'balanced_accuracy', 'f1_macro', 'f1_weighted' or such as {named!r}",
        )
    if measure.average == "micro" or measure == Measure("recall", "weighted"):  # all equal to accuracy
        return None
    if measure.name != "f1" and measure != BALANCED_ACCURACY:
        raise ValueError(
            f"scoring={scoring!r} is best served by giving a class to every text or to hardly any; use an F1, "
            "'balanced_accuracy', or min_precision."
        )
    return measure


def tag_measure_to_serve(scoring: object, classes: np.ndarray) -> Measure | None:
    """None for accuracy, which a cut at a probability of 0.5 serves."""
    if scoring == "accuracy":
        return None
    measure = measure_named(scoring, classes)
    if measure is None or measure.name != "f1":
        raise wrong("scoring", scoring, "'f1_micro', 'f1_macro', 'f1_weighted', one label's F1 or 'accuracy'")
    return measure


def with_offsets(decision: Decision, measure: Measure, scores: np.ndarray, codes: np.ndarray) -> Decision:
    """Only one number is searched for, however many classes there are, so few texts cannot mislead it far."""
    n_classes = max(2, scores.shape[1])
    if measure.code is not None:
        trials = np.outer(LOG_ODDS_TRIED, np.arange(n_classes) == measure.code)
    else:
        log_shares = np.log(np.bincount(codes, minlength=n_classes) + 1.0)
        trials = np.outer(PRIOR_POWERS_TRIED, log_shares.mean() - log_shares)
    trials = (np.diff(trials) if n_classes == 2 else trials) / decision.slope
    decisions = [replace(decision, offsets=offsets) for offsets in trials]
    reached = np.array(
        [measure.of_counts(ClassCounts.of_codes(codes, each.codes(scores), n_classes)) for each in decisions]
    )
    return decisions[best_trial(reached, np.abs(trials).sum(axis=1))]


def best_trial(reached: np.ndarray, moves: np.ndarray) -> int:
    """Of trials in a row, the one that reaches most beside its neighbours; of equals, the least move."""
    smoothed = np.convolve(np.pad(reached, len(SMOOTHING) // 2, "edge"), SMOOTHING, "valid")
    best = np.flatnonzero(smoothed >= smoothed.max() - 1e-12)
    return int(best[moves[best].argmin()])


def with_cut(decision: Decision, min_precision: float, scores: np.ndarray, codes: np.ndarray) -> Decision:
    """Decline below the lowest probability at which the held-out answers are right often enough."""
    answers = decision.codes(scores)
    probabilities = decision.probabilities(scores)[np.arange(len(answers)), answers]
    return replace(decision, min_probability=lowest_cut(probabilities, answers == codes, min_precision))


def lowest_cut(probabilities: np.ndarray, are_right: np.ndarray, min_precision: float) -> float:
    """The precision must hold one standard error below its estimate, since the cut is chosen on the same texts."""
    order = np.argsort(-probabilities, kind="stable")
    cuts, n_answered = probabilities[order], np.arange(1, len(order) + 1)
    n_right = np.cumsum(are_right[order])
    wilson_bound = (n_right + 0.5 - np.sqrt(n_right * (1 - n_right / n_answered) + 0.25)) / (n_answered + 1)
    wilson_bound[:-1][cuts[:-1] == cuts[1:]] = 0  # no cut parts equal probabilities
    enough = np.flatnonzero(wilson_bound >= min_precision)
    if len(enough) == 0:
        warnings.warn(
            f"No cut gives min_precision={min_precision} on held-out texts; the most that they support is "
            f"{wilson_bound.max(initial=0):.3f}. The model will decline every text: lower "
            "min_precision, or add labels.",
            stacklevel=2,
        )
        return 1.0
    return 0.0 if enough[-1] == len(order) - 1 else float(cuts[enough[-1]])
