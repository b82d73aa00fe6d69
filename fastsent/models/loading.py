"""Find a model by name or path, and classify with it."""

import io
import os
from functools import lru_cache
from typing import Any

import numpy as np

from .._batches import Texts
from ..scoring import format
from .model import Model

BUNDLED = ("default", "open")


def load(model: str | os.PathLike[str] = "default") -> Model:
    """Open a bundled model by its name, or a model file by its path.

    Parameters
    ----------
    model : str or path, default="default"
        "default" (for non-commercial use), "open", or a path. For a file called "open", write "./open".

    Raises
    ------
    ValueError
        If the file is not a model, is damaged, or is in a newer format.

    Examples
    --------
    >>> import fastsent
    >>> fastsent.load("default").classes
    array(['negative', 'neutral', 'positive'], dtype=object)
    """
    if not isinstance(model, str | os.PathLike):
        raise TypeError(
            f"model is of type {type(model).__name__}, but a bundled model's name or a path is needed."
        )
    path = os.path.join(os.path.dirname(__file__), "bundled", f"{model}.model") if model in BUNDLED else model
    if not os.path.exists(path):
        raise FileNotFoundError(f"{model} is neither a file nor a bundled model ({', '.join(BUNDLED)}).")
    with open(path, "rb") as file:
        source = file if file.seekable() else io.BytesIO(file.read())
        return Model(format.read(source, model))


@lru_cache(maxsize=4)
def _load_once(model: str, version: object = None) -> Model:
    return load(model)


def as_model(model: Any) -> Model:
    """The last few files stay loaded for as long as they do not change."""
    if model is None:
        return _load_once("default")
    if isinstance(model, Model):
        return model
    if hasattr(model, "fit"):
        model = getattr(model, "best_estimator_", model)
        if not hasattr(model, "model_"):
            raise ValueError(
                f"model is a {type(model).__name__} but not a fitted Classifier; call fit, or its own predict."
            )
        return model.model_
    if model in BUNDLED:
        return _load_once(model)
    if not isinstance(model, str | os.PathLike) or not os.path.exists(model):
        return load(model)  # which says what is wrong
    file = os.stat(model)
    return _load_once(os.path.abspath(model), (file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns))


def classify(texts: Texts, model: Any = None, *, n_jobs: int | None = -1) -> np.ndarray:
    """Label each text.

    Parameters
    ----------
    texts : iterable of str, or a NumPy, pandas, polars or Arrow column
    model : str, path, Model or fitted Classifier, default=None
        By default, the bundled sentiment model for Serbian and English, which is for non-commercial use.
    n_jobs : int, default=-1
        Threads for a large batch; -1 is all usable cores. The result does not depend on it.

    Returns
    -------
    ndarray of shape (n_texts,), dtype object
        One label a text, in order; None where the text is missing or the model knows too little of it.

    Examples
    --------
    >>> import fastsent
    >>> fastsent.classify(["Одличан филм!", "This is not good.", ""])
    array(['positive', 'negative', None], dtype=object)
    """
    return as_model(model).classify(texts, n_jobs=n_jobs)
