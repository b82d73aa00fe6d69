"""The one trainer. `Classifier.fit` gives it one recipe, and cross-validation a whole grid."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .._grouping import grouped
from ..features.weighting import NoFeaturesError
from ..scoring.decision import Decision
from .calibration import Layer, calibrate
from .deciding import with_cut, with_offsets
from .examples import Corpus, Examples
from .fitting import check_sizes, fit_candidates
from .held_out import HeldOut, hold_out, sampled_share
from .linear_fit import LinearFit
from .pruning import prune_ngrams
from .recipe import Candidate, Recipe
from .tag_calibration import TagLayer, calibrate_tags, rough_tag_layer
from .tag_deciding import decide_tags

MOST_MARGINS = 1 << 24  # held at once; a larger grid is taken in parts
VECTORS_HEAD_START, VECTORS_COST_A_TEXT = 3.0, 0.002  # in log loss


class Plan(NamedTuple):
    """What the held-out texts say that a recipe should do."""

    candidate: Candidate
    layer: Layer | TagLayer
    decision: Decision


class Fit(NamedTuple):
    candidate: Candidate
    linear: LinearFit  # with the layer folded in, so that its margins are the scores
    decision: Decision
    layer: Layer | TagLayer


def train(recipes: Iterable[Recipe], corpus: Corpus, examples: Examples) -> Iterator[tuple[Recipe, Fit]]:
    """Each distinct recipe with its fit, in any order. One that finds no features is left out."""
    size = max(1, MOST_MARGINS // (len(examples.rows) * examples.n_scores))
    for same_folds in grouped(dict.fromkeys(recipes), lambda recipe: recipe.seed).values():
        for start in range(0, len(same_folds), size):
            yield from _train_together(same_folds[start : start + size], corpus, examples)


def train_one(recipe: Recipe, corpus: Corpus, examples: Examples) -> Fit:
    for _, fit in train([recipe], corpus, examples):
        return fit
    raise NoFeaturesError


def refit(fit: Fit, recipe: Recipe, corpus: Corpus, examples: Examples) -> LinearFit:
    """On other examples, with the choices that held-out texts made for this fit."""
    for _, linear in fit_candidates([fit.candidate], corpus, examples):
        return _finished(linear, fit.layer, recipe, corpus, examples)
    raise NoFeaturesError


def _finished(
    linear: LinearFit, layer: Layer | TagLayer, recipe: Recipe, corpus: Corpus, examples: Examples
) -> LinearFit:
    linear = layer.fold_into(linear)
    return prune_ngrams(linear, corpus, examples) if recipe.prunes_ngrams else linear


def _train_together(
    recipes: list[Recipe], corpus: Corpus, examples: Examples
) -> Iterator[tuple[Recipe, Fit]]:
    check_sizes((each for recipe in recipes for each in recipe.candidates), corpus, examples)
    is_large = sampled_share(corpus, examples) < 1
    n_entries = int(corpus.n_features[examples.rows].sum())
    suited = {
        recipe: recipe.suited_to(corpus.text.language, is_large, len(examples.rows)).for_entries(n_entries)
        for recipe in recipes
    }
    tried = [
        candidate for recipe in suited.values() if recipe.needs_held_out for candidate in recipe.candidates
    ]
    held_out = hold_out(tried, corpus, examples, recipes[0].seed)
    plans = {recipe: _plan(suited[recipe], held_out, examples.n_classes) for recipe in recipes}
    recipes_of = grouped(recipes, lambda recipe: plans[recipe].candidate)
    for candidate, linear in fit_candidates(recipes_of, corpus, examples):
        for recipe in recipes_of[candidate]:
            _, layer, decision = plans[recipe]
            yield recipe, Fit(candidate, _finished(linear, layer, recipe, corpus, examples), decision, layer)


def _plan(recipe: Recipe, held_out: dict[Candidate, HeldOut], n_classes: int) -> Plan:
    held_out = held_out if recipe.needs_held_out else {}  # another recipe may have asked for them
    layers = {each: _calibrate(recipe, each, held_out.get(each), n_classes) for each in recipe.candidates}
    candidate = min(layers, key=lambda each: layers[each].loss + _handicap(each, held_out.get(each)))
    layer, own = layers[candidate], held_out.get(candidate)
    if isinstance(layer, TagLayer) and own is not None:
        layer = calibrate_tags(recipe.calibration, candidate.linear, own, layer)
    return Plan(candidate, layer, _decide(recipe, layer, own))


def _calibrate(
    recipe: Recipe, candidate: Candidate, held_out: HeldOut | None, n_classes: int
) -> Layer | TagLayer:
    if recipe.is_multi_label:
        return rough_tag_layer(recipe.calibration, candidate.linear, held_out, n_classes)
    return calibrate(recipe.calibration, candidate.linear, held_out)


def _handicap(candidate: Candidate, held_out: HeldOut | None) -> float:
    """Few texts cannot show that word vectors help, and they nearly always do; on many they must earn their rows."""
    if candidate.word_vectors is None or held_out is None:
        return 0.0
    return VECTORS_COST_A_TEXT * len(held_out.examples.rows) - VECTORS_HEAD_START


def _decide(recipe: Recipe, layer: Layer | TagLayer, held_out: HeldOut | None) -> Decision:
    if held_out is None:
        if recipe.min_precision is not None:
            raise ValueError(
                "min_precision is fitted on held-out texts, and there are too few distinct ones."
            )
        return Decision(layer.slope, is_multi_label=recipe.is_multi_label)
    if isinstance(layer, TagLayer):
        return decide_tags(recipe.measure, recipe.min_precision, layer, held_out)
    return decide(recipe, layer.slope, layer.scores(held_out.margins), held_out.examples.codes)


def decide(recipe: Recipe, slope: float, scores: np.ndarray, codes: np.ndarray) -> Decision:
    """The decision that the recipe asks for, from held-out texts' scores and classes."""
    decision = Decision(slope)
    if recipe.measure is not None:
        decision = with_offsets(decision, recipe.measure, scores, codes)
    if recipe.min_precision is not None:
        decision = with_cut(decision, recipe.min_precision, scores, codes)
    return decision
