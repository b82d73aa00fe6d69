"""The arguments of every command that reads or writes a table."""

import argparse
from typing import Any

from ..data import READ_FORMATS, WRITE_FORMATS


def add_input(parser: argparse.ArgumentParser, *, text: bool = True, label: bool = True) -> None:
    """Add `args.input` and the options that `input_options` collects."""
    parser.add_argument(
        "input", nargs="?", default="-", help="a file, or a folder of class folders (default: standard input)"
    )
    group = parser.add_argument_group("reading the input")
    if text:
        group.add_argument("--text", metavar="COLUMN", help="the column of texts: a name, or a number from 1")
    if label:
        group.add_argument(
            "--label", metavar="COLUMN", help="the column of labels: a name, or a number from 1"
        )
    group.add_argument(
        "--format",
        type=str.lower,
        choices=READ_FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(READ_FORMATS)} (default: by the file's ending, else by its first lines)",
    )
    group.add_argument("--encoding", default="utf-8", help="such as windows-1250 (default: utf-8)")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")


def input_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `read_table`, `read_labelled` and `TableReader`."""
    return {
        name: getattr(args, name, None) for name in ("text", "label", "format", "encoding", "header", "sheet")
    }


def add_output(parser: argparse.ArgumentParser) -> None:
    """Add `args.output` and `args.output_format`, for `write_table`."""
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="its ending names the format (default: standard output)",
    )
    parser.add_argument(
        "--output-format",
        type=str.lower,
        choices=WRITE_FORMATS,
        metavar="FORMAT",
        help=", ".join(WRITE_FORMATS),
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-m", "--model", default="default", help='a model file, or a bundled model: "default" or "open"'
    )
