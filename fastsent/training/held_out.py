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
    codes, groups = examples.codes, examples.groups
    n_groups = count_groups(codes, groups, examples.n_classes)
    n_folds = int(min(N_FOLDS, np.sort(n_groups)[-2]))
    if n_folds < 2:
        return
    # A class with fewer texts than folds is in every fold's training rows, and is never held out.
    fold_of = deal_folds(codes, groups, n_folds, seed)
    fold_of[np.isin(groups, groups[n_groups[codes] < n_folds])] = -1
    share = sampled_share(corpus, examples)
    wanted = ENOUGH_WITH_MANY_CLASSES if examples.n_classes > MOST_DENSE_SCORES else ENOUGH_TEXTS
    for fold in range(n_folds):
        kept, left_out = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        if len(left_out) == 0 or len(np.unique(codes[kept])) < examples.n_classes:
            continue
        if share < 1:
            yield Fold(_sample(kept, codes, share), _sample(left_out, codes, ENOUGH_TEXTS / len(left_out)))
            return
        yield Fold(kept, left_out)
        wanted -= len(left_out)
        if wanted <= 0:
            return


def _sample(places: np.ndarray, codes: np.ndarray, share: float) -> np.ndarray:
    """About this share of the places, with the first of each class."""
    chosen = np.random.default_rng(0).random(len(places)) < share
    chosen[np.unique(codes[places], return_index=True)[1]] = True
    return places[chosen]
