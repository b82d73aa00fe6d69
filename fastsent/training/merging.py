"""Merge a trained model with what a sample of new texts teaches.

The result is a sum of four models on the same features, in amounts that are fitted out of fold:

- the start;
- a fresh fit on the new texts;
- their pool, which comes near one fit on the texts of both;
- the smallest correction that makes the start fit the new texts, in which a weight moves the less, the more
  texts have had its feature.

A model divides a text's score by one length, so the four share a mean of the start's and the fresh fit's norms.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from .._ext.common import WORD
from ..features.counts import kinds_of
from .correcting import correction
from .examples import Examples
from .held_out import Fold
from .logits import Features, Logits, interleave, squared, without_smallest
from .stacking import Stack, fit_stack

# Of the four, in the order above: where the new texts have the old ones' subject, and where they have another.
USUAL_IN_UPDATING, USUAL_IN_ADAPTING = np.array([0.0, 0.0, 0.75, 0.3]), np.array([0.5, 0.0, 0.5, 0.5])
# A fit learns about half of a feature's true weight from so many texts; from more if each has many features.
HALF_LEARNT, HALF_LEARNT_A_FEATURE = 7, 0.06
LEAST_NORM_SHARE = 0.3  # of the fresh fit, so that a text in the new subject's words alone has a length
MOST_NORM_SHARE = (
    0.9  # tried too for another subject, of which the start may know too little to give a length
)
ANOTHER_SUBJECT = 0.1  # the share of common words' use that differs, beyond chance, between two subjects
FEWEST_USES = 10  # seen and expected together, that make a word common
VARIANCE = 20.0  # of the correction to a text's logit, if the start has seen none of its features
FIRMNESS = 0.04  # what each text that had a feature adds to the precision of its weight
SECOND_HALF_VARIANCE = 0.25
MARGIN = 5.0  # by which a text's own class should lead, before the correction leaves it alone
# Updates add features for good, so past these sizes, or the size of either part, the least useful go.
MOST_KEYS, MOST_WEIGHTS = 400_000, 2_400_000


class Fresh(NamedTuple):
    """A fit on the new texts alone."""

    whole: Logits
    without_vectors: Logits

    def apply(self, method: Callable[..., Logits], argument: object) -> "Fresh":
        return Fresh(*(method(part, argument) for part in self))


class Terms(NamedTuple):
    usual_amounts: np.ndarray
    half_learnt: float
    norm_share: float  # the fresh fit's
    tilt: np.ndarray  # for each class, the part of the new texts' log odds that the model should not learn


class TriedTerms(NamedTuple):
    terms: Terms
    stack: Stack
    logits: np.ndarray  # of the held-out texts
    loss: float


class Merged(NamedTuple):
    model: Logits
    held_out: Examples
    logits: np.ndarray  # the held-out examples', for all of the model's classes


def merged(
    start: Logits,
    fit_afresh: Callable[[np.ndarray], Fresh],
    features: Features,
    examples: Examples,
    folds: list[Fold],
) -> Merged:
    """`fit_afresh` trains on the examples at the given places. Their codes are among the start's classes."""
    everything = np.arange(len(examples.codes))
    fresh = fit_afresh(everything)
    shared_classes = (start.class_sizes > 0) & (fresh.whole.class_sizes > 0)
    start = start.centred(shared_classes)
    old = start.on(features.keys)
    in_folds = [fit_afresh(fold.kept).apply(Logits.on, features.keys) for fold in folds]
    stretch = _stretch(old, [new.whole for new in in_folds], features, folds)
    fresh, *in_folds = (
        each.apply(Logits.centred, shared_classes).apply(Logits.stretched, stretch)
        for each in (fresh, *in_folds)
    )
    new = fresh.apply(Logits.on, features.keys)

    held = examples.take(np.concatenate([fold.left_out for fold in folds]))
    trials = []
    for terms in _possible_terms(old, new.whole, features, examples):
        in_each_fold = []
        for fold, in_fold in zip(folds, in_folds, strict=True):
            parts = _parts(old, in_fold, features, examples, fold.kept, terms)
            matrix = features.matrix(parts[0].norms, fold.left_out)
            in_each_fold.append([part.scores(matrix) for part in parts])
        scores = np.hstack(in_each_fold)
        stack, loss = fit_stack(scores, terms.tilt, held.codes, held.weights, terms.usual_amounts)
        trials.append(TriedTerms(terms, stack, stack.logits(scores), loss))
    terms, stack, held_logits, _ = min(trials, key=lambda trial: trial.loss)

    keys = np.union1d(start.keys, fresh.whole.keys)
    *_, change = _parts(old, new, features, examples, everything, terms)
    parts = [*_blends(start.on(keys), fresh.apply(Logits.on, keys), terms), change.on(keys)]
    weights = sum(
        np.float32(amount) * part.weights for amount, part in zip(stack.amounts, parts, strict=True)
    )
    intercepts = stack.logits(np.array([[part.intercepts] for part in parts]))[0]
    weights = without_smallest(weights, np.repeat(parts[0].frequencies, 2))
    model = replace(parts[0], weights=weights, intercepts=intercepts)
    return Merged(_bounded(model, start, fresh.whole), held, held_logits)


def _possible_terms(old: Logits, new: Logits, features: Features, examples: Examples) -> list[Terms]:
    """On one subject, classes are as common as in all texts so far; on another, as in the new texts."""
    n_old, n_new = old.class_sizes.sum(), new.class_sizes.sum()
    norm_share, tilt = max(LEAST_NORM_SHARE, n_new / (n_old + n_new)), np.zeros(old.n_classes)
    half_learnt = max(HALF_LEARNT, HALF_LEARNT_A_FEATURE * features.values.nnz / n_new)
    if _word_difference(old, new) > ANOTHER_SUBJECT:
        return [
            Terms(USUAL_IN_ADAPTING, half_learnt, share, tilt)
            for share in (norm_share, max(norm_share, MOST_NORM_SHARE))
        ]
    if np.ptp(examples.weights) == 0:  # weights say for themselves how much each class should count
        present = new.class_sizes > 0
        tilt[present] = np.log(new.class_sizes[present] / (old.class_sizes + new.class_sizes)[present])
    return [Terms(USUAL_IN_UPDATING, half_learnt, norm_share, tilt)]


def _word_difference(old: Logits, new: Logits) -> float:
    """How far the new texts' use of common words is from the old ones', less what chance gives: from 0 to 1."""
    ratio = new.class_sizes.sum() / old.class_sizes.sum()
    seen, expected = new.frequencies, old.frequencies * ratio
    is_common = (kinds_of(new.keys) == WORD) & (seen + expected >= FEWEST_USES * max(1, ratio))
    seen, expected = seen[is_common], expected[is_common]
    by_chance = np.sqrt((seen + expected) * (1 + ratio) / np.pi)  # the mean distance of two Poisson counts
    return float((np.abs(seen - expected) - by_chance).sum() / max(1, (seen + expected).sum()))


def _stretch(old: Logits, in_folds: list[Logits], features: Features, folds: list[Fold]) -> float:
    """What makes the fresh fit's lengths of unseen texts as large as the start's, so that their weights compare."""
    pairs = list(zip(in_folds, folds, strict=True))
    old_squares = sum(features.squared_lengths(old.norms, fold.left_out).sum() for fold in folds)
    new_squares = sum(features.squared_lengths(new.norms, fold.left_out).sum() for new, fold in pairs)
    return (
        float(np.sqrt(old_squares / new_squares)) if features.normalises and old_squares * new_squares else 1
    )


def _parts(
    old: Logits, new: Fresh, features: Features, examples: Examples, places: np.ndarray, terms: Terms
) -> list[Logits]:
    """The four models on the features' keys, from the examples at these places."""
    blends = _blends(old, new, terms)
    start, own = blends[0], examples.take(places)
    matrix = features.matrix(start.norms, places)
    logits = start.scores(matrix) + terms.tilt
    logits[np.arange(len(places)), own.codes] -= MARGIN
    logits[
        :, new.whole.class_sizes == 0
    ] = -np.inf  # that a class is absent this time is no reason to forget it
    # A feature that neither model kept, being rare or private, has a frequency of 0 and gets no weight here.
    rarity = np.log((start.class_sizes.sum() + 1) / (start.frequencies + 0.5)).clip(0.1) * (
        start.frequencies > 0
    )
    variances = interleave(rarity, SECOND_HALF_VARIANCE * rarity)
    variances *= VARIANCE / ((squared(matrix) @ variances).mean() or 1)
    variances /= 1 + FIRMNESS * interleave(old.frequencies, old.frequencies / 2)
    change = correction(matrix, logits, own.codes, own.weights, variances)
    return [*blends, replace(start, weights=change, intercepts=np.zeros(start.n_classes))]


def _blends(old: Logits, fresh: Fresh, terms: Terms) -> list[Logits]:
    """The start, the fresh fit and their pool. Each takes a class that it lacks from the other.

    A fit learns a share f / (f + half_learnt) of the weight of a feature that f of its texts have. So the pool
    averages the two weights of a common feature, and adds up those of a rare one. What word vectors give is a
    prior that both fits share, and is only averaged.
    """
    new, norm_share, half_learnt = fresh.whole, terms.norm_share, terms.half_learnt
    n_old, n_new = old.class_sizes.sum(), new.class_sizes.sum()
    both = replace(
        old,
        norms=(1 - norm_share) * old.norms + norm_share * new.norms,
        frequencies=old.frequencies + new.frequencies,
        class_sizes=old.class_sizes + new.class_sizes,
    )
    # The odds for the old weight are a factor for its key times one for its class.
    by_key = (old.frequencies + half_learnt) / (
        new.frequencies + 1e-6
    )  # never infinite, so a new class can win
    by_key[old.frequencies == 0] = n_old / n_new
    with np.errstate(divide="ignore"):
        by_class = (old.class_sizes / n_old) / (new.class_sizes / n_new)
    unlearnt = diags_array(np.repeat(half_learnt / (old.frequencies + half_learnt), 2))
    topped_up = replace(old, weights=old.weights + unlearnt @ fresh.without_vectors.weights)
    return [
        _completed(both, old, new),
        _completed(both, new, old),
        _average(both, topped_up, new, by_key, by_class),
    ]


def _completed(both: Logits, own: Logits, other: Logits) -> Logits:
    """One model's weights, with the other's for the classes that it lacks."""
    is_lacking, weights = own.class_sizes == 0, own.weights
    if is_lacking.any():
        weights = weights + other.weights @ diags_array(is_lacking.astype(np.float32))
    return replace(both, weights=weights, intercepts=np.where(is_lacking, other.intercepts, own.intercepts))


def _average(both: Logits, old: Logits, new: Logits, by_key: np.ndarray, by_class: np.ndarray) -> Logits:
    def new_shares(weights: csr_array) -> np.ndarray:
        by_entry = np.repeat(np.repeat(by_key, 2), np.diff(weights.indptr))
        return 1 / (1 + by_entry * by_class[weights.indices])

    step = new.weights - old.weights
    step.data *= new_shares(step)
    intercept_shares = 1 / (1 + by_class * old.class_sizes.sum() / new.class_sizes.sum())
    intercepts = old.intercepts + intercept_shares * (new.intercepts - old.intercepts)
    return replace(both, weights=old.weights + step, intercepts=intercepts)


def _bounded(model: Logits, *parts: Logits) -> Logits:
    """Without the keys that do least to the scores of texts like those seen so far."""
    most_keys = max(MOST_KEYS, *(len(part.keys) for part in parts))
    most_weights = max(MOST_WEIGHTS, *(part.weights.nnz for part in parts))
    effects = model.weights.power(2).sum(axis=1).reshape(-1, 2).sum(axis=1) * (model.frequencies + 1)
    order = np.argsort(-effects, kind="stable")[:most_keys]
    order = order[np.cumsum(np.diff(model.weights.indptr[::2])[order]) <= most_weights]
    return model if len(order) == len(model.keys) else model.on(model.keys[np.sort(order)])
