# A perfect hash: a key's low bits pick a pilot, chosen when the table was built so that the key's slot is
# its own. The slot then holds the key's top 32 bits, which an unseen key matches once in 2**32 look-ups.
from libc.stdint cimport uint16_t, uint32_t, uint64_t


cdef inline uint32_t slot_of(uint64_t key, uint16_t pilot, uint64_t n_slots) noexcept nogil:
    return (key * (0x9E3779B97F4A7C15ULL + 2 * <uint64_t>pilot) >> 32) * n_slots >> 32


cdef inline uint32_t tag_of(uint64_t key) noexcept nogil:
    return key >> 32
