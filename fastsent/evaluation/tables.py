"""Tables as aligned text."""

from collections.abc import Iterable, Mapping
from typing import Any

from .._display import printable

Rows = list[list[str]]  # the first row and the first column are headings


def describe(setting: Mapping[str, Any]) -> str:
    values = (value.item() if hasattr(value, "item") else value for value in setting.values())
    return ", ".join(f"{name}={value!r}" for name, value in zip(setting, values, strict=True))


def percent(values: Iterable[float]) -> list[str]:
    return ["" if value != value else f"{100 * value:.2f}" for value in values]


def show(tables: Mapping[str, Rows]) -> str:
    return "\n\n".join(f"{printable(title)}\n{_aligned(table)}" for title, table in tables.items())


def _aligned(table: Rows) -> str:
    rows = [[printable(cell) for cell in row] for row in table]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join(["", row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
    return "\n".join(line.rstrip() for line in lines)
