"""Measure how far annotators agree, from a table with a row for each item and a column for each annotator.

Prints observed agreement and Cohen's kappa for each pair, Krippendorff's alpha for three annotators or more,
and the commonest disagreements. An empty cell is a missing label. Texts, ids and notes are passed over.

examples:
  fastsent agreement labels.csv
  fastsent agreement labels.xlsx --annotators first,second --missing skip
  fastsent agreement labels.tsv --no-header --annotators 1,2,3
"""

import argparse

import pyarrow as pa

import fastsent

from ..corpus.annotators import annotator_groups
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


def _found_annotators(table: pa.Table, missing: list[str]) -> list[str]:
    groups = annotator_groups(table, missing)
    if len(groups) == 1:
        return groups[0]
    if groups:
        problem = f"the columns {groups[0]} share one set of labels, and {groups[1]} another"
    else:
        problem = (
            f"no two of the columns {', '.join(f'{n!r:.40}' for n in table.column_names[:30])} share labels"
        )
    raise ValueError(f"{problem}; name the annotators with --annotators")


def run(args: argparse.Namespace) -> None:
    table, missing = read_table(args.input, tabular=True, **input_options(args)), args.missing.split(",")
    if args.annotators:
        names = [find_column(table, column.strip(), "--annotators") for column in args.annotators.split(",")]
    else:
        names = _found_annotators(table, missing)
    labels = {name: clean_labels(table[name]) for name in names}
    print(fastsent.agreement(labels, missing=missing, confidence=args.confidence))
    if others := [name for name in table.column_names if name not in names]:
        print(f"\nColumns not compared: {', '.join(map(repr, others))}")
