"""With several labels a text: fit each label's cut to its held-out log odds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import logit

from ..scoring.decision import Decision
from .deciding import best_trial, lowest_cut
from .held_out import HeldOut
from .measures import ClassCounts, Measure
from .tag_calibration import TagLayer

MICRO_F1 = Measure("f1", "micro")
MARGINS_TRIED = np.linspace(-1.2, 1.2, 121)  # by which every cut is moved at once
LOWEST_F1 = 0.1  # that a label is credited with; a lower cut would give it to texts at random
PRIOR_COUNT = 4  # a label's F1 is drawn towards that of all labels, as if by so many more texts


def decide_tags(
    measure: Measure | None, min_precision: float | None, layer: TagLayer, held_out: HeldOut
) -> Decision:
    scores, truth = layer.scores(held_out.margins), held_out.examples.codes.toarray()
    decision = Decision(layer.slope, is_multi_label=True)

    def counts_at(offsets: np.ndarray) -> ClassCounts:
        given = replace(decision, offsets=offsets).codes(scores)
        return ClassCounts((given & truth).sum(axis=0), truth.sum(axis=0), given.sum(axis=0))

    if measure is not None:
        # For micro-F1, one cut on the solver's margins does better than one on the probabilities.
        centre = -layer.shifts if measure == MICRO_F1 else _own_offsets(counts_at, truth.shape[1])
        trials = centre + np.outer(MARGINS_TRIED, layer.slopes)
        reached = np.array([measure.of_counts(counts_at(offsets)) for offsets in trials])
        decision = replace(decision, offsets=trials[best_trial(reached, np.abs(MARGINS_TRIED))])
    if min_precision is not None:
        given = decision.codes(scores)
        cut = lowest_cut(decision.probabilities(scores)[given], truth[given], min_precision)
        decision = replace(decision, min_probability=cut)
    return decision


def _own_offsets(counts_at: Callable[[np.ndarray], ClassCounts], n_labels: int) -> np.ndarray:
    """A label's best cut on calibrated probabilities is half of its best F1. That is steady even for a rare one."""
    offsets = np.ones(n_labels)
    for _ in range(3):  # each F1 depends on its cut, and the cut on the F1
        counts = counts_at(offsets)
        prior_hits = PRIOR_COUNT * MICRO_F1.of_counts(counts)
        f1 = (2 * counts.hits + prior_hits) / (counts.n_true + counts.n_predicted + PRIOR_COUNT)
        offsets = -logit(np.maximum(f1, LOWEST_F1) / 2)
    return offsets
