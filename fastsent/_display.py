"""Users' text on a terminal."""

from collections.abc import Sequence


def printable(text: str, keep: str = "") -> str:
    """With control characters, other than those to `keep`, as escapes that a terminal will not obey."""
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def first_few(values: Sequence[object], most: int = 10) -> str:
    """For a message."""
    shown = [f"{value!r:.40}" for value in values[:most]]
    return ", ".join(shown if len(values) <= most else [*shown, "..."])
