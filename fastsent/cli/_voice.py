"""What the library says while a command runs."""

import argparse
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .._wording import naming_flags


@contextmanager
def speaking_as_command(args: argparse.Namespace) -> Iterator[None]:
    """A block in which messages name flags, and the columns that are read are said on standard error."""
    logger, handler = logging.getLogger("fastsent"), logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("fastsent: %(message)s"))
    level = logger.level
    logger.setLevel(logging.WARNING if getattr(args, "quiet", False) else logging.INFO)
    logger.addHandler(handler)
    try:
        with naming_flags():
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
