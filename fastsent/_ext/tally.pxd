# Counts one text's features by key, in an open-addressed table that stays in the cache.
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport free

from .common cimport Buffer, rarely, reserve, zeroed


cdef struct Feature:
    uint64_t key  # never 0, since every kind has a bit set
    uint64_t counts  # in the whole text, and above that in its second half


cdef struct Tally:
    Feature* slots  # all empty between texts
    size_t capacity, mask
    Buffer used  # the slots taken, as uint32_t, in order of first appearance
    Py_ssize_t size


cdef inline uint32_t whole_count(uint64_t counts) noexcept nogil:
    return <uint32_t>counts


cdef inline uint32_t late_count(uint64_t counts) noexcept nogil:
    return counts >> 32


cdef inline size_t find(const Feature* slots, size_t mask, uint64_t key) noexcept nogil:
    cdef size_t slot = key & mask
    # One test for "neither this key nor empty": which of the two it is cannot be predicted.
    while rarely(min(slots[slot].key ^ key, slots[slot].key)):
        slot = (slot + 1) & mask
    return slot


cdef inline void add(Tally* tally, const uint64_t* keys, Py_ssize_t n_keys, uint64_t step) noexcept nogil:
    """Add `step` to each key's counts. The caller has made room."""
    cdef Feature* slots = tally.slots
    cdef uint32_t* used = <uint32_t*>tally.used.data
    cdef size_t mask = tally.mask, slot
    cdef Py_ssize_t size = tally.size, i
    cdef uint64_t key
    for i in range(n_keys):
        key = keys[i]
        slot = find(slots, mask, key)
        used[size] = slot
        size += slots[slot].key == 0
        slots[slot].key = key
        slots[slot].counts += step
    tally.size = size


cdef inline Py_ssize_t drain(Tally* tally, Feature* out) noexcept nogil:
    """Move the features out, in order of first appearance."""
    cdef Feature* slots = tally.slots
    cdef const uint32_t* used = <const uint32_t*>tally.used.data
    cdef Py_ssize_t size = tally.size, i
    cdef Feature* slot
    for i in range(size):
        slot = &slots[used[i]]
        out[i] = slot[0]
        slot.key = slot.counts = 0
    tally.size = 0
    return size


cdef inline int make_room(Tally* tally, size_t n_keys, size_t roomy_size, Buffer* spare) except -1 nogil:
    """Allow for `n_keys` more. An empty table takes `roomy_size` slots if that is more than it needs."""
    cdef size_t needed = 2 * (tally.size + n_keys), n_slots = 256
    cdef Py_ssize_t i, size
    cdef Feature* features
    cdef Feature* slots
    reserve(&tally.used, (tally.size + n_keys + 1) * sizeof(uint32_t))
    if tally.size and needed <= tally.mask:
        return 0
    while n_slots < max(needed + 1, roomy_size):
        n_slots *= 2
    reserve(spare, tally.size * sizeof(Feature))
    features = <Feature*>spare.data
    size = drain(tally, features)
    if n_slots > tally.capacity:
        slots = <Feature*>zeroed(n_slots * sizeof(Feature))
        free(tally.slots)
        tally.slots, tally.capacity = slots, n_slots
    tally.mask = n_slots - 1
    for i in range(size):
        add(tally, &features[i].key, 1, features[i].counts)
    return 0
