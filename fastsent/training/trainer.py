"""Train on some rows of a counted corpus: weigh, solve and calibrate. Cross-validation uses it too."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.model_selection import StratifiedKFold

from .._checks import one_of
from ..features.counts import Counts, originals
from ..features.weighting import NoFeaturesError, Weighting, WeightingOptions, fit_weighting
from ..scoring.format import MOST_BYTES
from ..scoring.table import MOST_DENSE_SCORES
from .calibration import Layer, fit_layer
from .linear import LinearOptions, fit_rows

CALIBRATIONS = ("layer", "temperature", None)
N_FOLDS = 5
ENOUGH_HELD_OUT = 4000  # texts; more would not change the layer
MOST_CALIBRATION_ENTRIES = 5_000_000  # a larger corpus calibrates on a sample of about this many
PRUNED_SHARE = 0.01
USUAL_SHARPNESS = {"nbsvm": 3.0, "svm": 3.0, "nblr": 1.5, "lr": 1.5, "mnb": 0.3}


@dataclass(frozen=True)
class Recipe:
    """Every checked setting that comes after the features are counted."""

    weighting: WeightingOptions
    linear: LinearOptions
    calibration: str | None
    rival: "Recipe | None" = None  # takes this one's place if, with few classes, it calibrates better

    def __post_init__(self) -> None:
        one_of("calibration", self.calibration, CALIBRATIONS)


class Fit(NamedTuple):
    recipe: Recipe
    weighting: Weighting
    coef: np.ndarray | csr_array  # (n_scores, n_columns); sparse once pruned
    intercept: np.ndarray
    sharpness: float

    def scores(self, counts: Counts, rows: np.ndarray) -> np.ndarray:
        """Shape (n_rows, n_scores)."""
        products = self.weighting.matrix(counts, rows) @ self.coef.T
        return (products if isinstance(products, np.ndarray) else products.toarray()) + self.intercept


def prepare(
    recipe: Recipe, counts: Counts, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> tuple[Weighting, Callable[[], Fit]]:
    """All of a fit that reads the counts, and a function that does the rest: the caller may free them first.

    `codes` and `weights` go with `rows`. No weight is 0, and every class up to codes.max() has a row.
    """

    def layer_of(recipe: Recipe) -> Layer:
        def margins_of(kept: np.ndarray, left: np.ndarray) -> np.ndarray:
            raw = Recipe(recipe.weighting, recipe.linear, None)
            return prepare(raw, counts, rows[kept], codes[kept], weights[kept])[1]().scores(
                counts, rows[left]
            )

        return calibrate(recipe, counts, rows, codes, weights, margins_of)

    weighting, is_pruned = fit_weighting(recipe.weighting, counts, rows, codes), prunes(recipe.linear, codes)
    if not is_pruned:
        _check_size(int(np.count_nonzero(weighting.terms[:, 1])), int(codes.max()) + 1)
    layer = layer_of(recipe)
    if (
        recipe.rival
        and codes.max() < MOST_DENSE_SCORES
        and (other := layer_of(recipe.rival)).loss < layer.loss
    ):
        recipe, layer = recipe.rival, other
        weighting = fit_weighting(recipe.weighting, counts, rows, codes)
    solved = fit_rows(weighting.matrix(counts, rows), codes, weights, recipe.linear)
    return weighting, partial(_finish, recipe, weighting, solved, is_pruned, layer)


def _check_size(n_features: int, n_classes: int) -> None:
    """Of a table that is not pruned. Only naive Bayes on very many classes comes near the limit."""
    if (size := 8 * n_features * (n_classes + 1 if n_classes > 2 else 2)) > MOST_BYTES:
        raise ValueError(
            f"A model of {n_features:,} features and {n_classes:,} classes would take {size >> 30} GiB, past the "
            f"limit of {MOST_BYTES >> 30} GiB; lower max_features, or use an algorithm other than 'mnb'."
        )


def _finish(
    recipe: Recipe,
    weighting: Weighting,
    solved: Iterable[tuple[np.ndarray, float]],
    is_pruned: bool,
    layer: Layer,
) -> Fit:
    rows, intercepts = zip(*((pruned(row) if is_pruned else row, bias) for row, bias in solved), strict=True)
    coef = vstack(rows, format="csr") if is_pruned else np.array(rows)
    if layer.mixing is not None:
        coef = np.einsum("jk,ji->ki", layer.mixing, coef)
    return Fit(recipe, weighting, coef, layer.scores(np.array([intercepts]))[0], layer.sharpness)


def prunes(options: LinearOptions, codes: np.ndarray) -> bool:
    return codes.max() >= MOST_DENSE_SCORES and options.algorithm != "mnb"


def pruned(coef: np.ndarray) -> csr_array:
    """Without the smallest weights, which together hold PRUNED_SHARE of the sum of squares."""
    squares = coef**2
    ascending = np.sort(squares)
    sums = np.cumsum(ascending)
    kept = np.flatnonzero(
        (squares >= ascending[np.searchsorted(sums, PRUNED_SHARE * sums[-1])]) & (coef != 0)
    )
    return csr_array((coef[kept], kept, [0, len(kept)]), (1, len(coef)))


def calibrate(
    recipe: Recipe,
    counts: Counts,
    rows: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    margins_of: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> Layer:
    """`margins_of(kept, left)` fits on the first places in `rows`, and gives the margins of the second."""
    usual = USUAL_SHARPNESS[recipe.linear.algorithm]
    if recipe.calibration is None:
        return Layer(usual)
    # A text's copies go where it goes: a held-out text that was also trained on would look easy.
    original = originals(counts, rows)
    distinct = np.unique(original)
    sizes = np.bincount(codes[distinct], minlength=codes.max() + 1)
    n_folds = int(min(N_FOLDS, np.sort(sizes)[-2]))
    if n_folds < 2:
        return Layer(usual)
    # A class with fewer texts than folds is in every fold's training rows, and is never held out.
    rare = original[sizes[codes] < n_folds]
    common = distinct[sizes[codes[distinct]] >= n_folds]
    share = MOST_CALIBRATION_ENTRIES / max(1, np.diff(counts.indptr)[rows].sum())
    enough = ENOUGH_HELD_OUT // (4 if len(sizes) > MOST_DENSE_SCORES else 1)  # each class is a fit a fold
    folds = StratifiedKFold(n_folds, shuffle=True, random_state=recipe.linear.random_state)
    margins, held_out = [], []
    for _, fold in folds.split(common, codes[common]):
        is_left = np.isin(original, np.setdiff1d(common[fold], rare))
        kept, left = np.flatnonzero(~is_left), np.flatnonzero(is_left)
        if share < 1:
            kept, left = (
                _sample(kept, codes, share),
                _sample(left, codes, ENOUGH_HELD_OUT / max(1, len(left))),
            )
        try:
            margins.append(margins_of(kept, left))
        except NoFeaturesError:
            return Layer(usual)
        held_out.append(left)
        if sum(map(len, held_out)) >= enough * (share >= 1):
            break
    held = np.concatenate(held_out)
    if len(held) == 0:
        return Layer(usual)
    shifts = recipe.calibration == "layer" and len(rare) == 0 and recipe.linear.fit_intercept
    mixes = shifts and 2 < len(sizes) <= MOST_DENSE_SCORES
    return fit_layer(np.vstack(margins), codes[held], weights[held], usual, shifts, mixes)


def _sample(places: np.ndarray, codes: np.ndarray, share: float) -> np.ndarray:
    """About this share of the places, with the first of each class."""
    chosen = np.random.default_rng(0).random(len(places)) < share
    chosen[np.unique(codes[places], return_index=True)[1]] = True
    return places[chosen]
