"""Evaluation on a fixed split into training, development and test texts."""

from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .._checks import flag, whole
from ..features.copies import group_copies, sketch
from ..features.tags import as_labels, has_several_labels
from ..models.loading import as_model
from .dataset import Dataset, as_rows, count_rows, encode, grouped_dataset, kept_together
from .folds import checked_seed
from .gathering import describe_copies, describe_settings, digest_texts, gather
from .learning import count_halvings
from .outcomes import Examiner
from .parts import CheckedPart, Part, as_pair, checked_part, stack
from .results import Result
from .scored import ModelAsEstimator
from .scorers import Scoring
from .search import Grid, Search, Trial, best, configured, settings_of
from .workers import Workers


def evaluate(
    estimator: Any,
    *,
    train: Part | None = None,
    dev: Part | None = None,
    test: Part,
    grid: Grid = None,
    inner_folds: int = 5,
    groups: Any = None,
    scoring: Scoring = None,
    random_state: int = 0,
    n_jobs: int | None = -1,
    group_duplicates: bool = True,
    min_probability: float | None = None,
    learning_curve: bool = False,
    progress: bool = True,
) -> Result:
    """Train on one set of texts and test on another, or test a model that is already trained.

    Parameters
    ----------
    estimator : Classifier, MultiLabelClassifier, or any scikit-learn classifier
        A copy of it is trained. Without `train` it is tested as it is: it must be fitted, and may also be
        a `Model`, a bundled model's name or a path. Every text gets an answer, as from `predict`.
    train, dev, test : (texts, labels)
        `dev` serves only to choose among the settings of `grid`, and is never trained on. A label in `test` that
        was never trained on marks a text that should be declined; the scores leave it out.
    grid : dict of lists, or list of such dicts, default=None
        Without `dev`, the choice is by cross-validation on `train`.
    inner_folds, groups, group_duplicates
        For that cross-validation, as in `cross_validate`. `groups` has an entry for each training text.
    scoring, random_state, n_jobs, min_probability, learning_curve, progress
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
    protocol: dict[str, Any] = {"random_state": seed, "min_probability": min_probability}
    if train is None:
        if dev is not None or grid is not None or groups is not None or learning_curve:
            raise ValueError(
                "dev, grid, groups and learning_curve are for training, so they need train=(texts, labels)."
            )
        return _test_trained(_trained(estimator, n_jobs), test, scoring, min_probability)

    candidates = [configured(estimator, setting, seed) for setting in settings]
    texts, labels = as_pair("train", train)
    classes, codes = encode(labels, texts := as_rows(texts), candidates)
    is_multi_label, trained = codes.ndim == 2, np.arange(codes.shape[0])
    parts = [CheckedPart(texts, codes, codes, ())]
    if dev is not None:
        parts.append(checked_part("dev", dev, classes, is_multi_label))
    parts.append(tested := checked_part("test", test, classes, is_multi_label))
    data = grouped_dataset(
        stack([part.texts for part in parts]), classes, stack([part.codes for part in parts]), None, False
    )
    first_tested = data.size - tested.codes.shape[0]
    examiner, choice = Examiner.of(scoring, data, min_probability), 0
    if len(settings) > 1 or flag("learning_curve", learning_curve) or groups is not None:
        copies = trained if data.sketches is None else group_copies(data.sketches, trained)
        data.groups[trained] = kept_together(copies, groups, group_duplicates)
    if len(settings) > 1:
        splits = [(trained, np.arange(len(trained), first_tested))]
        if dev is None:
            splits = data.inner_splits(trained, inner_folds, seed)
            protocol |= {
                "inner_folds": inner_folds,
                "groups": groups is not None,
                "group_duplicates": group_duplicates,
            }
        choice = best(Search(candidates, data, examiner).mean_scores(splits, workers))
    n_halvings = count_halvings(data, len(trained)) if learning_curve else 0
    search = Search(candidates, data, examiner, shares_work=False)
    trial = search.test(choice, trained, np.arange(first_tested, data.size), n_halvings, seed)
    seen = first_tested + np.flatnonzero(data.copies[first_tested:] < first_tested)
    protocol |= {
        "grid": grid,
        "training texts": len(trained),
        "development texts": first_tested - len(trained),
    }
    return gather(
        [trial],
        np.zeros((1, data.size - first_tested), np.int32),
        settings,
        scoring=examiner.scorer.name,
        classes=classes,
        settings=describe_settings(estimator, protocol),
        unseen_labels=tested.unseen_labels,
        n_seen=len(seen),
        _true=tested.all_codes,
        _trained=codes,
        _texts_digest=digest_texts(data, first_tested),
        **describe_copies(data.texts, seen, data.copies[seen], first_tested),
    )


def _test_trained(fitted: Any, test: Part, scoring: Scoring, min_probability: float | None) -> Result:
    model = getattr(fitted, "model_", None)
    is_multi_label = getattr(model, "is_multi_label", None)
    if is_multi_label is None:  # another library's estimator does not say
        test = (test := as_pair("test", test))[0], as_labels(test[1])
        is_multi_label = has_several_labels(test[1])
    # A classifier of several outputs lists the values of each, and its labels are the columns' numbers.
    is_by_output = isinstance(fitted.classes_, list) and np.ndim(fitted.classes_[0]) == 1
    classes = np.arange(len(fitted.classes_)) if is_by_output else np.asarray(fitted.classes_)
    tested = checked_part("test", test, classes, is_multi_label)
    sketches, alone = (
        sketch(tested.texts) if isinstance(tested.texts, list) else None,
        np.arange(count_rows(tested.texts)),
    )
    data = Dataset(tested.texts, classes, tested.codes, alone, sketches, alone)
    examiner = Examiner.of(scoring, data, min_probability)
    return gather(
        [Trial(0, [examiner.examine(fitted, data.texts, data.codes)], [0])],
        np.zeros((1, data.size), np.int32),
        [{}],
        scoring=examiner.scorer.name,
        classes=classes,
        settings=describe_settings(fitted, {"min_probability": min_probability}),
        unseen_labels=tested.unseen_labels,
        _true=tested.all_codes,
        _trained=data.codes if is_multi_label else data.codes[data.codes < len(classes)],
        _texts_digest=digest_texts(data),
    )


def _trained(estimator: Any, n_jobs: int | None) -> Any:
    if not hasattr(estimator, "fit"):
        return ModelAsEstimator(as_model(estimator), n_jobs)
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise ValueError(
            "The estimator is not trained; pass train=(texts, labels), or fit it first."
        ) from None
    return estimator
