"""Train a model on labelled texts, and save it for `fastsent classify --model`.

The saved model learns from every text. Its score comes from a second model that is
trained without a fifth of them, and is tested on that fifth.

examples:
  fastsent train reviews.csv -o my.model
  fastsent train tickets.xlsx --text Message --label Team -o teams.model
  fastsent train folder_of_classes -o my.model --preset serbmr-2c --set C=0.5
  fastsent train messages.csv -o spam.model --scoring f1:spam
  fastsent train posts.csv -o tags.model --label tags --label-separator ";"
  fastsent train this_week.csv -o new.model --start-from old.model
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

import fastsent

from .._display import printable
from .._outputs import check_outputs
from .._wording import argument, listed
from ..data import Labelled, read_labelled
from ..evaluation.dataset import Dataset, dataset_of
from ..evaluation.result_tables import by_class
from ..evaluation.tables import show
from ..training.splitting import count_groups, deal_folds
from ._classifier import add_classifier, check_model_name, files_read, given_settings, make_classifier
from ._options import add_input, input_options

_N_PARTS = 5  # one of them is held out
_SHOWN_CLASSES, _SHOWN_ROWS = 10, 20
_LEAST_RECALL = 0.5  # below this, a class is mostly missed
_FEWEST_AFTER_A_START = 10  # held-out texts
_FEWEST_JUDGED = 3  # held-out texts of a class, to say so


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, tags=True)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to save the model")
    parser.add_argument("--no-score", action="store_true", help="skip the held-out score, and its second fit")
    add_classifier(parser).add_argument(
        "--scoring",
        metavar="NAME",
        help="what the decision serves, such as f1_macro, f1:LABEL or balanced_accuracy (default: accuracy)",
    )


def _held_out(data: Dataset) -> np.ndarray:
    """A mask of a fifth of the texts, with their copies. A class too small to spare a fifth is not among them."""
    is_held = deal_folds(data.codes, data.groups, _N_PARTS, seed=0) == _N_PARTS - 1
    if data.is_multi_label:
        return is_held
    is_small = count_groups(data.codes, data.groups, len(data.classes))[data.codes] < _N_PARTS
    is_small |= ~np.isin(data.codes, data.codes[~is_held])
    return is_held & ~np.isin(data.groups, data.groups[is_small])


def _score(classifier: Any, labelled: Labelled) -> Iterator[str]:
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


def _class_sizes(data: Labelled) -> str:
    sizes = (
        Counter(label for own in data.labels for label in own)
        if data.is_multilabel
        else Counter(data.labels.tolist())
    )
    shown = [f"{label} {count:,}" for label, count in sorted(sizes.most_common(_SHOWN_CLASSES))]
    kind = "labels, several a text" if data.is_multilabel else "classes" if len(sizes) > 1 else "class"
    return f"{len(sizes):,} {kind}: {', '.join(shown)}{', ...' if len(sizes) > len(shown) else ''}"


def run(args: argparse.Namespace) -> None:
    check_outputs([args.input, *files_read(args)], [args.output])
    check_model_name(args.output)
    settings = ({"scoring": args.scoring} if args.scoring else {}) | given_settings(args)
    make_classifier(args.preset, settings)  # a wrong setting is found before a long read
    data = read_labelled(args.input, **input_options(args))
    classifier = make_classifier(args.preset, settings, data.is_multilabel)
    classifier.fit(data.texts, data.labels).save(args.output)
    print(
        printable(
            f"Read {len(data.texts):,} texts from {data.text_column!r}, and labels from {data.label_column!r}."
        )
    )
    print(printable(_class_sizes(data)))
    print(f"Saved {args.output} (language: {classifier.language_}).", flush=True)
    if not args.no_score:
        print("\n".join(_score(classifier, data)).rstrip())
