"""Classify a batch of texts and sum it up: each label's share, overall and by a group or a date, the
phrases that drive each label, and typical texts.

The main figures are printed. With -o, one HTML page has them all, with plots; it loads nothing and runs nothing.

examples:
  fastsent overview reviews.csv -o page.html
  fastsent overview reviews.csv --by product -o page.html
  fastsent overview tickets/ -m teams.model --by created --period week -o page.html
"""

import argparse
import os
import sys

from .._atomic import named_descriptor
from .._outputs import check_outputs
from ..jobs.overview.dates import DATE_ORDERS, PERIODS
from ..jobs.overview.making import overview_file
from ._options import add_input, add_model, input_options
from ._scoring import add_scoring, progress_bar

_STANDARD_OUTPUT = 1


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, label=False)
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write the page")
    parser.add_argument("--title", help="the page's (default: after the input's name)")
    add_model(parser)
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="the column of groups or dates"
    )
    parser.add_argument(
        "--period",
        type=str.lower,
        choices=("auto", *PERIODS, "none"),
        default="auto",
        metavar="PERIOD",
        help=f"for dates: {', '.join(PERIODS)}, or none to take them as they are (default: by their span)",
    )
    parser.add_argument("--date-order", type=str.lower, choices=DATE_ORDERS, help="how to read 03/04/2024")
    add_scoring(parser)


def _title(inputs: list[str]) -> str:
    names = [os.path.basename(os.path.abspath(path)) for path in inputs if path != "-"]
    if not names:
        return "Overview"
    return (
        f"Overview of {names[0]}"
        if len(inputs) == 1
        else f"Overview of {names[0]} and {len(inputs) - 1} more"
    )


def run(args: argparse.Namespace) -> None:
    if len(args.by) > 1:
        raise ValueError("--by takes one column; run the command once for each")
    check_outputs([args.input, args.model], [args.output])
    if args.output and os.path.splitext(args.output)[1].lower() not in ("", ".html", ".htm"):
        raise ValueError(f"{args.output}: the overview is a page, so its name must end in .html")
    with progress_bar(sys.stderr.isatty() and not args.quiet) as show:
        found = overview_file(
            args.input,
            args.model,
            by=args.by[0] if args.by else None,
            period=args.period,
            date_order=args.date_order,
            min_probability=args.min_probability,
            n_jobs=args.jobs,
            progress=show,
            **input_options(args),
        )
    if args.output:
        found.save(args.output, title=args.title or _title(args.input))
    if not args.output or not (args.quiet or named_descriptor(args.output) == _STANDARD_OUTPUT):
        print(found)
