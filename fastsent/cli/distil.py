"""Train a fast model to imitate a slow classifier, from the probabilities that it gave some texts.

The file has a column of texts, and a column of probabilities for each class. Those
named probability_CLASS, as `fastsent classify --probabilities` writes them, or
simply for their classes, are found by themselves. No true labels are needed.

examples:
  fastsent distil scored.csv -o fast.model
  fastsent distil scored.parquet --probability spam=s1 --probability ham=s0 -o spam.model
"""

import argparse

import fastsent

from .._outputs import check_outputs
from ..data.probabilities import read_probabilities
from ._classifier import add_settings, check_model_name, files_read, given_settings, loaded
from ._options import add_input, input_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, label=False)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to save the model")
    parser.add_argument(
        "--probability",
        action="append",
        default=[],
        metavar="[CLASS=]COLUMN",
        help="a column of probabilities; repeat it for each class",
    )
    add_settings(parser.add_argument_group("the model"), "any setting of fastsent.distil, such as C=2")
    parser.set_defaults(algorithm=None)


def run(args: argparse.Namespace) -> None:
    check_outputs([args.input, *files_read(args)], [args.output])
    check_model_name(args.output)
    settings = loaded(given_settings(args))
    taught = read_probabilities(args.input, args.probability, **input_options(args))
    model = fastsent.distil(taught.texts, taught.probabilities, taught.classes, **settings)
    model.save(args.output)
    print(f"Learnt {len(taught.classes):,} classes from {len(taught.texts):,} texts.")
    print(f"Saved {args.output} (language: {model.contents.text.language}).")
