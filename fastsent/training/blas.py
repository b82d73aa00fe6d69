"""BLAS adds in an order that depends on its threads, so repeatable results need it on one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from .._forking import IMPORTING


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting belongs to the process. A thread that finds it at 1 leaves it alone, or it would "restore" that."""
    with ExitStack() as stack:
        with IMPORTING:  # finding the libraries takes the dynamic loader's lock
            if any(library.num_threads > 1 for library in _libraries().lib_controllers):
                stack.enter_context(_libraries().limit(limits=1))
        yield
