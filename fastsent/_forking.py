"""Locks that a fork waits for.

A child process gets a copy of every lock, but none of the threads that would release them. So work that holds a
lock which the child may need, as an import does, runs under one of these.
"""

# This and `logging`, which it imports, take locks of their own before a fork. Hooks run last to first, so they must
# register before we do: a fork that held their locks while it waited for an import that needs them would never end.
import concurrent.futures.thread  # noqa: F401
import os
import threading

IMPORTING, SOLVING = threading.RLock(), threading.RLock()

if hasattr(os, "register_at_fork"):
    for lock in IMPORTING, SOLVING:
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
