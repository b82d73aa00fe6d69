# A perfect hash: a key's low bits pick a pilot, chosen when the table was built so that the key's slot is
# its own. The slot then holds the key's top 32 bits, which an unseen key matches once in 2**32 look-ups.
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t


cdef struct Row:  # the start of a slot's row
    uint32_t tag
    float norm
    # Where the weights lie, in a sparse table. In a dense one, the weights themselves start here.
    uint32_t start
    uint16_t n_whole, n_second_half


cdef struct Rows:
    const uint8_t* data
    size_t row_size
    uint64_t n_slots
    const uint16_t* pilots
    uint64_t pilot_mask


cdef inline uint32_t slot_of(uint64_t key, uint16_t pilot, uint64_t n_slots) noexcept nogil:
    return (key * (0x9E3779B97F4A7C15ULL + 2 * <uint64_t>pilot) >> 32) * n_slots >> 32


cdef inline uint32_t tag_of(uint64_t key) noexcept nogil:
    return key >> 32


cdef inline uint32_t slot_in(const Rows* rows, uint64_t key) noexcept nogil:
    """The only slot that could hold the key."""
    return slot_of(key, rows.pilots[key & rows.pilot_mask], rows.n_slots)


cdef inline const Row* row_at(const Rows* rows, size_t slot) noexcept nogil:
    return <const Row*>(rows.data + slot * rows.row_size)


cdef struct Sieve:  # see `sieve_of` in fastsent/scoring/table.py
    const uint32_t* bits
    int shift  # from a key to the place of its bit
    uint64_t stopped_key  # one that does not pass; its kind is 0, which no feature has


cdef inline uint32_t passes(const Sieve* sieve, uint64_t key) noexcept nogil:
    cdef uint64_t place = key >> sieve.shift
    return sieve.bits[place >> 5] >> (place & 31) & 1
