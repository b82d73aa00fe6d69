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

from .._display import printable
from .._outputs import check_outputs
from ..data import Labelled, read_labelled
from ._classifier import add_classifier, check_model_name, files_read, given_settings, make_classifier
from ._options import add_input, input_options

_SHOWN_CLASSES = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, tags=True)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to save the model")
    parser.add_argument("--no-score", action="store_true", help="skip the held-out score, and its second fit")
    add_classifier(parser).add_argument(
        "--scoring",
        metavar="NAME",
        help="what the decision serves, such as f1_macro, f1:LABEL or balanced_accuracy (default: accuracy)",
    )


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
        from ._held_out import score_lines

        print("\n".join(score_lines(classifier, data)).rstrip())
