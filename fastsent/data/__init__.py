"""Users' files: reading, writing and classifying them."""

from fastsent.data.clusters import classify_dask, classify_spark
from fastsent.data.columns import find_column, label_column, text_column, unique_names
from fastsent.data.jobs import Summary, classify_file
from fastsent.data.labelled import Labelled, clean_labels, label_key, read_labelled
from fastsent.data.reader import READ_FORMATS, TableReader, read_table
from fastsent.data.stemming import stem_file
from fastsent.data.writer import WRITE_FORMATS, output_format, protect_input, write_table, write_tables

__all__ = [
    "READ_FORMATS",
    "WRITE_FORMATS",
    "Labelled",
    "Summary",
    "TableReader",
    "classify_dask",
    "classify_file",
    "classify_spark",
    "clean_labels",
    "find_column",
    "label_column",
    "label_key",
    "output_format",
    "protect_input",
    "read_labelled",
    "read_table",
    "stem_file",
    "text_column",
    "unique_names",
    "write_table",
    "write_tables",
]
