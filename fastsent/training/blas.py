"""BLAS adds in an order that depends on its threads, so repeatable results need it on one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from .._forking import IMPORTING

_thread_pools = cache(ThreadpoolController)
_limit, _n_holders = ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting belongs to the process, so the first thread to come sets it and the last to go restores it."""
    global _n_holders
    with IMPORTING:  # finding the libraries takes the dynamic loader's lock
        if _n_holders == 0:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _n_holders += 1
    try:
        yield
    finally:
        with IMPORTING:
            _n_holders -= 1
            if _n_holders == 0:
                _limit.close()
