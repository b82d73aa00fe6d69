"""Reading and writing users' tables."""

from .columns import find_column, label_column, text_column, unique_names
from .labelled import Labelled, clean_labels, label_key, read_labelled
from .reader import READ_FORMATS, TableReader, read_table
from .writer import WRITE_FORMATS, output_format, write_table, write_tables

__all__ = [
    "READ_FORMATS",
    "WRITE_FORMATS",
    "Labelled",
    "TableReader",
    "clean_labels",
    "find_column",
    "label_column",
    "label_key",
    "output_format",
    "read_labelled",
    "read_table",
    "text_column",
    "unique_names",
    "write_table",
    "write_tables",
]
