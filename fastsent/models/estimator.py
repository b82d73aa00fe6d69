"""What `Classifier` and `MultiLabelClassifier` share: the parameters, and the methods of a fitted one."""

import os
from collections.abc import Callable
from functools import partial
from operator import call
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._batches import Texts, count_workers
from .._checks import flag, one_of, whole
from .._threads import map_in_order
from ..features.automatic import BY_LENGTH, are_short
from ..features.counts import lengths_of
from ..features.extractor import Extractor
from ..features.settings import TextEstimator
from ..features.word_vectors import WordVectors
from ..language.languages import Language
from ..language.stemmer import Stemmer
from ..scoring.contents import Contents
from ..training.compiling import compile_fit
from ..training.examples import Corpus, Examples
from ..training.linear_fit import LinearFit
from ..training.recipe import Recipe
from ..training.top_features import MOST_TOP_FEATURES, name_top_features
from ..training.trainer import train_one
from .explanation import Explanation
from .model import Model
from .presets import PRESETS
from .starting import settled_by

MOST_KEYS_TO_OVERLAP = 2_000_000  # making a model and naming its features each take memory for every key


class TextClassifier(ClassifierMixin, TextEstimator):
    """`Classifier` documents the parameters."""

    _LATER_ATTRIBUTES = TextEstimator._LATER_ATTRIBUTES | {
        "word_vectors": None,
        "start_from": None,
        "scoring": "accuracy",
        "min_precision": None,
        "_top_phrases": None,
    }

    def __init__(
        self,
        algorithm: str = "nbsvm",
        *,
        language: str | Language = "auto",
        stemmer: str | Stemmer | None = "auto",
        tokenizer: str = "fastsent",
        markup: bool = True,
        lowercase: bool = True,
        keep_diacritics: bool = False,
        negation: int | str = 3,
        negation_words: str = "extended",
        ngram_range: tuple[int, int] = (1, 2),
        prefixes: str | tuple[int, ...] = "auto",
        second_half: str | float = "auto",
        max_features: int | None = None,
        min_count: str | int | tuple[int, ...] = "auto",
        per_class: bool = False,
        keep_private: bool = False,
        values: str = "presence",
        idf: str | float = "auto",
        normalize: str | None = "auto",
        min_max: bool = False,
        C: float | str = "auto",
        alpha: float | str = "auto",
        beta: float | str = "auto",
        ratio: str = "damped",
        fit_intercept: bool = True,
        tol: float = 0.1,
        word_vectors: WordVectors | str | None = "auto",
        start_from: str | os.PathLike[str] | Model | None = None,
        calibration: str | None = "layer",
        scoring: str = "accuracy",
        min_precision: float | None = None,
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.algorithm = algorithm
        self.language = language
        self.stemmer = stemmer
        self.tokenizer = tokenizer
        self.markup = markup
        self.lowercase = lowercase
        self.keep_diacritics = keep_diacritics
        self.negation = negation
        self.negation_words = negation_words
        self.ngram_range = ngram_range
        self.prefixes = prefixes
        self.second_half = second_half
        self.max_features = max_features
        self.min_count = min_count
        self.per_class = per_class
        self.keep_private = keep_private
        self.values = values
        self.idf = idf
        self.normalize = normalize
        self.min_max = min_max
        self.C = C
        self.alpha = alpha
        self.beta = beta
        self.ratio = ratio
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.word_vectors = word_vectors
        self.start_from = start_from
        self.calibration = calibration
        self.scoring = scoring
        self.min_precision = min_precision
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> Self:
        """A classifier with published settings: "serbmr-2c", "serbmr-3c", "weka" or "wang-manning".

        Examples
        --------
        >>> import fastsent
        >>> fastsent.Classifier.preset("serbmr-2c", algorithm="lr").ngram_range
        (1, 3)
        """
        return cls(**PRESETS[one_of("preset", name, PRESETS)]).set_params(**overrides)

    def classify(self, texts: Texts, *, min_probability: float | None = None) -> np.ndarray:
        """`Model.classify`: each text's answer, unless the model knows too little of it or is not sure enough."""
        return self._fitted().classify(texts, min_probability=min_probability, n_jobs=self.n_jobs)

    def explain(self, text: str, label: Any = None) -> Explanation:
        """The text's words and phrases with their contributions to the score: `Model.explain`."""
        return self._fitted().explain(text, label)

    def predict(self, X: Texts) -> np.ndarray:
        """Each text's label, or for several a text, a matrix of 0 and 1. Unlike `classify`, it never declines."""
        return self._fitted().predict(X, n_jobs=self.n_jobs)

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Probabilities of shape (n_texts, n_classes), in the order of `classes_`."""
        return self._fitted().probabilities(X, n_jobs=self.n_jobs)

    def decision_function(self, X: Texts) -> np.ndarray:
        """Scores: shape (n_texts, n_classes), or for one label out of two (n_texts,) for the second."""
        return self._fitted().scores(X, n_jobs=self.n_jobs)

    def top_features(self, n: int = 20, *, as_written: bool = False) -> dict[Any, list[tuple[str, float]]]:
        """For each class, the n-grams of the training texts that speak most for it, with their weights.

        Parameters
        ----------
        n : int, default=20
            The most to give, up to 100.
        as_written : bool, default=False
            Give phrases as people wrote them, such as "ne preporučujem" for `ne NOT_preporucuj`, and leave out
            punctuation, bare numbers and phrases with a function word at an end.
        """
        check_is_fitted(self)
        n = whole("n", n, 1, MOST_TOP_FEATURES)
        tops = self._top_phrases if flag("as_written", as_written) else self._top_features
        if tops is None:
            raise ValueError(
                "This classifier was fitted by fastsent 0.1, which kept only stems; fit it again."
            )
        return {label: top[:n] for label, top in zip(self.classes_.tolist(), tops, strict=True)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `model_` to a file that `fastsent.load` opens."""
        self._fitted().save(path)

    def __sklearn_clone__(self) -> Self:
        """A classifier in `start_from` stays fitted, though `clone` resets any other estimator among the parameters."""
        copy: Self = super().__sklearn_clone__()
        copy.start_from = self.start_from
        return copy

    def _prepare(
        self,
        texts: list[Any],
        classes: np.ndarray,
        codes: Any,
        weights: np.ndarray,
        start: Contents | None = None,
    ) -> tuple[Recipe, Corpus, Examples]:
        """Settle the parameters on the texts that have weight, and count all texts' features."""
        n_threads, used = count_workers(self.n_jobs), [texts[row] for row in np.flatnonzero(weights).tolist()]
        parameters = self.get_params(deep=False) | (
            {} if start is None else settled_by(start, self.normalize)
        )
        recipe = Recipe.of(parameters, are_short(lengths_of(used)), classes, is_multi_label=codes.ndim == 2)
        # A start may know an n-gram that is rare in these texts.
        text, least = (self.text_options(used), recipe.least_count) if start is None else (start.text, 1)
        corpus = Corpus(Extractor(text), texts, least, n_threads=n_threads)
        return recipe, corpus, corpus.examples(np.arange(len(texts)), codes, weights, len(classes))

    def _train(
        self, recipe: Recipe, corpus: Corpus, examples: Examples, classes: np.ndarray, texts: list[Any]
    ) -> None:
        """From nothing."""
        fit = train_one(recipe, corpus, examples)
        self._keep(
            partial(compile_fit, fit, corpus, examples, classes), fit.linear, corpus, texts, len(classes)
        )
        self.coef_ = fit.linear.coef

    def _keep(
        self,
        make: Callable[[], Contents],
        linear: LinearFit,
        corpus: Corpus,
        texts: list[Any],
        n_classes: int,
    ) -> None:
        """Set the attributes of a fitted estimator, all but `coef_`. Naming features and making the model overlap."""
        jobs: list[Callable[[], Any]] = [make, partial(name_top_features, linear, corpus, texts, n_classes)]
        n_threads = min(2, corpus.n_threads) if len(corpus.counts.keys) <= MOST_KEYS_TO_OVERLAP else 1
        contents, (self._top_features, self._top_phrases) = map_in_order(call, jobs, n_threads)
        self.model_, self.intercept_ = Model(contents), linear.intercept
        self.classes_, self.language_ = contents.classes, corpus.text.language
        chosen = contents.about["training"]
        self.settings_ = {"language": self.language_} | {
            name: chosen[name] for name in ("prefixes", *BY_LENGTH)
        }

    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self.model_
