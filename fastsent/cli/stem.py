"""Replace each word of a text file, or of a table's texts, by its stem.

Stems are in lower case, and Serbian ones in Latin script. Spaces, punctuation, numbers
and a table's other columns are kept.

examples:
  echo "Odlična gluma, 9/10!" | fastsent stem
  fastsent stem comments.txt --stemmer milosevic -o stems.txt
  fastsent stem reviews.csv --stemmer my-rules.txt -o stemmed.csv
"""

import argparse

from ..jobs.stemming import stem_file
from ._options import add_input, add_output, input_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, label=False)
    add_output(parser)
    parser.add_argument(
        "-s",
        "--stemmer",
        default="ljubesic-pandzic",
        help="ljubesic-pandzic (the default), milosevic, keselj-sipka-greedy, keselj-sipka-optimal, "
        "or a file of rules",
    )


def run(args: argparse.Namespace) -> None:
    stem_file(
        args.input,
        args.output,
        args.stemmer,
        output_format=args.output_format,
        formula_guard=args.formula_guard,
        **input_options(args),
    )
