"""Writing a file so that it appears whole or not at all."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` when the block ends without an error.

    An earlier file keeps its contents until then, and hands on its permissions. A link is followed.
    A device or a pipe cannot be replaced, so it is written directly.
    """
    earlier = os.stat(path) if os.path.exists(path) else None
    if earlier and not stat.S_ISREG(earlier.st_mode):
        with open(path, "wb") as stream:
            yield stream
        return
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".fastsent-{os.urandom(6).hex()}.part")
    try:
        with open(scratch, "xb") as stream:
            if earlier:
                os.chmod(scratch, stat.S_IMODE(earlier.st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(scratch, target)
    except OSError as error:
        if error.filename == scratch:
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(FileNotFoundError):
            os.remove(scratch)


def write_json(value: object, path: str | os.PathLike[str]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(value, allow_nan=False).encode() + b"\n")
