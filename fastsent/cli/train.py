"""Train a model on labelled texts, and save it for `fastsent classify --model`.

The saved model learns from every text. Its score comes from a second model that is
trained without a fifth of them, and is tested on that fifth.

examples:
  fastsent train reviews.csv -o my.model
  fastsent train tickets.xlsx --text Message --label Team -o teams.model
  fastsent train folder_of_classes -o my.model --preset serbmr-2c --set C=0.5
"""

import argparse

import numpy as np

import fastsent

from .._outputs import check_outputs
from ..data import Labelled, read_labelled
from ..evaluation.folds import number_copies
from ._classifier import add_classifier, make_classifier
from ._options import add_input, input_options

_SHOWN_CLASSES = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to save the model")
    parser.add_argument("--no-score", action="store_true", help="skip the held-out score, and its second fit")
    add_classifier(parser)


def _held_out(data: Labelled) -> np.ndarray:
    """A mask of every fifth text of each class, with its copies. Unlike folds, it allows for tiny classes."""
    numbers = number_copies(data.texts)
    distinct = np.random.default_rng(0).permutation(np.unique(numbers, return_index=True)[1])
    labels = data.labels[distinct]
    fifths = np.concatenate([distinct[labels == label][4::5] for label in np.unique(labels)])
    return np.isin(numbers, numbers[fifths])


def _score(classifier: "fastsent.Classifier", data: Labelled) -> str:
    held, texts = _held_out(data), np.array(data.texts, object)
    if not held.any() or set(data.labels[~held]) != set(data.labels):
        return "No held-out score: there are too few different texts."
    train, test = ((texts[rows], data.labels[rows]) for rows in (~held, held))
    result = fastsent.evaluate(classifier, train=train, test=test)
    return (
        f"Held-out accuracy: {result.accuracy:.1%} on {held.sum():,} text(s). "
        f"Majority baseline: {result.baselines['majority']['accuracy']:.1%}."
    )


def run(args: argparse.Namespace) -> None:
    classifier = make_classifier(args)
    check_outputs([args.input, classifier.stemmer], [args.output])  # the stemmer may be a file of rules
    data = read_labelled(args.input, **input_options(args))
    classifier.fit(data.texts, data.labels).save(args.output)
    sizes = [
        f"{label} {count:,}" for label, count in zip(*np.unique(data.labels, return_counts=True), strict=True)
    ]
    print(f"Read {len(data.texts):,} texts from {data.text_column!r}, and labels from {data.label_column!r}.")
    print(
        f"{len(sizes)} classes: {', '.join(sizes[:_SHOWN_CLASSES])}{', ...' * (len(sizes) > _SHOWN_CLASSES)}"
    )
    print(f"Saved {args.output} (language: {classifier.language_}).", flush=True)
    if not args.no_score:
        print(_score(classifier, data))
