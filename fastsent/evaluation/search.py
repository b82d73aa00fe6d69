"""Score an estimator's candidate settings on splits, choose among them, and test the choice."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid
from sklearn.utils import _safe_indexing  # public and documented, despite its name
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from .._batches import count_workers
from .._checks import flag, wrong
from ..features.weighting import NoFeaturesError
from ..models.classifier import Classifier
from ..training.blas import one_blas_thread
from .folds import Dataset, Split
from .measures import Scoring, as_usual, codes_of, counted, score
from .sharing import SharedTrainer

Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]] | None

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
        self, which: Iterable[int], train: np.ndarray, test: np.ndarray, needs_probabilities: bool
    ) -> Iterator[tuple[int, Any, Any]]:
        seen, unseen = (_safe_indexing(self.data.texts, rows) for rows in (train, test))
        for i in which:
            yield i, partial(clone(self.estimators[i]).fit, seen, as_usual(self.data.labels(train))), unseen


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


def outcome_of(
    choice: int, scoring: Scoring, fitted: Any, inputs: Any, data: Dataset, rows: np.ndarray
) -> Outcome:
    predicted = codes_of(fitted.predict(inputs), data.classes)
    if hasattr(fitted, "decision_function"):
        scores = np.asarray(fitted.decision_function(inputs))
    else:
        scores = (
            fitted.predict_proba(inputs) if hasattr(fitted, "predict_proba") else np.full(len(rows), np.nan)
        )
    margins = np.abs(scores) if scores.ndim == 1 else np.ptp(np.sort(scores)[:, -2:], axis=1)
    reached = score(scoring, fitted, inputs, data.classes, data.codes[rows])
    return Outcome(choice, reached, predicted, margins.astype(np.float32))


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
        scores, true = np.full(self.size, np.nan), self.data.codes[test]
        needs_probabilities = not counted(self.scoring, self.data.classes)
        # A grid's far corners would warn thousands of times. The chosen setting still does, when it is tested.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for i, fit, inputs in self.trainer.fits(which, train, test, needs_probabilities):
                with suppress(NoFeaturesError):
                    scores[i] = score(self.scoring, fit(), inputs, self.data.classes, true)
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
        _, fit, inputs = next(
            self.trainer.fits([choice], train, test, not counted(self.scoring, self.data.classes))
        )
        return outcome_of(choice, self.scoring, fit(), inputs, self.data, test)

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


def _run(key: Any, work: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    with one_blas_thread():  # joblib would set its threads by the number of workers
        return key, work(*arguments)
