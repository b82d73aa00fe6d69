"""The command line."""

from fastsent.cli._main import main

__all__ = ["main"]
