"""A folder of texts, one a file. The name of a subfolder is the label of the texts in it."""

import gzip
import os
import re
import warnings
from collections.abc import Iterator

import pyarrow as pa

from .._arrays import strings
from .._source import BLOCK_BYTES, RECORD_LIMIT, Source, decoding
from .guess import ENDINGS, ending

_LEFT_BY_TOOLS = re.compile(
    r"(\.|~\$|_started_|_committed_).*|thumbs\.db|desktop\.ini|__MACOSX|__pycache__"
    r"|_(SUCCESS|temporary|logs|delta_log|(common_|spark_)?metadata)",
    re.IGNORECASE,
)


def _files(folder: str, parents: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Paths below a folder, in order, without what systems and tools leave there."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name = entry.name
        if _LEFT_BY_TOOLS.fullmatch(name):
            continue
        if entry.is_dir():
            yield from _files(entry.path, (*parents, name))
        else:
            yield (*parents, name)


def _text(source: Source, name: str) -> str:
    if ending(name) in ENDINGS:
        raise ValueError(f"{name} is a table, but each file in a folder is one text; give that file instead")
    with (gzip.open if name.lower().endswith(".gz") else open)(os.path.join(source.path, name), "rb") as file:
        data = b"".join(iter(lambda: file.read(1 << 16) if file.tell() <= RECORD_LIMIT else b"", b""))
    if len(data) > RECORD_LIMIT:
        raise ValueError(f"{name} is over {RECORD_LIMIT >> 20} MB, which is the limit for one text")
    with decoding(source.options.encoding, where=f"{name}: "):
        return data.decode(source.options.encoding).removeprefix("\ufeff")


def read(source: Source) -> Iterator[pa.RecordBatch]:
    paths = list(_files(source.path))
    loose = [path[0] for path in paths if len(path) == 1]
    labelled = len(loose) < len(paths)
    if labelled and loose:
        warnings.warn(f"left out {len(loose)} file(s) in no class folder, such as {loose[0]}", stacklevel=2)
        paths = [path for path in paths if len(path) > 1]
    names = ["file", "text", "label"] if labelled else ["file", "text"]
    rows, size = [], 0
    for count, path in enumerate(paths, 1):
        text = _text(source, name := "/".join(path))
        rows.append((name, text, path[0]))
        size += len(text) + len(name)
        if size >= BLOCK_BYTES or count == len(paths):
            source.progress = count / len(paths)
            yield pa.RecordBatch.from_arrays([*map(strings, zip(*rows, strict=True))][: len(names)], names)
            rows, size = [], 0
