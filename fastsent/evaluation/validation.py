"""Repeated, stratified, nested cross-validation."""

import os
from contextlib import closing
from pickle import PicklingError
from typing import Any

import numpy as np

from .._batches import Texts
from .._checks import whole
from .checkpoint import Checkpoint, identify
from .folds import Folds, checked_seed, dataset_of
from .measures import Scoring, check_scoring
from .results import Result
from .search import Grid, Search, Workers, configured, settings_of


def cross_validate(
    estimator: Any,
    texts: Texts,
    labels: Any,
    grid: Grid = None,
    folds: int = 10,
    repeats: int = 10,
    inner_folds: int = 5,
    groups: Any = None,
    scoring: Scoring = "accuracy",
    random_state: int = 0,
    n_jobs: int | None = -1,
    *,
    group_duplicates: bool = True,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Result:
    """Estimate how well a classifier does on new texts. Nothing is learnt from a test fold.

    Parameters
    ----------
    estimator : Classifier, or any scikit-learn classifier
        A `Classifier` shares its work between folds and settings; any other is fitted anew for each.
        A `random_state` in it that is None is set to ours.
    texts : iterable of str, or a NumPy, pandas, polars or Arrow column
        Or a matrix, for an estimator that takes one.
    labels : array-like of shape (n_texts,)
    grid : dict of lists, or list of such dicts, default=None
        Settings to choose from, as for GridSearchCV, such as `PAPER_GRID`. Each fold makes its own choice,
        by cross-validation on its training texts.
    folds, repeats : int, default=10
        The folds are stratified, and dealt anew for each repeat.
    inner_folds : int, default=5
        Used only with a grid.
    groups : array-like of shape (n_texts,), default=None
        Texts of one group, such as an author or a film, share a fold, inner or outer.
    scoring : str or callable, default="accuracy"
        A scikit-learn scorer or its name; or "f1:LABEL" for one class, and likewise precision and recall.
        A callable makes even a `Classifier` be fitted anew each time.
    random_state : int, default=0
        Runs with the same data, `folds` and seed have the same folds, and can be compared.
    n_jobs : int, default=-1
        Worker processes; -1 is all cores. The result does not depend on it.
    group_duplicates : bool, default=True
        Keep copies in one fold, also in another letter case, spacing or Serbian script, or without diacritics.
        Published figures mostly don't.
    checkpoint : str or path, default=None
        A file that keeps each finished fold. The same call resumes from it, with any number of repeats;
        other data or settings are refused.
    progress : bool, default=True
        Show a bar with the time left, if standard error is a terminal.

    Returns
    -------
    Result

    Examples
    --------
    >>> import fastsent
    >>> texts = [f"{word} film {n}" for n in range(10) for word in ("odličan", "dosadan")]
    >>> result = fastsent.cross_validate(fastsent.Classifier(), texts, ["pos", "neg"] * 10, folds=5, repeats=2)
    >>> result.scores.shape, result.mean
    ((2, 5), 1.0)
    """
    inner_folds, seed = whole("inner_folds", inner_folds, 2), checked_seed(random_state)
    settings, workers = settings_of(grid), Workers(n_jobs, progress)
    candidates = [configured(estimator, setting, seed) for setting in settings]
    data = dataset_of(texts, labels, groups, group_duplicates)
    name, fold_of = check_scoring(scoring, data.classes), Folds(folds, repeats, seed).deal(data)
    store = None
    if checkpoint is not None:
        protocol = {"folds": folds, "inner_folds": inner_folds, "random_state": seed}
        try:
            identity = identify(data, candidates, scoring, grid=settings, **protocol)
        except PicklingError as error:
            raise ValueError(
                f"A checkpoint needs settings that can be pickled, so no lambda inside them: {error}"
            ) from None
        store = Checkpoint(checkpoint, identity)
    done = store.done if store else {}
    keys = list(np.ndindex(repeats, folds))
    if tasks := {key: (fold_of[key[0]], key[1], inner_folds, seed) for key in keys if key not in done}:
        search = Search(candidates, data, scoring)
        with closing(workers.run(search.nested, tasks, len(keys) - len(tasks))) as finished:
            for key, outcome in finished:
                done[key] = outcome
                if store:
                    store.add(key, outcome)
    return Result.of(data.classes, data.codes, fold_of, [done[key] for key in keys], settings, name)
