"""Measures of a classifier's answers, and the `scoring` that names one."""

import re
from collections.abc import Callable
from types import CodeType
from typing import Any

import joblib
import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, get_scorer, get_scorer_names, precision_recall_fscore_support

from .._batches import as_list
from .._checks import wrong

Scoring = str | Callable[[Any, Any, Any], float]
MEASURES = ("precision", "recall", "f1")
AVERAGES = ("macro", "weighted", "micro")
_SYNONYMS = {"accuracy": "recall_micro", "balanced_accuracy": "recall_macro"} | {
    m: f"{m}:1" for m in MEASURES
}
_COUNTED = re.compile(rf"({'|'.join(MEASURES)})(?:_({'|'.join(AVERAGES)})|:(.+))", re.DOTALL)


def confusion_of(true: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    cells = (true * n_classes + predicted).ravel()
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def measures(confusion: np.ndarray, average: str | None) -> dict[str, Any]:
    """A class that is never predicted has a precision of 0. One that no text has is left out of macro averages."""
    true, predicted = np.nonzero(confusion)
    found = precision_recall_fscore_support(
        true,
        predicted,
        labels=np.unique(true) if average == "macro" else np.arange(len(confusion)),
        average=average,
        sample_weight=confusion[true, predicted],
        zero_division=0,
    )
    return {name: np.asarray(value).tolist() for name, value in zip(MEASURES, found, strict=False)}


def summary(confusion: np.ndarray) -> dict[str, float]:
    cells = np.nonzero(confusion)
    macro = {f"macro_{name}": value for name, value in measures(confusion, "macro").items()}
    return {"accuracy": float(accuracy_score(*cells, sample_weight=confusion[cells])), **macro}


def counted(scoring: Scoring, classes: np.ndarray) -> Callable[[np.ndarray], float] | None:
    """The score as a function of the confusion matrix, if it is one."""
    if not (isinstance(scoring, str) and (parts := _COUNTED.fullmatch(_SYNONYMS.get(scoring, scoring)))):
        return None
    measure, average, name = parts.groups()
    if average:
        return lambda confusion: measures(confusion, average)[measure]
    labels = classes.tolist()
    codes = [code for code, label in enumerate(labels) if str(label) == name or (name, label) == ("1", 1)]
    if not codes or (scoring in MEASURES and len(labels) > 2):
        raise ValueError(
            f"scoring={scoring!r} does not name one of the classes; use '{measure}_macro' for their average, "
            f"or such as '{measure}:{labels[-1]}' for one."
        )
    return lambda confusion: measures(confusion, None)[measure][codes[0]]


def check_scoring(scoring: Scoring, classes: np.ndarray) -> str:
    """Its name, which tells it from other scorers."""
    if callable(scoring):
        name = getattr(scoring, "__name__", None) or repr(scoring)
        return f"<lambda {digest_of(scoring)[:6]}>" if name == "<lambda>" else name
    if counted(scoring, classes):
        return scoring
    if scoring not in get_scorer_names():
        raise wrong("scoring", scoring, "a scikit-learn scorer or its name, such as 'accuracy' or 'f1_macro'")
    if scoring == "roc_auc" and len(classes) > 2:
        raise ValueError("scoring='roc_auc' is for two classes; use 'roc_auc_ovr'.")
    labels = as_usual(classes)
    try:  # now, and not after the first fit
        get_scorer(scoring)(DummyClassifier(strategy="uniform").fit(labels, labels), labels, labels)
    except ValueError as error:
        raise ValueError(
            f"scoring={scoring!r} does not suit these labels; try 'f1_macro'. scikit-learn says: {error}"
        ) from None
    return scoring


def digest_of(value: Any) -> str:
    """A function goes by its code, since pickling would give only its name."""
    if not isinstance(code := getattr(value, "__code__", value), CodeType):
        return joblib.hash(value)
    constants = [digest_of(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return joblib.hash((code.co_code, code.co_names, constants))


def as_usual(labels: np.ndarray) -> np.ndarray:
    """scikit-learn sorts labels for every metric, and is slow at that with Python's own strings."""
    return np.array(labels.tolist()) if labels.dtype == object else labels


def codes_of(predictions: Any, classes: np.ndarray) -> np.ndarray:
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    try:
        return np.array([code_of[label] for label in as_list(predictions)], np.int32)
    except KeyError as error:
        raise ValueError(
            f"The estimator predicted {error}, which is not a label; use a classifier."
        ) from None


def score(scoring: Scoring, fitted: Any, inputs: Any, classes: np.ndarray, true: np.ndarray) -> float:
    """`true` are indices of `classes`."""
    if scoring == "accuracy":  # scikit-learn's checks would take as long as a small fit
        return float(np.mean(fitted.predict(inputs) == classes[true]))
    if of_confusion := counted(scoring, classes):
        return of_confusion(confusion_of(true, codes_of(fitted.predict(inputs), classes), len(classes)))
    return float(get_scorer(scoring)(fitted, inputs, as_usual(classes)[true]))
