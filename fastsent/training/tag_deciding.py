"""With several labels a text: fit each label's cut to its held-out log odds."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from .._checks import wrong
from ..scoring.decision import Decision
from .deciding import best_trial, lowest_cut
from .measures import ClassCounts, Measure, measure_named

MICRO_F1 = Measure("f1", "micro")
SHIFTS_TRIED = np.linspace(-2, 2, 41)  # of every cut at once, in log odds
LOWEST_F1 = 0.1  # that a label is credited with; a lower cut would give it to texts at random
PRIOR_COUNT = 4  # a label's F1 is drawn towards that of all labels, as if by so many more texts
OWN_SHARE_FOR_MICRO = (
    0.5  # micro-F1 is nearly flat around one cut for all, and this finds more of the hard labels
)


def tag_measure_to_serve(scoring: object, classes: np.ndarray) -> Measure | None:
    """None for accuracy, which a cut at a probability of 0.5 serves."""
    if scoring == "accuracy":
        return None
    measure = measure_named(scoring, classes)
    if measure is None or measure.name != "f1":
        raise wrong("scoring", scoring, "'f1_micro', 'f1_macro', 'f1_weighted', one label's F1 or 'accuracy'")
    return measure


def with_tag_offsets(decision: Decision, measure: Measure, scores: np.ndarray, truth: np.ndarray) -> Decision:
    """With calibrated probabilities, the best cut is half of the best F1 (Lipton, Elkan and Naryanaswamy 2014).

    That gives even a rare label a steady cut of its own. One shift of them all is then searched for.
    """

    def counts_at(offsets: np.ndarray) -> ClassCounts:
        given = replace(decision, offsets=offsets).codes(scores)
        return ClassCounts((given & truth).sum(axis=0), truth.sum(axis=0), given.sum(axis=0))

    offsets = np.ones(truth.shape[1])
    for _ in range(3):  # each F1 depends on its cut, and the cut on the F1
        counts = counts_at(offsets)
        overall = MICRO_F1.of_counts(counts)
        own = (2 * counts.hits + PRIOR_COUNT * overall) / (counts.n_true + counts.n_predicted + PRIOR_COUNT)
        if measure == MICRO_F1:
            own = overall + OWN_SHARE_FOR_MICRO * (own - overall)
        offsets = -logit(np.maximum(own, LOWEST_F1) / 2)
    reached = np.array([measure.of_counts(counts_at(offsets + shift)) for shift in SHIFTS_TRIED])
    return replace(decision, offsets=offsets + SHIFTS_TRIED[best_trial(reached, np.abs(SHIFTS_TRIED))])


def with_tag_cut(decision: Decision, min_precision: float, scores: np.ndarray, truth: np.ndarray) -> Decision:
    """Withhold labels below the lowest probability at which those given to held-out texts are right often enough."""
    given = decision.codes(scores)
    cut = lowest_cut(decision.probabilities(scores)[given], truth[given], min_precision)
    return replace(decision, min_probability=cut)
