"""Locks that a fork waits for.

A child process gets a copy of every lock, but none of the threads that would release them. So work that holds a
lock which the child may need, as an import does, runs under one of these.
"""

import os
import threading

IMPORTING, SOLVING = threading.RLock(), threading.RLock()

if hasattr(os, "register_at_fork"):
    for lock in IMPORTING, SOLVING:
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
