"""fastText's lines: a text with a word `__label__NAME` in it."""

import re
from collections.abc import Iterator

import pyarrow as pa

from .._arrays import strings
from .._source import Source

_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)")  # the literal comes first, for a fast search


def read(source: Source) -> Iterator[pa.RecordBatch]:
    for first, block in source.blocks():
        labels, texts = [], []
        for number, line in enumerate(block.decode().split("\n"), first):
            parts = _LABEL.split(line)
            if len(parts) > 3:
                raise ValueError(f"line {number} has {len(parts) // 2} labels, but a text can have only one")
            if len(parts) > 1 or line.strip():
                labels.append("".join(parts[1::2]))
                texts.append("".join(parts[::2]).strip())
        yield pa.RecordBatch.from_arrays([strings(labels), strings(texts)], ["label", "text"])
