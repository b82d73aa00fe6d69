from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .batch cimport Text
from .common cimport Buffer

# Bytes that UTF-8 never uses, put before a character outside ASCII that is a token by itself.
cpdef enum:
    PUNCTUATION_TAG = 0xF8
    SYMBOL_TAG = 0xF9

cdef enum:
    SENTENCE_BREAK = 0x1E  # ASCII's record separator: a space that also ends a negation


cdef struct Cluster:
    uint64_t hashed
    uint8_t length
    uint8_t spelling[55]


cdef class CharacterTable:
    cdef uint64_t* entries
    cdef object spell
    cdef object joins
    cdef bint keeps_ascii
    cdef uint8_t case_bit

    cdef uint64_t learn(self, uint32_t character) except 0 with gil


cdef class Normaliser:
    cdef CharacterTable table
    cdef Cluster* clusters
    cdef Buffer decoded
    cdef Buffer out  # the last text, followed by PADDING spaces
    cdef Py_ssize_t length
    cdef bint marks_sentences  # whether a SENTENCE_BREAK in `out` is more than a space

    cdef int run(self, const Text* text) except -1 nogil
    cdef list cluster_ends(self, str text)


cdef inline bint starts_sentence(const uint8_t* token) noexcept nogil:
    """Whether a SENTENCE_BREAK is among the spaces before a token, which must not be the text's first."""
    token -= 1
    while token[0] <= 32 and token[0] != SENTENCE_BREAK:
        token -= 1
    return token[0] == SENTENCE_BREAK
