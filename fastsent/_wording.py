"""How a message names an option: as an argument in Python, and as a flag on the command line."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

_names_flags = False  # for the whole process, since a command's worker threads word errors too


@contextmanager
def naming_flags() -> Iterator[None]:
    """A block in which `argument` gives flags."""
    global _names_flags
    earlier, _names_flags = _names_flags, True
    try:
        yield
    finally:
        _names_flags = earlier


def argument(name: str, value: object = None, *, flag: str | None = None) -> str:
    """An option as the user would type it.

    Parameters
    ----------
    name : str
        Its name in Python.
    value : object, optional
        A value to show with it.
    flag : str, optional
        Its flag, where that is not the name with hyphens.

    Examples
    --------
    >>> argument("header"), argument("format", "lines")
    ('header=', "format='lines'")
    >>> with naming_flags():
    ...     argument("header", False), argument("format", "lines")
    ('--no-header', '--format lines')
    """
    if not _names_flags:
        return f"{name}=" if value is None else f"{name}={value!r}"
    flag = flag or "--" + name.replace("_", "-")
    if value is None or value is True:
        return flag
    return f"--no-{flag[2:]}" if value is False else f"{flag} {shlex.quote(str(value))}"


def listed(labels: list[object], most: int = 5) -> str:
    """The first few, as a message shows them."""
    return ", ".join(map(repr, labels[:most])) + (", …" if len(labels) > most else "")
