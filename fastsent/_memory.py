"""Memory for tables that are read at random."""

import numpy as np

HUGE_PAGE = 1 << 21


def aligned_bytes(size: int) -> np.ndarray:
    """Zeros that start on a cache line. A large block lies on huge pages, where NumPy can get them."""
    step = HUGE_PAGE if size >= HUGE_PAGE else 64
    memory = np.zeros(size + 2 * step, np.uint8)
    return memory[-memory.__array_interface__["data"][0] % step :][:size]
