"""What `train` says of a model's quality: a second model's figures on held-out texts, and what to do about them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import fastsent

from .._display import printable
from .._wording import argument, listed
from ..data import Labelled
from ..evaluation.dataset import Dataset, dataset_of
from ..evaluation.result_tables import by_class
from ..evaluation.tables import show
from ..training.splitting import count_groups, deal_folds

_N_PARTS = 5  # one of them is held out
_SHOWN_ROWS = 20
_LEAST_RECALL = 0.5  # below this, a class is mostly missed
_FEWEST_AFTER_A_START = 10  # held-out texts
_FEWEST_JUDGED = 3  # held-out texts of a class, to say so


def _held_out(data: Dataset) -> np.ndarray:
    """A mask of a fifth of the texts, with their copies. A class too small to spare a fifth is not among them."""
    is_held = deal_folds(data.codes, data.groups, _N_PARTS, seed=0) == _N_PARTS - 1
    if data.is_multi_label:
        return is_held
    is_small = count_groups(data.codes, data.groups, len(data.classes))[data.codes] < _N_PARTS
    is_small |= ~np.isin(data.codes, data.codes[~is_held])
    return is_held & ~np.isin(data.groups, data.groups[is_small])


def score_lines(classifier: Any, labelled: Labelled) -> Iterator[str]:
    data = dataset_of(labelled.texts, labelled.labels, None, group_duplicates=True, estimators=[classifier])
    is_held = _held_out(data)
    # A few words that were taught to a model say nothing of how it does on texts.
    if is_held.sum() < (1 if getattr(classifier, "start_from", None) is None else _FEWEST_AFTER_A_START):
        yield "No held-out score: there are too few different texts."
        return
    train, test = (data.part(np.flatnonzero(rows)) for rows in (~is_held, is_held))
    result = fastsent.evaluate(classifier, train=train, test=test)
    name, key = ("micro-F1", "micro_f1") if data.is_multi_label else ("accuracy", "accuracy")
    yield (
        f"Held-out {name}: {result.overall[key]:.1%} on {is_held.sum():,} text(s). "
        f"Majority baseline: {result.baselines['majority'][key]:.1%}."
    )
    yield f"\n{show(by_class(result, _SHOWN_ROWS))}\n"
    if classifier.min_precision is not None and (answered := result.answered)["share"]:
        share, precision = answered["share"], answered["precision"]
        yield f"It answers {share:.1%} of the held-out texts, and {precision:.1%} of its answers are right."
    yield from map(printable, _advice(result, classifier, len(np.unique(data.groups[is_held]))))


def _advice(result: "fastsent.Result", classifier: Any, n_distinct: int) -> Iterator[str]:
    is_moved = (
        result.is_multi_label or classifier.scoring != "accuracy" or classifier.class_weight is not None
    )
    judged = {label: row for label, row in result.per_class.items() if row["texts"] >= _FEWEST_JUDGED}
    missed = sorted(
        (label for label in judged if judged[label]["recall"] < _LEAST_RECALL),
        key=lambda label: judged[label]["recall"],
    )
    if missed:
        remedy = "Add examples of them, and check that their labels are consistent."
        if not is_moved:
            scoring = f"f1:{missed[0]}" if len(missed) == 1 else "f1_macro"
            remedy = f"Add examples, or trade some precision for them with {argument('scoring', scoring)}."
        which = (
            f"Class {missed[0]!r} is"
            if len(missed) == 1
            else f"{len(missed):,} classes ({listed(missed)}) are"
        )
        lowest = judged[missed[0]]["recall"]
        yield f"{which} mostly missed: the model finds as few as {lowest:.0%} of those texts. {remedy}"
    # A decision that was moved gives up accuracy on purpose.
    key = "micro_f1" if result.is_multi_label else "macro_f1" if is_moved else "accuracy"
    if not _beats_baseline(result, key, n_distinct):
        yield (
            "The model does not beat its baseline by more than chance could. Check that --text and "
            "--label name the right columns, and that the labels can be told from the texts; "
            "`fastsent evaluate --learning-curve` shows whether more labels would help."
        )


def _beats_baseline(result: "fastsent.Result", key: str, n_distinct: int) -> bool:
    """By more than two standard errors."""
    score, baseline = result.overall[key], max(row[key] for row in result.baselines.values())
    return score - baseline > 2 * np.sqrt(score * (1 - score) / n_distinct)
