"""Weka's attribute-relation files, in their dense form. Every value is kept as text."""

import re
from collections.abc import Iterator

import pyarrow as pa

from .._arrays import strings
from .._source import Source, check_width
from ..columns import unique_names

_QUOTED = r"""'[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_VALUE = re.compile(
    rf""" *+({_QUOTED}|(?!['"])[^,\t%]*+) *+(,\s*|\t\s*|(?<=[ '"])%.*|$)"""
)  # Weka would cut 5%
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


def _value(token: str) -> str | None:
    if token.startswith(("'", '"')):
        return _ESCAPE.sub(_unescape, token[1:-1])
    return None if token.strip() == "?" else token.strip()


def _row(line: str, number: int, width: int) -> list[str | None]:
    if line.startswith("{"):
        raise ValueError(f"line {number} is sparse ARFF, which holds word counts; the texts are needed")
    row, position = [], 0
    while match := _VALUE.match(line, position):
        row.append(_value(match[1]))
        position = match.end()
        if not match[2].startswith((",", "\t")):
            if len(row) != width:
                raise ValueError(f"line {number} has {len(row)} values, but there are {width} attributes")
            return row
    raise ValueError(
        f"line {number} has a quote that is not closed, text after a closing one, or a % outside quotes"
    )


def read(source: Source) -> Iterator[pa.RecordBatch]:
    names: list[str] = []
    in_data = False
    for first, block in source.blocks():
        rows = []
        for number, line in enumerate(map(str.strip, block.decode().split("\n")), first):
            if not line or line.startswith("%"):
                continue
            if in_data:
                rows.append(_row(line, number, len(names)))
            elif attribute := _ATTRIBUTE.match(line):
                names.append(_value(attribute[1]) or "")
            elif names and re.fullmatch(r"(?i)@data\s*(%[^\r]*)?", line):
                in_data = True
                check_width(len(names))
            elif not line.lower().startswith("@relation"):
                raise ValueError(f"line {number} should be @relation, @attribute or @data in an ARFF file")
        if in_data:
            columns = [strings([row[i] for row in rows]) for i in range(len(names))]
            yield pa.RecordBatch.from_arrays(columns, unique_names(names))
