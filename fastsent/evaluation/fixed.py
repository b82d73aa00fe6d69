"""Evaluation on a fixed split into training, development and test texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse, vstack
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .._batches import Texts, as_list
from .._checks import whole
from ..models.loading import as_model
from ..models.model import Model
from .folds import Dataset, as_rows, checked_seed, count_rows, dataset_of, number_copies
from .measures import Scoring, check_scoring
from .results import Result
from .search import Grid, Search, Workers, best, configured, outcome_of, settings_of

Part = tuple[Texts, Any]


def evaluate(
    estimator: Any,
    *,
    train: Part | None = None,
    dev: Part | None = None,
    test: Part,
    grid: Grid = None,
    inner_folds: int = 5,
    groups: Any = None,
    scoring: Scoring = "accuracy",
    random_state: int = 0,
    n_jobs: int | None = -1,
    group_duplicates: bool = True,
    progress: bool = True,
) -> Result:
    """Train on one set of texts and test on another, or test a model that is already trained.

    Parameters
    ----------
    estimator : Classifier, or any scikit-learn classifier
        A copy of it is trained. Without `train` it is tested as it is: it must be fitted, and may also be
        a `Model`, a bundled model's name or a path. Every text gets an answer, as from `predict`.
    train, dev, test : (texts, labels)
        `dev` serves only to choose among the settings of `grid`, and is never trained on.
    grid : dict of lists, or list of such dicts, default=None
        Without `dev`, the choice is by cross-validation on `train`.
    inner_folds, groups, group_duplicates
        For that cross-validation, as in `cross_validate`. `groups` has an entry for each training text.
    scoring, random_state, n_jobs, progress
        As in `cross_validate`.

    Returns
    -------
    Result
        Without `train`, its majority baseline answers with the commonest test label.

    Examples
    --------
    >>> import fastsent
    >>> train = ["odličan film", "sjajna gluma", "dosadan film", "užasna gluma"], ["pos", "pos", "neg", "neg"]
    >>> fastsent.evaluate(fastsent.Classifier(), train=train, test=(["sjajan", "užasan film"], ["pos", "neg"]))
    <fastsent.Result: accuracy 100.00% on 2 test texts (95% interval 34.24 to 100.00)>
    """
    inner_folds, seed = whole("inner_folds", inner_folds, 2), checked_seed(random_state)
    settings, workers = settings_of(grid), Workers(n_jobs, progress)
    if train is None:
        if dev is not None or grid is not None or groups is not None:
            raise ValueError("dev, grid and groups are for training, so they need train=(texts, labels).")
        fitted = _trained(estimator, n_jobs)
        data, rows = _joined(Dataset([], np.asarray(fitted.classes_), *np.zeros((2, 0), int)), test=test)
        name = check_scoring(scoring, data.classes)
        outcome, trained = outcome_of(0, scoring, fitted, data.texts, data, rows["test"]), rows["test"]
    else:
        candidates = [configured(estimator, setting, seed) for setting in settings]
        in_folds = group_duplicates and dev is None and len(settings) > 1
        data = dataset_of(*_pair("train", train), groups, in_folds)
        name, trained = check_scoring(scoring, data.classes), np.arange(len(data.codes))
        data, rows = _joined(data, test=test) if dev is None else _joined(data, dev=dev, test=test)
        search, choice = Search(candidates, data, scoring), 0
        if len(settings) > 1:
            splits = (
                data.inner_splits(trained, inner_folds, seed) if dev is None else [(trained, rows["dev"])]
            )
            choice = best(search.mean_scores(splits, workers))
        outcome = search.test(choice, trained, rows["test"])
    tested = rows["test"]
    n_seen = 0
    if train is not None:
        copies = number_copies(data.texts)
        n_seen = int(np.isin(copies[tested], copies[: tested[0]]).sum())
    one_fold = np.zeros((1, len(tested)), np.int32)
    return Result.of(
        data.classes, data.codes[tested], one_fold, [outcome], settings, name, data.codes[trained], n_seen
    )


def _pair(name: str, part: Any) -> Part:
    if not isinstance(part, tuple | list) or len(part) != 2 or isinstance(part[0], str):
        raise TypeError(f"{name} must be a pair, (texts, labels).")
    return part[0], part[1]


def checked_part(name: str, part: Part, classes: np.ndarray) -> tuple[Any, np.ndarray]:
    """The texts, and each label's index among the classes that were trained on."""
    texts, labels = _pair(name, part)
    n_texts = count_rows(texts := as_rows(texts))
    labels, code_of = as_list(labels, "labels"), {label: code for code, label in enumerate(classes.tolist())}
    if len(labels) != n_texts or not labels:
        raise ValueError(
            f"{name} has {n_texts:,} texts and {len(labels):,} labels; give texts, each with one label."
        )
    for row, label in enumerate(labels):
        if label not in code_of:
            known = ", ".join(map(repr, classes.tolist()[:10])) + ", ..." * (len(classes) > 10)
            raise ValueError(
                f"Row {row} of {name} has the label {label!r}, which is not among those trained on ({known}); "
                "rename it, or leave such texts out."
            )
    return texts, np.array([code_of[label] for label in labels], np.int64)


def _joined(data: Dataset, **parts: Part) -> tuple[Dataset, dict[str, np.ndarray]]:
    """The data with these parts after it, and each part's rows."""
    rows = {}
    for name, part in parts.items():
        texts, codes = checked_part(name, part, data.classes)
        rows[name] = len(data.codes) + np.arange(len(codes))
        texts = _stacked(data.texts, texts) if len(data.codes) else texts
        data = Dataset(
            texts, data.classes, np.append(data.codes, codes), np.append(data.groups, -1 - rows[name])
        )
    return data, rows


def _stacked(first: Any, second: Any) -> Any:
    if isinstance(first, list) and isinstance(second, list):
        return first + second
    if issparse(first):
        return vstack([first, second], format="csr")
    if isinstance(first, np.ndarray):
        return np.vstack([first, second])
    raise TypeError(
        "train, dev and test must each hold one column of texts, or each a NumPy or SciPy matrix."
    )


def _trained(estimator: Any, n_jobs: int | None) -> Any:
    if not hasattr(estimator, "fit"):
        return _Scorable(as_model(estimator), n_jobs)
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise ValueError(
            "The estimator is not trained; pass train=(texts, labels), or fit it first."
        ) from None
    return estimator


@dataclass(eq=False)
class _Scorable(ClassifierMixin, BaseEstimator):
    """A `Model` under the names that scikit-learn's scorers call."""

    model: Model
    n_jobs: int | None

    @property
    def classes_(self) -> np.ndarray:
        return self.model.classes

    def predict(self, texts: Texts) -> np.ndarray:
        return self.model.predict(texts, n_jobs=self.n_jobs)

    def predict_proba(self, texts: Texts) -> np.ndarray:
        return self.model.probabilities(texts, n_jobs=self.n_jobs)

    def decision_function(self, texts: Texts) -> np.ndarray:
        return self.model.scores(texts, n_jobs=self.n_jobs)
