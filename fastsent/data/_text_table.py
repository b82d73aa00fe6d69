"""Plain-text tables for reports."""

from collections.abc import Iterable, Sequence


def aligned(rows: Iterable[Sequence[object]]) -> str:
    """Rows as lines, with the first column to the left and the others to the right."""
    cells = [[f"{cell:,}" if type(cell) is int else _printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in cells
    )


def _printable(cell: object) -> str:
    """A label with a line break or a terminal's escape code in it must not rearrange the table."""
    return text if (text := str(cell)).isprintable() else repr(text)
