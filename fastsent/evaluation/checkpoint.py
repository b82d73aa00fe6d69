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
from ..features.tags import indicator_of
from .dataset import Dataset
from .digests import digest_of
from .outcomes import Outcome
from .search import Trial

FORMAT = "fastsent checkpoint 1"


def identify(data: Dataset, candidates: Sequence[Any], **settings: Any) -> dict[str, str]:
    """A digest of each thing that decides a fold's outcome."""
    estimator = candidates[0]
    parameters = {name: value for name, value in estimator.get_params(deep=False).items() if name != "n_jobs"}
    # A stemmer or a model to start from may be given as a path, and the file may change.
    parts = (part for each in candidates for part in (each, *each.get_params().values()))
    readers = [part for part in parts if isinstance(part, TextEstimator)]
    stemmers = (reader.text_options(None).stemmer for reader in readers)
    starts = {getattr(reader, "start_from", None) for reader in readers}
    files = (
        Path(start) for start in starts if isinstance(start, str | os.PathLike) and os.path.isfile(start)
    )
    described = {
        "labels": (data.classes.tolist(), data.codes.nonzero() if data.is_multi_label else data.codes),
        "groups": data.groups,
        "estimator": (type(estimator), parameters),
        "stemmer's rules": {stemmer.table for stemmer in stemmers if stemmer},
        "start_from's file": {joblib.hash(file.read_bytes()) for file in files},
        "versions of fastsent or scikit-learn": (__version__, sklearn.__version__),
        **settings,
    }
    return {"texts": joblib.hash(data.texts)} | {name: digest_of(part) for name, part in described.items()}


class Checkpoint:
    """`done` has the trial of each (repeat, fold) in the file."""

    def __init__(self, path: str | os.PathLike[str], identity: dict[str, str], n_classes: int) -> None:
        self.path = Path(path)
        self.done: dict[tuple[int, int], Trial] = {}
        if not (self.path.exists() and self._has_folds(identity)):
            write_json({"format": FORMAT, **identity}, path)
        with open(path, "r+b") as file:
            file.readline()
            for line in file:
                if not line.endswith(b"\n"):  # the run was killed while writing it
                    file.truncate(file.tell() - len(line))
                    break
                try:
                    repeat, fold, choice, sizes, outcomes = json.loads(line)
                    trial = Trial(choice, [_read_outcome(fields, n_classes) for fields in outcomes], sizes)
                except (ValueError, TypeError, LookupError):
                    raise ValueError(
                        f"The checkpoint {self.path} is damaged; delete it to start again."
                    ) from None
                self.done[repeat, fold] = trial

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

    def add(self, key: tuple[int, int], trial: Trial) -> None:
        line = json.dumps([*key, trial.choice, trial.sizes, list(map(_write_outcome, trial.outcomes))])
        with open(self.path, "a", encoding="ascii", newline="") as file:
            file.write(line + "\n")


_TYPES = {"margins": "f4", "confidences": "f4", "declined": "bool", "ranked": "i4", "strengths": "f4"}


def _write_outcome(outcome: Outcome) -> dict[str, Any]:
    predicted = outcome.predicted if outcome.predicted.ndim == 1 else outcome.predicted.tolil().rows
    arrays = {name: getattr(outcome, name).tolist() for name in _TYPES}
    return {"score": outcome.score, "predicted": predicted.tolist(), **arrays}


def _read_outcome(fields: dict[str, Any], n_classes: int) -> Outcome:
    codes = fields["predicted"]
    predicted = indicator_of(codes, n_classes) if isinstance(codes[0], list) else np.array(codes, np.int32)
    return Outcome(
        fields["score"], predicted, **{name: np.array(fields[name], kind) for name, kind in _TYPES.items()}
    )
