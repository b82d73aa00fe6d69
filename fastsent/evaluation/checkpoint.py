"""A file of finished folds: one line that identifies the run, then one line of JSON for each fold."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import sklearn

from .. import __version__
from .._atomic import write_json
from ..features.settings import TextEstimator
from .folds import Dataset
from .measures import Scoring, digest_of
from .search import Outcome

FORMAT = "fastsent checkpoint 1"


def identify(data: Dataset, candidates: Sequence[Any], scoring: Scoring, **settings: Any) -> dict[str, str]:
    """A digest of each thing that decides a fold's outcome."""
    estimator = candidates[0]
    # A stemmer may be given as a path, and the file may change.
    readers = (part for each in candidates for part in (each, *each.get_params().values()))
    stemmers = (part.text_options(None).stemmer for part in readers if isinstance(part, TextEstimator))
    parameters = {name: value for name, value in estimator.get_params(deep=False).items() if name != "n_jobs"}
    parts = {
        "texts": data.texts,
        "labels": (data.classes.tolist(), data.codes),
        "groups": data.groups,
        "estimator": (type(estimator).__name__, {name: digest_of(v) for name, v in parameters.items()}),
        "stemmer's rules": sorted({stemmer.table for stemmer in stemmers if stemmer}),
        "scoring": digest_of(scoring),
        "versions of fastsent or scikit-learn": (__version__, sklearn.__version__),
        **settings,
    }
    return {name: joblib.hash(part) for name, part in parts.items()}


class Checkpoint:
    """`done` has the outcome of each (repeat, fold) in the file."""

    def __init__(self, path: str | os.PathLike[str], identity: dict[str, str]) -> None:
        self.path = Path(path)
        self.done: dict[tuple[int, int], Outcome] = {}
        if not (self.path.exists() and self._has_folds(identity)):
            write_json({"format": FORMAT, **identity}, path)
        with open(path, "r+b") as file:
            file.readline()
            for line in file:
                if not line.endswith(b"\n"):  # the run was killed while writing it
                    file.truncate(file.tell() - len(line))
                    break
                try:
                    repeat, fold, choice, score, predicted, margins = json.loads(line)
                    arrays = np.array(predicted, np.int32), np.array(margins, np.float32)
                except (ValueError, TypeError):
                    raise ValueError(
                        f"The checkpoint {self.path} is damaged; delete it to start again."
                    ) from None
                self.done[repeat, fold] = Outcome(choice, score, *arrays)

    def _has_folds(self, identity: dict[str, str]) -> bool:
        """An error, if the file holds anything that is not this run's."""
        with open(self.path, "rb") as file:
            line, more = file.readline(1 << 16), file.read(1)
        if line and not (line.startswith(b'{"format": "%s"' % FORMAT.encode()) and line.endswith(b"}\n")):
            raise ValueError(f"{self.path} exists and is not a checkpoint; name another file.")
        stored = json.loads(line) if more else identity
        if changed := [name for name in identity if stored.get(name) != identity[name]]:
            raise ValueError(
                f"The checkpoint {self.path} is from another run, which differs in: {', '.join(changed)}. "
                "Name another file, or delete it to start again."
            )
        return bool(more)

    def add(self, key: tuple[int, int], outcome: Outcome) -> None:
        choice, score, predicted, margins = outcome
        with open(self.path, "a", encoding="ascii", newline="") as file:
            file.write(json.dumps([*key, choice, score, predicted.tolist(), margins.tolist()]) + "\n")
