"""The check of a job's output paths, made before the work so that none of it is lost."""

import os
import stat
import sys
from collections.abc import Iterable
from typing import IO, Any

from ._atomic import named_descriptor, require_writable


def check_outputs(
    inputs: Iterable[Any], outputs: Iterable[str | os.PathLike[str] | None], *, allow_stdout: bool = False
) -> None:
    """Refuse outputs that cannot be written, that share a file, or that would change an input.

    Parameters
    ----------
    inputs : iterable
        The files and folders that are read, with "-" for standard input. An item may be a list of them.
        Anything else, such as None, a `Model` or a bundled model's name, is passed over.
    outputs : iterable of str, path or None
    allow_stdout : bool, default False
        Whether an output may be "-", for standard output.

    Examples
    --------
    >>> check_outputs([["a.csv", "b.csv"], None], ["out.csv", "./out.csv"])
    Traceback (most recent call last):
    ValueError: ./out.csv is named for two outputs; give each its own file
    """
    listed = [path for item in inputs for path in (item if isinstance(item, list | tuple) else [item])]
    sources = [os.fspath(path) for path in listed if isinstance(path, str | os.PathLike)]
    taken: set[object] = set()
    for path in (os.fspath(path) for path in outputs if path is not None):
        if not path or (path == "-" and not allow_stdout):
            raise ValueError(f"{path!r} must name a file to write")
        name = "standard output" if path == "-" else path
        written = _status(path, sys.stdout)
        if any(_would_change(source, path, written) for source in sources):
            raise ValueError(f"{name} would overwrite the input; choose another output")
        if path != "-" and named_descriptor(path) is None:
            require_writable(path)
        if written and stat.S_ISCHR(written.st_mode):
            continue  # a terminal, or /dev/null, takes any number of outputs
        identity = (written.st_dev, written.st_ino) if written else os.path.realpath(path)
        if identity in taken:
            raise ValueError(f"{name} is named for two outputs; give each its own file")
        taken.add(identity)


def _status(path: str, stream: IO[Any]) -> os.stat_result | None:
    """None for a file that is not there, or a stream that is no file."""
    try:
        if path == "-":
            return os.fstat(stream.fileno())
        return os.stat(path if os.path.exists(path) else os.path.realpath(path))  # "none/../a.csv" is a.csv
    except OSError:
        return None


def _would_change(source: str, path: str, written: os.stat_result | None) -> bool:
    read = _status(source, sys.stdin)
    if read is None or written is None or not stat.S_ISREG(written.st_mode):
        return False
    if stat.S_ISDIR(read.st_mode):
        return path != "-" and os.path.realpath(path).startswith(os.path.join(os.path.realpath(source), ""))
    return os.path.samestat(read, written)
