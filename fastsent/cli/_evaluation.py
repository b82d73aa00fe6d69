"""What `evaluate` and `tune` share: their options, their labelled files and their outputs."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import Any

import fastsent

from ..data import (
    Labelled,
    clean_labels,
    find_column,
    label_key,
    output_format,
    read_labelled,
)
from ._classifier import _setting
from ._options import input_options

_OUTER_COMMA = r",(?![^(\[]*[)\]])"


def values_of(argument: str) -> dict[str, list[Any]]:
    """NAME=A,B as {NAME: [A, B]}."""
    name, _ = _setting(argument)
    return {name: [_setting(f"={value}")[1] for value in re.split(_OUTER_COMMA, argument.partition("=")[2])]}


def merged(parts: Sequence[dict[str, list[Any]]]) -> dict[str, list[Any]] | None:
    """A name that is given twice has the values of both."""
    names = {name: None for part in parts for name in part}
    return {name: [value for part in parts for value in part.get(name, [])] for name in names} or None


def add_protocol(parser: argparse.ArgumentParser, folds: int, repeats: int) -> Any:
    """Add the options that `protocol` collects, `--folds` and `--repeats`, and return their group."""
    group = parser.add_argument_group("the protocol")
    group.add_argument("--folds", type=int, metavar="N", help=f"(default: {folds})")
    group.add_argument("--repeats", type=int, metavar="N", help=f"(default: {repeats})")
    group.add_argument(
        "--grid",
        type=lambda argument: fastsent.PAPER_GRID if argument.lower() == "paper" else values_of(argument),
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="values to choose from, such as C=0.1,1,10, or 'paper' for its 280 settings; may be repeated",
    )
    group.add_argument("--group", metavar="COLUMN", help="keep texts that agree in this column in one fold")
    group.add_argument(
        "--split-duplicates", action="store_true", help="let copies of a text fall in different folds"
    )
    group.add_argument(
        "--scoring",
        default="accuracy",
        metavar="NAME",
        help="such as f1_macro or f1:LABEL (default: accuracy)",
    )
    group.add_argument("--seed", type=int, default=0, metavar="N", help="for the folds (default: 0)")
    group.add_argument(
        "-j", "--jobs", type=int, default=-1, metavar="N", help="worker processes (default: all cores)"
    )
    return group


def add_reports(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("the output")
    group.add_argument(
        "--report", metavar="FILE", help="an HTML page of tables and plots; it quotes some texts"
    )
    group.add_argument("--json", metavar="FILE", help="every figure and prediction, as JSON")
    return group


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the user set."""
    return {name: value for name in names if (value := getattr(args, name)) not in (None, [])}


def refuse(args: argparse.Namespace, names: str, reason: str) -> None:
    """An option that would do nothing is a mistake."""
    for name in given(args, *names.split()):
        raise ValueError(f"--{name.replace('_', '-')} {reason}")


def protocol(args: argparse.Namespace, data: Labelled) -> dict[str, Any]:
    """Keyword arguments for `cross_validate`, `evaluate` and `tune`."""
    groups = None
    if args.group is not None:
        column = find_column(data.table, args.group, "--group")
        if None in (groups := clean_labels(data.table[column])):
            raise ValueError(
                f"column {column!r} is empty for the text {data.texts[groups.index(None)][:60]!r}"
            )
    return {
        "grid": merged(args.grid),
        "groups": groups,
        "group_duplicates": not args.split_duplicates,
        "scoring": args.scoring,
        "random_state": args.seed,
        "n_jobs": args.jobs,
    }


def read(path: str, args: argparse.Namespace) -> Labelled:
    predictions = getattr(args, "predictions", None)
    verbatim = bool(predictions and output_format(predictions) == "jsonl")
    return read_labelled(path, verbatim=verbatim, **input_options(args))


def as_known(path: str, data: Labelled, classes: Any) -> tuple[list[str], list[Any]]:
    """Texts and labels, the labels as the training file or the model spells them."""
    known = dict.fromkeys(classes.tolist())
    spelling = {label_key(label): label for label in known}
    labels = data.labels.tolist()
    usual = {
        label: label if label in known else spelling.get(label_key(label)) for label in dict.fromkeys(labels)
    }
    for label, match in usual.items():
        if match is None:
            names = ", ".join(map(repr, list(known)[:10])) + ", ..." * (len(known) > 10)
            raise ValueError(f"{path}: the label {label!r} is not among those trained on: {names}")
    return data.texts, [usual[label] for label in labels]


def title(kind: str, path: str) -> str:
    return kind if path == "-" else f"{kind} on {os.path.basename(os.path.normpath(path))}"
