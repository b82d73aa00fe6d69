"""Train many settings of `Classifier` on the same rows, and do no piece of work twice.

Texts are counted once for each set of text options. On a split, a matrix is built once for each weighting,
scaled once for each algorithm, and solved once for each C, bias and tolerance; beta needs no solver.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin

from ..features.counts import Counts, count_features, lengths_of, without_rare
from ..features.extractor import Extractor
from ..features.options import TextOptions
from ..features.settings import are_short, is_auto
from ..features.weighting import fit_weighting
from ..models.classifier import Classifier
from ..scoring.decision import Decision
from ..training.calibration import Layer
from ..training.linear import LinearOptions, Problem, fit_rows, problems, scaled_by
from ..training.trainer import Fit, Recipe, calibrate, prepare, pruned, prunes
from ..training.weights import relative_weights
from .folds import Dataset

Item = TypeVar("Item")
MOST_MARGINS = 1 << 24  # held at once; a larger grid is taken in parts


class _Setting(NamedTuple):
    classifier: Classifier
    recipe: Recipe
    # Settings that agree on the first share counts and weights; on the second, also the scaled matrices;
    # and on the third, also the solver's result.
    corpus: Hashable
    problem: Hashable
    solution: Hashable


def _reads_texts(classifier: Classifier) -> tuple[bool, bool]:
    return is_auto(classifier.language), is_auto(classifier.prefixes)


def _setting(classifier: Classifier, is_short: bool) -> _Setting:
    recipe = classifier.recipe(is_short)
    automatic = _reads_texts(classifier), is_auto(classifier.stemmer)
    corpus = classifier.text_options(None), automatic, repr(classifier.class_weight)
    problem = recipe.weighting, replace(recipe.linear, C=1, beta=1, fit_intercept=True, tol=1, random_state=0)
    return _Setting(classifier, recipe, corpus, problem, replace(recipe.linear, beta=1))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> Iterable[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()


class SharedTrainer:
    """Gives what `classifiers[i].fit` on the training rows would answer on the test rows."""

    def __init__(self, classifiers: Sequence[Classifier], data: Dataset) -> None:
        self.settings = [[_setting(each, is_short) for each in classifiers] for is_short in (False, True)]
        self.data, self.lengths = data, lengths_of(data.texts)
        self.counts: dict[TextOptions, tuple[Counts, Counts]] = {}
        self.least = min(min(each.recipe.weighting.min_count) for half in self.settings for each in half)
        # Counted here, the arrays are shared by all workers. Each split still settles "auto" on its own rows.
        for first, *_ in _grouped(range(len(classifiers)), lambda i: self.settings[0][i].corpus):
            self._counts(classifiers[first], np.arange(len(data.codes)))
        if not any(any(_reads_texts(classifier)) for classifier in classifiers):
            self.data = data._replace(texts=None)

    def _counts(self, classifier: Classifier, rows: np.ndarray) -> tuple[Counts, Counts]:
        """All counts, and those that remain without the features that no split can find often enough."""
        texts = self.data.texts
        options = classifier.text_options(texts and [texts[row] for row in rows.tolist()])
        if options not in self.counts:
            counts = count_features(Extractor(options), texts)
            self.counts[options] = counts, without_rare(counts, self.least)
        return self.counts[options]

    def fits(
        self, which: Iterable[int], train: np.ndarray, test: np.ndarray
    ) -> Iterator[tuple[int, Any, Any]]:
        """For each of these settings, in any order: its number, a function that fits it, and its input for `test`."""
        settings = self.settings[are_short(self.lengths[train])]
        classes, codes = self.data.classes, self.data.codes[train]
        step = max(1, MOST_MARGINS // (len(self.data.codes) * (len(classes) - 1)))
        for group in _grouped(which, lambda i: settings[i].corpus):
            classifier = settings[group[0]].classifier
            weights = relative_weights(None, classifier.class_weight, classes, codes)
            rows, weights = train[weights > 0], weights[weights > 0]
            split = *self._counts(classifier, rows), self.data.codes, rows, weights, test
            for i in (i for i in group if settings[i].recipe.rival):
                yield i, partial(_Answers, _Alone([settings[i]], *split), 0, classes), test
            shareable = [i for i in group if not settings[i].recipe.rival]
            for alike in _grouped(shareable, lambda i: settings[i].problem):
                alike = [i for same in _grouped(alike, lambda i: settings[i].solution) for i in same]
                for start in range(0, len(alike), step):
                    part = alike[start : start + step]
                    batch = _Batch([settings[i] for i in part], *split)
                    for place, i in enumerate(part):
                        yield i, partial(_Answers, batch, place, classes), test


class _Batch:
    """Settings with the same scaled matrices. What one of them asks for is worked out for all."""

    def __init__(
        self,
        settings: list[_Setting],
        counts: Counts,
        frequent: Counts,
        codes: np.ndarray,
        rows: np.ndarray,
        weights: np.ndarray,
        test: np.ndarray,
    ) -> None:
        self.settings, self.counts, self.frequent, self.test = settings, counts, frequent, test
        self.rows, self.codes, self.weights = rows, codes[rows], weights
        self._held_out: dict[tuple[bytes, bytes], np.ndarray] = {}

    @cached_property
    def margins(self) -> np.ndarray:
        """Shape (n_settings, n_test, n_scores)."""
        return self._margins(slice(None), self.test)

    def layer(self, place: int) -> Layer:
        recipe, margins_of = self.settings[place].recipe, partial(self._held_out_margins, place)
        return calibrate(recipe, self.counts, self.rows, self.codes, self.weights, margins_of)

    def _held_out_margins(self, place: int, kept: np.ndarray, left: np.ndarray) -> np.ndarray:
        if (key := (kept.tobytes(), left.tobytes())) not in self._held_out:
            self._held_out[key] = self._margins(kept, self.rows[left])
        return self._held_out[key][place]

    def _margins(self, kept: np.ndarray | slice, test: np.ndarray) -> np.ndarray:
        rows, codes, recipe = self.rows[kept], self.codes[kept], self.settings[0].recipe
        weighting = fit_weighting(recipe.weighting, self.frequent, rows, codes)
        seen, unseen = (weighting.matrix(self.frequent, part) for part in (rows, test))
        margins = defaultdict(list)
        for options, margin in self._solve(seen, codes, self.weights[kept], unseen):
            margins[options].append(margin)
        return np.array([margins[setting.recipe.linear] for setting in self.settings]).transpose(0, 2, 1)

    def _solve(
        self, seen: csr_matrix, codes: np.ndarray, weights: np.ndarray, unseen: csr_matrix
    ) -> Iterator[tuple[LinearOptions, np.ndarray]]:
        """Each distinct setting's margins on the unseen rows, for one score after another."""
        solution_of = {setting.recipe.linear: setting.solution for setting in self.settings}
        first = self.settings[0].recipe.linear
        if first.algorithm == "mnb":
            for options in solution_of:
                for coef, intercept in fit_rows(seen, codes, weights, options):
                    yield options, unseen @ coef + intercept
            return
        margins_of = _pruned_margins if prunes(first, codes) else _blended_margins
        for problem in problems(seen, codes, weights, first):
            yield from margins_of(problem, _grouped(solution_of, solution_of.get), unseen)


def _pruned_margins(
    problem: Problem, groups: Iterable[list[LinearOptions]], unseen: csr_matrix
) -> Iterator[tuple[LinearOptions, np.ndarray]]:
    """The settings of a group share a solution."""
    for sharers in groups:
        solution = problem.solve(sharers[0])
        for options in sharers:
            coef, intercept = problem.unscale(solution, options)
            yield options, unseen @ pruned(coef).toarray()[0] + intercept


def _blended_margins(
    problem: Problem, groups: Iterable[list[LinearOptions]], unseen: csr_matrix
) -> Iterator[tuple[LinearOptions, np.ndarray]]:
    """Without pruning a margin is linear in the solution, so a group shares the product with it too."""
    scaled, sums = scaled_by(unseen, problem.scale), unseen @ problem.scale
    for sharers in groups:
        solution = problem.solve(sharers[0])
        products = scaled @ solution[0]
        for options in sharers:
            naive, share, intercept = problem.blend(solution, options)
            yield options, naive * sums + share * products + intercept


class _Alone(_Batch):
    """A setting that chooses between two recipes as it trains, and so shares only the counts."""

    @cached_property
    def fit(self) -> Fit:
        return prepare(self.settings[0].recipe, self.counts, self.rows, self.codes, self.weights)[1]()

    @cached_property
    def margins(self) -> np.ndarray:
        return self.fit.scores(self.counts, self.test)[None]

    def layer(self, place: int) -> Layer:
        return Layer(self.fit.sharpness)  # the rest of it is in the margins already


class _Answers(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted `Classifier` on the test rows. It is calibrated only if an answer needs that."""

    def __init__(self, batch: _Batch, place: int, classes: np.ndarray) -> None:
        self.batch, self.place, self.classes_ = batch, place, classes

    @cached_property
    def _layer(self) -> Layer:
        return self.batch.layer(self.place)

    @cached_property
    def _scores(self) -> np.ndarray:
        margins = self.batch.margins[self.place]
        can_move = self.batch.settings[self.place].recipe.calibration == "layer"
        return self._layer.scores(margins) if can_move else margins

    def decision_function(self, _: object) -> np.ndarray:
        return self._scores[:, 0] if len(self.classes_) == 2 else self._scores

    def predict(self, _: object) -> np.ndarray:
        scores = self.decision_function(_)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def predict_proba(self, _: object) -> np.ndarray:
        return Decision(self._layer.sharpness).probabilities(self._scores)
