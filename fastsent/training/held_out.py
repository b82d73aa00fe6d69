"""Margins for training texts from fits that did not see them. All that is fitted out of fold reads these."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..scoring.table import MOST_DENSE_SCORES
from .examples import Corpus, Examples, Unseen
from .fitting import fit_candidates
from .linear_fit import Margins
from .recipe import Candidate
from .splitting import count_groups, deal_folds

N_FOLDS = 5
ENOUGH_TEXTS = 4000  # more would not change the calibration
ENOUGH_WITH_MANY_CLASSES = 1000  # where each class costs a fit a fold
MOST_TAG_MARGINS = 1_000_000  # with several labels a text, no further fold is taken past these
MOST_FOLD_MARGINS = 2_000_000  # with thousands of classes, only so many of a fold's are worked out
FEWEST_TAGGED_TEXTS = 20  # on fewer, most labels would be held out whole
NEVER = -1  # the fold of a text that is not held out
MOST_ENTRIES = 5_000_000  # of a larger corpus, a sample of about this many is used


class Fold(NamedTuple):
    """Places among the examples."""

    kept: np.ndarray
    left_out: np.ndarray


class HeldOut(NamedTuple):
    examples: Examples
    margins: Margins


def hold_out(
    candidates: Sequence[Candidate], corpus: Corpus, examples: Examples, seed: int
) -> dict[Candidate, HeldOut]:
    """A candidate is missing if there are too few texts for folds, or if a fold leaves it no feature."""
    if not candidates or not (folds := list(folds_of(corpus, examples, seed))):
        return {}
    margins: dict[Candidate, list[Margins]] = {candidate: [] for candidate in candidates}
    for fold in folds:
        unseen = Unseen(corpus, examples.rows[fold.left_out])
        for candidate, fit in fit_candidates(candidates, corpus, examples.take(fold.kept)):
            margins[candidate].append(fit.separate_margins(unseen))
    held = examples.take(np.concatenate([fold.left_out for fold in folds]))
    return {
        candidate: HeldOut(held, _stacked(parts))
        for candidate, parts in margins.items()
        if len(parts) == len(folds)
    }


def sampled_share(corpus: Corpus, examples: Examples) -> float:
    """The share of the examples that the folds use."""
    return min(1.0, MOST_ENTRIES / max(1, corpus.n_features[examples.rows].sum()))


def _stacked(parts: list[Margins]) -> Margins:
    of_ngrams, of_vectors = zip(*parts, strict=True)
    return Margins(
        np.vstack(of_ngrams), None if any(part is None for part in of_vectors) else np.vstack(of_vectors)
    )


def folds_of(corpus: Corpus, examples: Examples, seed: int) -> Iterator[Fold]:
    """As many as hold out enough texts. A text's copies go where it goes, or it would look easy."""
    fold_of = _deal_tagged(examples, seed) if examples.is_multi_label else _deal(examples, seed)
    share, wanted = sampled_share(corpus, examples), ENOUGH_TEXTS
    if examples.is_multi_label:
        wanted = min(ENOUGH_TEXTS, MOST_TAG_MARGINS // examples.n_classes)
    elif examples.n_classes > MOST_DENSE_SCORES:
        wanted = ENOUGH_WITH_MANY_CLASSES
    for fold in np.unique(fold_of[fold_of != NEVER]):
        kept, left_out = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        if not examples.is_multi_label:
            left_out = left_out[:: len(left_out) * examples.n_scores // MOST_FOLD_MARGINS + 1]
        if share < 1:
            yield Fold(
                _sample(kept, examples, share), _sample(left_out, examples, ENOUGH_TEXTS / len(left_out))
            )
            return
        yield Fold(kept, left_out)
        wanted -= len(left_out)
        if wanted <= 0:
            return


def _deal(examples: Examples, seed: int) -> np.ndarray:
    """Each row's fold. Every fold's training rows have every class, so one with fewer texts than folds is in none."""
    codes, groups = examples.codes, examples.groups
    n_groups = count_groups(codes, groups, examples.n_classes)
    n_folds = int(min(N_FOLDS, np.sort(n_groups)[-2]))
    if n_folds < 2:
        return np.full(len(codes), NEVER)
    fold_of = deal_folds(codes, groups, n_folds, seed)
    fold_of[np.isin(groups, groups[n_groups[codes] < n_folds])] = NEVER
    for fold in range(n_folds):
        if len(np.unique(codes[fold_of != fold])) < examples.n_classes:
            fold_of[fold_of == fold] = NEVER
    return fold_of


def _deal_tagged(examples: Examples, seed: int) -> np.ndarray:
    """Each row's fold. A label that a fold's training rows lack is simply not found there."""
    if len(np.unique(examples.groups)) < FEWEST_TAGGED_TEXTS:
        return np.full(len(examples.rows), NEVER)
    return deal_folds(examples.codes, examples.groups, N_FOLDS, seed)


def _sample(places: np.ndarray, examples: Examples, share: float) -> np.ndarray:
    """About this share of the places, with the first of each class."""
    chosen = np.random.default_rng(0).random(len(places)) < share
    if not examples.is_multi_label:
        chosen[np.unique(examples.codes[places], return_index=True)[1]] = True
    return places[chosen]
