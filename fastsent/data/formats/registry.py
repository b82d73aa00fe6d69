"""Every format, and all that the reader, the writer and the jobs need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple


class Target(NamedTuple):
    """Where a format's writer writes, and how."""

    stream: BinaryIO
    formula_guard: bool


@dataclass(frozen=True)
class Format:
    """A format. Its functions are given as "module.function", and are imported when they are first needed.

    Attributes
    ----------
    read : str
        Takes a `Source`, and yields record batches that all have the same columns.
    write : str or None
        Takes record batches, at least one, and a `Target`.
    endings : tuple of str
        Those that name the format; the first is the one to write.
    signature : bytes or None
        How a file starts, if the format is not text.
    starts : str or None
        Takes a `Source` without a telling ending, and says whether it starts as this format does.
    schema : str or None
        Takes a `Source`, and gives its columns more cheaply than `read`.
    read_first, read_through : str or None
        For records that each have their own keys. One gives the first record alone. The other yields records
        in one pass, with their own text, for `write` to add to.
    text_column : str or None
        The column of texts, where the format fixes it.
    label_separator : str or None
        What stands between a text's labels, where the format fixes it.
    is_kept : bool
        Whether a job writes this format again when no other is named.
    is_exact : bool
        Whether it holds Arrow's types as they are, so that nothing is rounded or turned into text for it.
    """

    read: str
    write: str | None = None
    endings: tuple[str, ...] = ()
    signature: bytes | None = None
    starts: str | None = None
    schema: str | None = None
    read_first: str | None = None
    read_through: str | None = None
    text_column: str | None = None
    label_separator: str | None = None
    is_kept: bool = False
    is_exact: bool = False


def function(name: str | None) -> Callable[..., Any]:
    """One of a format's functions."""
    module, _, attribute = str(name).partition(".")
    return getattr(import_module(f"{__package__}.{module}"), attribute)


LINES, FOLDER, FALLBACK = "lines", "folder", "tsv"
FORMATS = {
    LINES: Format("lines.read", "lines.write", text_column="text"),
    "csv": Format("delimited.read", "delimited_output.write_csv", (".csv",), is_kept=True),
    "tsv": Format("delimited.read", "delimited_output.write_tsv", (".tsv", ".tab")),
    "jsonl": Format(
        "jsonl.read",
        "jsonl.write",
        (".jsonl", ".ndjson", ".json"),
        starts="jsonl.starts",
        read_first="jsonl.read_first",
        read_through="jsonl.read_through",
        is_kept=True,
    ),
    "parquet": Format(
        "parquet.read",
        "parquet.write",
        (".parquet", ".pq"),
        b"PAR1\x15",
        schema="parquet.schema",
        is_exact=True,
    ),
    "xlsx": Format("xlsx.read", "xlsx_output.write", (".xlsx",), b"PK\x03\x04"),
    "arff": Format("arff.read", endings=(".arff",), starts="arff.starts"),
    "fasttext": Format("fasttext.read", starts="fasttext.starts", text_column="text", label_separator=" "),
    FOLDER: Format("folder.read", text_column="text"),
}
ENDINGS = {ending: name for name, format in FORMATS.items() for ending in format.endings}
READ_FORMATS = tuple(name for name in FORMATS if name != FOLDER)
WRITE_FORMATS = tuple(name for name, format in FORMATS.items() if format.write and format.endings)
