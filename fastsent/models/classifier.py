"""The scikit-learn classifier on raw text."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._batches import Texts, as_list, count_workers
from .._checks import one_of, whole
from ..features.automatic import BY_LENGTH, are_short
from ..features.counts import lengths_of
from ..features.extractor import Extractor
from ..features.labels import encode_labels
from ..features.settings import TextEstimator
from ..features.weighting import NoFeaturesError
from ..language.languages import Language
from ..language.stemmer import Stemmer
from ..training.compiling import compile_fit
from ..training.examples import Corpus, Examples
from ..training.recipe import Recipe
from ..training.top_features import MOST_TOP_FEATURES, name_top_features
from ..training.trainer import train
from ..training.weights import relative_weights
from .model import Model
from .presets import PRESETS


class Classifier(ClassifierMixin, TextEstimator):
    """Train a linear classifier on texts. The defaults need no tuning.

    Parameters
    ----------
    algorithm : {"nbsvm", "nblr", "svm", "lr", "mnb"}, default="nbsvm"
        NBSVM, NBSVM over logistic regression, L2-loss SVM, L2 logistic regression, or multinomial
        naive Bayes, for which `idf` and `normalize` at "auto" are off.
    language, stemmer, tokenizer, lowercase, keep_diacritics, negation, ngram_range, prefixes, second_half
        Which features a text has; see `Vectorizer`.
    max_features, min_count, per_class, values, idf, normalize, min_max
        Which of them are kept, and their values; see `Vectorizer`.
    C : float or "auto", default="auto"
    alpha : float or "auto", default="auto"
    beta : float or "auto", default="auto"
    ratio : {"damped", "plain"}, default="damped"
    fit_intercept : bool, default=True
    tol : float, default=0.1
        These six are as in `NBSVM`, and are ignored by an algorithm that has no use for them. "auto" is 1
        for `alpha` and `beta`, or 0.5 and 0.6 if the texts are short. With `idf` also at "auto", short
        texts in up to seven classes try idf=1 and beta=0.3 too, and keep what does better on the
        calibration folds.
    calibration : {"layer", "temperature", None}, default="layer"
        How margins become probabilities, fitted out of fold. "layer" may also move the decision;
        with "temperature" the label is that of the raw margins. None skips the extra fits, and gives
        probabilities that only rank.
    class_weight : dict or "balanced", default=None
        Like `sample_weight`, relative: the rows' weights are scaled to a mean of 1.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=-1
        Threads for scoring.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    language_ : str
        The language that `fit` settled on.
    settings_ : dict
        The values that `fit` used for the parameters that can be "auto" and depend on the texts.
    model_ : Model
    coef_ : ndarray of shape (1, n_columns) for two classes, else (n_classes, n_columns)
        Weights for the matrix of a `Vectorizer` with the same parameters and `settings_`. With more than seven classes,
        except under "mnb", the smallest are dropped and this is a sparse array.
    intercept_ : ndarray of shape (1,) or (n_classes,)

    Examples
    --------
    >>> import fastsent
    >>> texts = ["odličan film", "sjajna gluma", "dosadan film", "užasna gluma"]
    >>> classifier = fastsent.Classifier().fit(texts, ["pos", "pos", "neg", "neg"])
    >>> classifier.language_, classifier.predict(["Досадан је."]).tolist()
    ('serbian', ['neg'])
    """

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
        calibration: str | None = "layer",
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
        self.calibration = calibration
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

    def recipe(self, is_short: bool = False, n_classes: int = 2) -> Recipe:
        """The checked settings that apply once the features are counted."""
        return Recipe.of(self.get_params(deep=False), is_short, n_classes)

    def fit(self, X: Texts, y: Any, sample_weight: Any = None) -> Self:
        """Train on the texts `X` and their labels `y`, which may be str, int, float or bool."""
        texts = as_list(X)
        count_workers(self.n_jobs)
        classes, codes = encode_labels(y, len(texts))
        weights = relative_weights(sample_weight, self.class_weight, classes, codes)
        examples = Examples.of(np.arange(len(texts)), codes, weights, len(classes))
        used = [texts[row] for row in examples.rows]
        recipe = self.recipe(are_short(lengths_of(used)), len(classes))
        extractor = Extractor(self.text_options(used))
        corpus = Corpus(extractor, texts)
        fit = dict(train([recipe], corpus, examples)).get(recipe)
        if fit is None:
            raise NoFeaturesError
        self.model_ = Model(compile_fit(fit, corpus, examples, classes))
        self.classes_, self.language_ = classes, corpus.text.language
        chosen = self.model_.contents.about["training"]
        self.settings_ = {"language": self.language_} | {name: chosen[name] for name in BY_LENGTH}
        self.coef_, self.intercept_ = fit.linear.coef, fit.linear.intercept
        self._top_features = name_top_features(fit.linear, corpus.counts, extractor, texts)
        return self

    def predict(self, X: Texts) -> np.ndarray:
        """Each text's most probable label. Unlike `classify`, it always answers."""
        return self._fitted().predict(X, n_jobs=self.n_jobs)

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Probabilities of shape (n_texts, n_classes), in the order of `classes_`."""
        return self._fitted().probabilities(X, n_jobs=self.n_jobs)

    def decision_function(self, X: Texts) -> np.ndarray:
        """Scores: shape (n_texts, n_classes), or for two classes (n_texts,) for the second."""
        return self._fitted().scores(X, n_jobs=self.n_jobs)

    def top_features(self, n: int = 20) -> dict[Any, list[tuple[str, float]]]:
        """For each class, up to `n` (at most 100) of the n-grams that speak most for it, with their weights."""
        check_is_fitted(self)
        n = whole("n", n, 1, MOST_TOP_FEATURES)
        return {label: top[:n] for label, top in zip(self.classes_.tolist(), self._top_features, strict=True)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `model_` to a file that `fastsent.load` opens."""
        self._fitted().save(path)

    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self.model_
