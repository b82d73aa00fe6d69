"""Put the trials of all folds together as one result."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
from scipy.sparse import issparse, vstack

from .. import __version__
from .dataset import Dataset
from .exports import plain
from .learning import LearningCurve
from .outcomes import Outcome
from .results import Result
from .scored import ModelAsEstimator
from .search import Trial
from .significance import can_compare, compare
from .tag_results import MultiLabelResult


def gather(
    trials: Sequence[Trial], folds: np.ndarray, grid: Sequence[dict[str, Any]], **fields: Any
) -> Result:
    """The trials come repeat by repeat and fold by fold. `fields` are those of `Result` that they do not tell."""
    n_folds = len(trials) // len(folds)
    by_repeat = [trials[start : start + n_folds] for start in range(0, len(trials), n_folds)]
    fields |= {"folds": folds, "chosen": [[dict(grid[trial.choice]) for trial in own] for own in by_repeat]}
    kind = Result if fields["_true"].ndim == 1 else MultiLabelResult

    def result_at(halving: int) -> Result:
        repeats = [
            _in_text_order([trial.outcomes[halving] for trial in own], fold_of)
            for own, fold_of in zip(by_repeat, folds, strict=True)
        ]
        predicted = [repeat.predicted for repeat in repeats]
        return kind(
            scores=np.array([repeat.score for repeat in repeats]),
            _predicted=np.array(predicted, np.int32) if kind is Result else predicted,
            margins=np.array([repeat.margins for repeat in repeats]),
            confidences=np.array([repeat.confidences for repeat in repeats]),
            declined=np.array([repeat.declined for repeat in repeats]),
            _ranked=repeats[0].ranked,
            _strengths=repeats[0].strengths,
            **fields,
        )

    n_sizes = min(len(trial.sizes) for trial in trials)
    if n_sizes == 1:
        return result_at(0)
    results = [result_at(halving) for halving in range(n_sizes)]
    sizes = np.mean([trial.sizes[:n_sizes] for trial in trials], axis=0).round().astype(int)
    return replace(results[0], learning_curve=_learning_curve(results, sizes))


def _in_text_order(outcomes: Sequence[Outcome], fold_of: np.ndarray) -> Outcome:
    """The folds of one repeat as one outcome, whose `score` has each fold's."""
    places = np.argsort(np.argsort(fold_of, kind="stable"))
    scores, *columns = zip(*outcomes, strict=True)
    joined = (
        vstack(parts, format="csr") if issparse(parts[0]) else np.concatenate(parts) for parts in columns
    )
    return Outcome(scores, *(column[places] for column in joined))


def _learning_curve(results: Sequence[Result], sizes: np.ndarray) -> LearningCurve:
    """The results and their sizes come largest first."""
    whole, quarter = results[0], results[:3][-1]
    interval = compare(whole, quarter).interval if can_compare(whole) else (np.nan, np.nan)
    scores = np.array([result.scores.ravel() for result in reversed(results)])
    return LearningCurve(sizes[::-1], scores, interval)


def describe_settings(estimator: Any, protocol: Mapping[str, Any]) -> dict[str, Any]:
    """Everything that it would take to repeat the run, as plain values."""
    if isinstance(estimator, ModelAsEstimator):
        info = estimator.model.info()
        text = {name: value for name, value in info["text"].items() if not isinstance(value, dict)}
        name, parameters = (
            "Model",
            {**text, **info.get("training", {}), "min_probability": info["min_probability"]},
        )
    else:
        name = type(estimator).__name__
        parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    parameters = {key: value for key, value in parameters.items() if key.split("__")[-1] != "n_jobs"}
    return plain(
        {"estimator": name, "parameters": parameters, "protocol": {**protocol, "version": __version__}}
    )


def describe_copies(
    texts: Any, rows: np.ndarray, copied_rows: np.ndarray, first_row: int = 0
) -> dict[str, Any]:
    """`Result`'s fields for these copies. The tested texts begin at `first_row`."""
    pairs = zip(rows.tolist(), copied_rows.tolist(), strict=True)
    n_near_copies = sum(texts[row] != texts[original] for row, original in pairs)
    return {"copies": np.column_stack([rows - first_row, copied_rows]), "n_near_copies": n_near_copies}


def digest_texts(data: Dataset, first_row: int = 0) -> str:
    """Equal for tested texts with the same words in the same order. It begins with their kind."""
    if data.sketches is None:
        return f"matrix {joblib.hash(data.texts[first_row:] if first_row else data.texts)}"
    return f"words {hashlib.sha256(data.sketches.hashes[first_row:].tobytes()).hexdigest()}"
