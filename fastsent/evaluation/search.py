"""Score an estimator's candidate settings on splits, choose among them, and test the choice."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import ParameterGrid
from sklearn.utils import _safe_indexing  # public and documented, despite its name
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .._batches import as_list, count_workers
from .._checks import flag, wrong
from ..features.weighting import NoFeaturesError
from ..models.classifier import Classifier
from .folds import Dataset, Split
from .sharing import SharedTrainer

Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]] | None
Scoring = str | Callable[[Any, Any, Any], float]

PAPER_GRID: dict[str, list[Any]] = {
    "C": [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0],
    "fit_intercept": [False, True],
    "tol": [0.001, 0.01, 0.1, 1.0, 10.0],
    "min_max": [False, True],
    "beta": [0.25, 0.5],
}


class Outcome(NamedTuple):
    """What one setting, trained on a split's training rows, did on its test rows."""

    choice: int
    score: float
    predicted: np.ndarray  # indices of classes
    margins: np.ndarray  # how far each prediction is ahead of the next class; NaN if the estimator cannot say


class PlainTrainer:
    """Fits a fresh copy of any scikit-learn classifier for each setting and split."""

    def __init__(self, estimators: Sequence[Any], data: Dataset) -> None:
        self.estimators, self.data = estimators, data

    def fits(
        self, which: Iterable[int], train: np.ndarray, test: np.ndarray
    ) -> Iterator[tuple[int, Any, Any]]:
        seen, unseen = (_safe_indexing(self.data.texts, rows) for rows in (train, test))
        for i in which:
            yield i, clone(self.estimators[i]).fit(seen, _as_usual(self.data.labels(train))), unseen


def _as_usual(labels: np.ndarray) -> np.ndarray:
    """scikit-learn sorts labels for every metric, and is slow at that with Python's own strings."""
    return np.array(labels.tolist()) if labels.dtype == object else labels


def settings_of(grid: Grid) -> list[dict[str, Any]]:
    if not (settings := list(ParameterGrid({} if grid is None else grid))):
        raise wrong("grid", grid, "a dict from parameter to a list of values, a list of such dicts, or None")
    return settings


def configured(estimator: Any, setting: Mapping[str, Any], seed: int) -> Any:
    """A copy with this setting. Whatever has no seed gets this one, so that the result can be repeated."""
    if not hasattr(estimator, "fit"):
        raise TypeError(
            f"estimator is a {type(estimator).__name__}, which cannot be trained; pass fastsent.Classifier() "
            "or another scikit-learn classifier."
        )
    copy = clone(estimator).set_params(**clone(dict(setting), safe=False))
    unseeded = [name for name, value in copy.get_params().items() if value is None]
    return copy.set_params(**{name: seed for name in unseeded if name.split("__")[-1] == "random_state"})


def check_scoring(scoring: Scoring, classes: np.ndarray) -> str:
    """Its name."""
    if callable(scoring):
        return getattr(scoring, "__name__", "score")
    if scoring not in get_scorer_names():
        raise wrong("scoring", scoring, "a scikit-learn scorer or its name, such as 'accuracy' or 'f1_macro'")
    if scoring in ("f1", "precision", "recall", "jaccard") and (
        len(classes) > 2 or 1 not in classes.tolist()
    ):
        raise ValueError(f"scoring={scoring!r} is for two labels, of which one is 1; use '{scoring}_macro'.")
    if scoring == "roc_auc" and len(classes) > 2:
        raise ValueError("scoring='roc_auc' is for two classes; use 'roc_auc_ovr'.")
    return scoring


def score(scoring: Scoring, fitted: Any, inputs: Any, labels: np.ndarray) -> float:
    if scoring == "accuracy":  # scikit-learn's checks would take as long as a small fit
        return float(np.mean(fitted.predict(inputs) == labels))
    return float(get_scorer(scoring)(fitted, inputs, labels))


def outcome_of(
    choice: int, scoring: Scoring, fitted: Any, inputs: Any, data: Dataset, rows: np.ndarray
) -> Outcome:
    code_of = {label: code for code, label in enumerate(data.classes.tolist())}
    try:
        predicted = np.array([code_of[label] for label in as_list(fitted.predict(inputs))], np.int32)
    except KeyError as error:
        raise ValueError(
            f"The estimator predicted {error}, which is not a label; use a classifier."
        ) from None
    if hasattr(fitted, "decision_function"):
        scores = np.asarray(fitted.decision_function(inputs))
    else:
        scores = (
            fitted.predict_proba(inputs) if hasattr(fitted, "predict_proba") else np.full(len(rows), np.nan)
        )
    margins = np.abs(scores) if scores.ndim == 1 else np.ptp(np.sort(scores)[:, -2:], axis=1)
    labels = _as_usual(data.labels(rows))
    return Outcome(choice, score(scoring, fitted, inputs, labels), predicted, margins.astype(np.float32))


class Search:
    """Candidate estimators and the data. It travels to the workers, which call its methods."""

    def __init__(self, candidates: Sequence[Any], data: Dataset, scoring: Scoring) -> None:
        # A subclass may train in its own way, and a user's scorer may look inside the estimator.
        is_ours = all(type(candidate) is Classifier for candidate in candidates) and isinstance(scoring, str)
        if is_ours and not isinstance(data.texts, list):
            raise TypeError(
                "texts is a table or a matrix, not one column; pass the column that holds the texts."
            )
        self.trainer = (SharedTrainer if is_ours else PlainTrainer)(candidates, data)
        self.data, self.scoring, self.size = self.trainer.data, scoring, len(candidates)

    def scores(self, which: Sequence[int], train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """A score for every candidate: NaN for those not asked for, and for those that leave no features."""
        scores, labels = np.full(self.size, np.nan), _as_usual(self.data.labels(test))
        # A grid's far corners would warn thousands of times. The chosen setting still does, when it is tested.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for i, fitted, inputs in self.trainer.fits(which, train, test):
                with suppress(NoFeaturesError):
                    scores[i] = score(self.scoring, fitted, inputs, labels)
        return scores

    def mean_scores(self, splits: Sequence[Split], workers: "Workers") -> np.ndarray:
        """Each candidate's mean score over the splits."""
        parts = np.array_split(np.arange(self.size), min(self.size, -(-workers.count // len(splits))))
        table = np.empty((self.size, len(splits)))
        tasks = {
            (j, k): (part.tolist(), *split) for j, split in enumerate(splits) for k, part in enumerate(parts)
        }
        with closing(workers.run(self.scores, tasks)) as finished:
            for (j, k), scores in finished:
                table[parts[k], j] = scores[parts[k]]
        return table.mean(axis=1)

    def test(self, choice: int, train: np.ndarray, test: np.ndarray) -> Outcome:
        _, fitted, inputs = next(self.trainer.fits([choice], train, test))
        return outcome_of(choice, self.scoring, fitted, inputs, self.data, test)

    def nested(self, fold_of: np.ndarray, fold: int, inner_folds: int, seed: int) -> Outcome:
        """Choose by cross-validation inside the other folds, then test on this one."""
        train, test, choice = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold), 0
        if self.size > 1:
            splits = self.data.inner_splits(train, inner_folds, seed)
            choice = best(
                np.column_stack([self.scores(range(self.size), *split) for split in splits]).mean(axis=1)
            )
        return self.test(choice, train, test)


def best(scores: np.ndarray) -> int:
    """The first of the highest, as in GridSearchCV."""
    return int(np.where(np.isnan(scores), -np.inf, scores).argmax())


class Workers:
    """Runs tasks through joblib, so on whichever backend is active, with a progress bar on a terminal."""

    def __init__(self, n_jobs: int | None, progress: bool, title: str = "") -> None:
        self.count, self.n_jobs = count_workers(n_jobs), n_jobs
        self.progress, self.title = flag("progress", progress), title

    def run(self, work: Callable[..., Any], tasks: Mapping[Any, tuple[Any, ...]], n_done: int = 0) -> Any:
        """Yield each task's key and `work(*arguments)` as it finishes. Closing this stops the workers."""
        parallel = Parallel(
            1 if len(tasks) < 2 else self.n_jobs, return_as="generator_unordered", batch_size=1
        )
        hidden = None if self.progress else True  # None leaves it to whether standard error is a terminal
        style: dict[str, Any] = {"unit": "fold", "leave": False, "smoothing": 0, "disable": hidden}
        with (
            tqdm(desc=self.title, total=n_done + len(tasks), initial=n_done, **style) as bar,
            closing(parallel(delayed(_run)(key, work, *task) for key, task in tasks.items())) as finished,
        ):
            for result in finished:
                yield result
                bar.update()


_thread_pools = cache(ThreadpoolController)


def _run(key: Any, work: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    # BLAS adds in an order that depends on its threads, which joblib sets by the number of workers.
    with _thread_pools().limit(limits=1):
        return key, work(*arguments)
