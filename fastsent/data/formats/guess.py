"""Which format an input is in.

The ending decides. Without a telling one, as in a `.txt` file or a pipe, the input is lines of text
unless its start could hardly be sentences.
"""

import json
import os
import re

from .._source import Source
from ..columns import ANY_TEXT_NAME, KNOWN_NAMES, has_letters, is_prose, name_key, tidy

ENDINGS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".arff": "arff",
}
_FOREIGN = {".xls", ".doc", ".docx", ".pdf", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar"}
_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}
_FEWEST_ROWS = 10  # fewer lines can have their tabs in like places by chance


def ending(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def _is_json_object(line: str) -> bool:
    try:
        return line.startswith("{") and bool(json.loads(line))
    except (ValueError, RecursionError):
        return False


def _is_header(line: str) -> bool:
    """Whether a line is like `id,text`. "Comment, like, subscribe" and "Review, rating" are not."""
    names = {name_key(cell.strip('"')) for cell in re.split(r"[\t;,|]", line)}
    is_spaced = bool(re.search(r"[;,] ", line))
    return not is_spaced and bool(names & ANY_TEXT_NAME) and len(names & KNOWN_NAMES) > 1


def _is_tab_table(sample: str) -> bool:
    """Whether all lines have the same tabs, with prose in one column and ids or labels in the others."""
    rows = [line.split("\t") for line in sample.split("\n") if line.strip()]
    if len(rows) < _FEWEST_ROWS or len(set(map(len, rows))) > 1:
        return False
    columns = [list(map(tidy, column)) for column in zip(*rows[1:], strict=True)]
    others = [cells for cells in columns if not is_prose(cells)]
    variety = max(len(set(cells)) for cells in columns)
    return len(columns) - len(others) == 1 and all(
        4 * len(set(cells)) <= variety or not any(map(has_letters, cells)) for cells in others
    )


def guess_format(source: Source) -> str:
    options = source.options
    if source.path != "-" and os.path.isdir(source.path):
        return "folder"
    if not options.format and ending(source.path) in _FOREIGN:
        raise ValueError(
            f"{ending(source.path)} files are not read; unpack it, or save it as text, CSV or xlsx"
        )
    if named := options.format or _SIGNATURES.get(source.magic[:4]) or _SIGNATURES.get(source.magic[:5]):
        return named
    if named := ENDINGS.get(ending(source.path)):
        return named
    # The first line settles most inputs, so that a slow pipe is answered without waiting for more.
    line = source.head().lstrip().partition(b"\n")[0].decode().rstrip("\r")
    if re.match(r"__label__\S", line) or re.search(r"\s__label__\S+$", line[-200:]):
        return "fasttext"
    if _is_json_object(line):
        return "jsonl"
    if line.lower().startswith(("%", "@relation ")) and re.search(r"(?im)^@attribute\s", source.sample()):
        return "arff"
    separated = "tsv" if "\t" in line else "csv"
    if _is_header(line[:10_000]) or ("\t" in line and _is_tab_table(source.sample())):
        return separated
    if options.header:
        return separated
    if options.tabular or options.text is not None or options.label is not None:
        from .delimited import is_table

        if is_table(source):
            return separated
    return "lines"
