"""The arguments of every command that trains a classifier."""

import argparse
import ast
from typing import Any

import fastsent


def _setting(argument: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, argument.partition("="))
    if not equals:
        raise argparse.ArgumentTypeError(f"{argument!r} is not NAME=VALUE")
    try:
        literal = ast.literal_eval(
            value.capitalize() if value.lower() in ("true", "false", "none") else value
        )
    except (ValueError, SyntaxError):
        literal = value
    return name.replace("-", "_"), literal


def add_classifier(parser: argparse.ArgumentParser) -> None:
    """Add the options that `make_classifier` reads."""
    group = parser.add_argument_group("the classifier")
    group.add_argument("--preset", metavar="NAME", help="serbmr-2c, serbmr-3c, weka or wang-manning")
    group.add_argument("--algorithm", metavar="NAME", help="nbsvm (the default), nblr, svm, lr or mnb")
    add_settings(group, "any parameter of fastsent.Classifier, such as C=0.5 or ngram_range=1,3")


def add_settings(group: argparse._ArgumentGroup, meaning: str) -> None:
    """Add `--language` and `--set`, whose help is `meaning`."""
    group.add_argument("--language", metavar="NAME", help="such as serbian or english (default: auto)")
    group.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"{meaning}; may be repeated",
    )


def named_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The parameters that the user gave a value."""
    named = {name: value for name in ("algorithm", "language") if (value := getattr(args, name))}
    return named | dict(args.set)


def make_classifier(args: argparse.Namespace) -> "fastsent.Classifier":
    classifier = fastsent.Classifier.preset(args.preset) if args.preset else fastsent.Classifier()
    return classifier.set_params(**named_settings(args))
