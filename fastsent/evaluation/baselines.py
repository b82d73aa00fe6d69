"""The baselines of `Result` as estimators, so that a system can be tested against them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier

STRATEGIES = {"majority": "most_frequent", "random": "uniform"}


def baseline(name: str, is_multi_label: bool) -> Any:
    return (OneLabelBaseline if is_multi_label else DummyClassifier)(strategy=STRATEGIES[name])


class OneLabelBaseline(ClassifierMixin, BaseEstimator):
    """Gives each text one of several labels. `DummyClassifier` would decide label by label, and mostly give none."""

    def __init__(self, strategy: str, random_state: int | None = None) -> None:
        self.strategy, self.random_state = strategy, random_state

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.classes_, self.commonest_ = np.arange(y.shape[1]), y.sum(axis=0).argmax()
        return self

    def predict(self, X: Any) -> np.ndarray:
        codes = np.full(len(X), self.commonest_)
        if self.strategy == "uniform":
            codes = np.random.default_rng(self.random_state).choice(self.classes_, len(X))
        return (codes[:, None] == self.classes_).astype(np.int8)
