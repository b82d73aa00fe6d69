"""Measure how far annotators agree, from a table with a row for each item and a column for each annotator.

Prints observed agreement and Cohen's kappa for each pair, Krippendorff's alpha for three annotators or more,
and the commonest disagreements. An empty cell is a missing label. Columns of texts and ids are passed over.

examples:
  fastsent agreement labels.csv
  fastsent agreement labels.xlsx --annotators first,second --missing skip
  fastsent agreement labels.tsv --no-header --annotators 1,2,3
"""

import argparse

import fastsent

from ..corpus.collection import annotator_columns
from ..data import clean_labels, find_column, read_table
from ._options import add_input, input_options

_MISSING = "NA,N/A,#N/A,NaN,null"


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, text=False, label=False)
    parser.add_argument(
        "--annotators",
        metavar="A,B",
        help="their columns, by name or number (default: those that share labels)",
    )
    parser.add_argument(
        "--missing",
        default=_MISSING,
        metavar="A,B",
        help=f"cells that stand for no label (default: {_MISSING})",
    )
    parser.add_argument("--confidence", type=float, default=0.95, help="of kappa's interval (default: 0.95)")


def run(args: argparse.Namespace) -> None:
    table = read_table(args.input, tabular=True, **input_options(args))
    if args.annotators:
        names = [find_column(table, column.strip(), "--annotators") for column in args.annotators.split(",")]
    elif len(names := annotator_columns(table)) < 2:
        columns = ", ".join(f"{name!r:.40}" for name in table.column_names[:30])
        raise ValueError(
            f"no two of the columns {columns} share labels; name the annotators with --annotators"
        )
    labels = {name: clean_labels(table[name]) for name in names}
    print(fastsent.agreement(labels, missing=args.missing.split(","), confidence=args.confidence))
    if others := [name for name in table.column_names if name not in names]:
        print(f"\nColumns not compared: {', '.join(map(repr, others))}")
