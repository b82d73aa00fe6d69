"""Build the perfect hash of perfect.pxd: the fullest buckets choose their pilots first."""
import numpy as np

from libc.stdint cimport int64_t, uint8_t

from .common cimport heed_signals


def place_keys(const uint64_t[::1] keys, uint64_t n_buckets, uint64_t n_slots):
    """The pilots and each key's slot; or None if some bucket fits nowhere. `n_buckets` is a power of two."""
    buckets = (np.asarray(keys) & np.uint64(n_buckets - 1)).astype(np.int64)
    sizes = np.bincount(buckets, minlength=n_buckets)
    pilot_array, slot_array = np.zeros(n_buckets, np.uint16), np.empty(keys.shape[0], np.uint32)
    cdef const int64_t[::1] order = np.argsort(-sizes.astype(np.int16), kind="stable")
    cdef const int64_t[::1] ends = np.cumsum(sizes)
    cdef int64_t[::1] starts = np.array(ends)
    cdef uint64_t[::1] grouped = np.empty(keys.shape[0], np.uint64)
    cdef uint8_t[::1] taken = np.zeros(n_slots, np.uint8)
    cdef uint16_t[::1] pilots = pilot_array
    cdef uint32_t[::1] slots = slot_array
    cdef Py_ssize_t i, bucket
    cdef int pilot = 0
    with nogil:
        for i in range(keys.shape[0]):
            bucket = keys[i] & (n_buckets - 1)
            starts[bucket] -= 1
            grouped[starts[bucket]] = keys[i]
        for i in range(order.shape[0]):
            heed_signals(16 * i, 16 * i + 16)
            bucket = order[i]
            if starts[bucket] == ends[bucket]:
                break
            pilot = find_pilot(&grouped[starts[bucket]], ends[bucket] - starts[bucket], &taken[0], n_slots)
            if pilot < 0:
                break
            pilots[bucket] = pilot
        for i in range(keys.shape[0]):
            slots[i] = slot_of(keys[i], pilots[keys[i] & (n_buckets - 1)], n_slots)
    return None if pilot < 0 else (pilot_array, slot_array)


cdef int find_pilot(const uint64_t* keys, Py_ssize_t n, uint8_t* taken, uint64_t n_slots) noexcept nogil:
    cdef int pilot
    cdef Py_ssize_t placed, i
    cdef uint8_t clash
    for pilot in range(1 << 16):
        clash = 0
        for i in range(n):
            clash |= taken[slot_of(keys[i], pilot, n_slots)]
        if clash:
            continue
        placed = 0
        while placed < n and not taken[slot_of(keys[placed], pilot, n_slots)]:
            taken[slot_of(keys[placed], pilot, n_slots)] = 1
            placed += 1
        if placed == n:
            return pilot
        for i in range(placed):
            taken[slot_of(keys[i], pilot, n_slots)] = 0
    return -1
