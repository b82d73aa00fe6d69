"""The scikit-learn classifier on raw text."""

from typing import Any, Self

import numpy as np

from .._batches import Texts, as_list
from ..features.labels import encode_labels
from ..training.continuing import Continuation
from ..training.recipe import Recipe
from ..training.teaching import count_words
from ..training.weights import relative_weights
from .estimator import TextClassifier
from .starting import join_classes, open_start


class Classifier(TextClassifier):
    """Train a linear classifier on texts. The defaults need no tuning.

    Parameters
    ----------
    algorithm : {"nbsvm", "nblr", "svm", "lr", "mnb"}, default="nbsvm"
        NBSVM, NBSVM over logistic regression, L2-loss SVM, L2 logistic regression, or multinomial
        naive Bayes, for which `idf` and `normalize` at "auto" are off.
    language : {"auto", "serbian", "english", "both", "neither"} or Language, default="auto"
        Sets the letter map, the negation words and the stemmer. "auto" settles on one from the training texts.
    stemmer : "auto", None, str or Stemmer, default="auto"
        "auto" is the language's own. The names are those of `fastsent.stem`.
    tokenizer : {"fastsent", "weka"}, default="fastsent"
        Weka's drops punctuation, and is there to reproduce the paper.
    markup : bool, default=True
        Read links, handles, hashtags, HTML and Markdown as such.
    lowercase : bool, default=True
        Ignore letter case.
    keep_diacritics : bool, default=False
        Unless True, Serbian č ć š ž đ are read as c c s z dj.
    negation : int or "punctuation", default=3
        How many words after a negation word are marked. Punctuation always ends the scope.
    negation_words : {"extended", "basic"}, default="extended"
        "basic" is the paper's list. "extended" has more words, and ends a negation at "ali" or "but".
    ngram_range : (int, int), default=(1, 2)
        The shortest and the longest n-gram, up to 5.
    prefixes : "auto" or tuple of int, default="auto"
        Each stem's first letters, in up to four lengths, are features too.
    second_half : "auto", bool or float, default="auto"
        The n-grams of a text's second half are also features of their own, at this weight.
    max_features : int, default=None
        Keep this many of the most frequent features, and any that tie with the last.
    min_count : "auto", int or tuple of int, default="auto"
        The fewest occurrences that a feature needs, or one such number for each n-gram order.
    per_class : bool, default=False
        Apply `max_features` and `min_count` in each class, and keep what any class keeps.
    keep_private : bool, default=False
        Unless True, a feature with part of a long number, a code, an address, a handle or a link is dropped if
        fewer than three texts have it, so that no one can find it by scoring guesses. Without `markup`, the
        plain words of an address or a link are words like any other.
    values : {"presence", "counts", "log"}, default="presence"
        A feature that occurs f times is worth 1, f or ln(1 + f).
    idf : "auto", bool or float, default="auto"
        Multiply by ln(N / df), to this power.
    normalize : {"auto", "unit", "mean", None}, default="auto"
        Scale each text's values to a length of 1, or to the training texts' mean length.
    min_max : bool, default=False
        Last, scale each feature so that its training values run from 0 to 1.
    C : float or "auto", default="auto"
        The cost of a margin error: the lower, the smoother the model. "auto" suits it to the features' scale.
    alpha : float or "auto", default="auto"
        Added to every count behind the naive Bayes ratios. "auto" is 1, or 0.5 if the texts are short.
    beta : float or "auto", default="auto"
        From 0 for naive Bayes to 1 for the solver's weights alone. "auto" is 1, or 0.6 for short texts
        in up to seven classes. With `idf` also at "auto", 300 or more try idf=1 and beta=0.3 too, and keep
        what does better on held-out texts.
    ratio : {"damped", "plain"}, default="damped"
        "plain" is the papers' log-count ratio, and "damped" its signed square root, as in `NBSVM`.
    fit_intercept : bool, default=True
        Whether each score has a constant term.
    tol : float, default=0.1
        The dual solver's stopping tolerance.
    word_vectors : "auto", None or WordVectors, default="auto"
        Also learn from word vectors, so that the model knows words that the training texts lack. How much they
        count is fitted out of fold, and they are left out where they do not help. "auto" is the bundled ones for
        Serbian and English, unless `max_features` is set or `calibration` is None.
    start_from : str, path, Model or fitted Classifier, default=None
        A bundled or saved model to go on from, without its texts. It settles how texts are read, and the result is
        one model that is as fast. A few words and phrases are taught to it, and the rest stays as it is. A sample of
        texts is mixed with it as far as that helps out of fold; docs/models.md has the rules. There is then
        no `coef_`, and `top_features` are among the new texts' n-grams.
    calibration : {"layer", "temperature", None}, default="layer"
        How margins become probabilities, fitted out of fold. "layer" may also move the decision;
        with "temperature" the label is that of the raw margins. None skips the extra fits, and gives
        probabilities that only rank.
    scoring : str, default="accuracy"
        What the choice of label serves: "accuracy", "balanced_accuracy", "f1_macro", "f1_weighted", or one
        class's F1, as in "f1:spam". It is fitted out of fold and saved in the model. Probabilities do not
        change, so the label need not be the most probable one. Under "accuracy", an update or a
        lesson keeps the decision of `start_from`.
    min_precision : float, default=None
        `classify` declines texts below the probability at which this share of its answers is right. That cut
        is found out of fold and saved in the model.
    class_weight : dict or "balanced", default=None
        Like `sample_weight`, relative: the rows' weights are scaled to a mean of 1. Probabilities then hold for
        the weighted classes; to find more of a rare class and keep them calibrated, use `scoring`.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the solver.
    n_jobs : int, default=-1
        Threads; -1 is all usable cores. The result does not depend on it.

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
        except under "mnb", the smallest are dropped and this is a sparse array. What word vectors
        add to a score is not in here.
    intercept_ : ndarray of shape (1,) or (n_classes,)

    Examples
    --------
    >>> import fastsent
    >>> texts = ["odličan film", "sjajna gluma", "dosadan film", "užasna gluma"]
    >>> classifier = fastsent.Classifier().fit(texts, ["pos", "pos", "neg", "neg"])
    >>> classifier.language_, classifier.predict(["Досадан је."]).tolist()
    ('serbian', ['neg'])
    """

    def recipe(self, is_short: bool, classes: np.ndarray) -> Recipe:
        """The checked settings that apply once the features are counted."""
        return Recipe.of(self.get_params(deep=False), is_short, classes)

    def check_parameters(self) -> None:
        """Raise now what `fit` would, as far as that is known without the texts and the labels."""
        self.text_options(None)
        if self.start_from is not None:
            open_start(self)
        Recipe.of(self.get_params(deep=False) | {"scoring": "accuracy"}, False, np.arange(2))

    def fit(self, X: Texts, y: Any, sample_weight: Any = None) -> Self:
        """Train on the texts `X` and their labels `y`, which may be str, int, float or bool."""
        texts = as_list(X)
        start = None if self.start_from is None else open_start(self)
        classes, codes = encode_labels(y, len(texts), allows_one_class=start is not None)
        weights = relative_weights(sample_weight, self.class_weight, classes, codes)
        recipe, corpus, examples = self._prepare(texts, classes, codes, weights, start)
        if start is None:
            self._train(recipe, corpus, examples, classes, texts)
            return self
        n_words = count_words([texts[row] for row in examples.rows])
        continuation = Continuation(start, recipe, corpus, examples, n_words)
        joined = join_classes(start.classes, classes, continuation.keeps_absent_classes)
        contents, linear = continuation.train(joined)
        self._keep(lambda: contents, linear, corpus, texts, len(joined.classes))
        self.__dict__.pop("coef_", None)  # no Vectorizer has the start's columns
        return self
