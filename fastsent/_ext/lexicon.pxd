from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .common cimport Buffer
from .split cimport Splitter
from .suffixes cimport SuffixTable

cdef enum:
    MOST_PREFIXES = 4
    CACHED_LENGTH = 16

cpdef enum:  # a token's traits
    NEGATES = 1
    ENDS_SCOPE = 2  # punctuation, emoticons, emoji and words of contrast, which are never negated themselves
    DROPPED = 4


cdef struct Entry:  # all that follows from a token's bytes, in one cache line
    uint64_t head, tail  # the token itself, padded with zeros
    uint64_t key
    uint64_t prefixes[MOST_PREFIXES]
    uint32_t n_prefixes
    uint32_t traits


cdef class Lexicon:
    cdef object memory
    cdef Entry* entries
    cdef int shift  # turns a hash into an index of `entries`
    cdef uint64_t head_masks[CACHED_LENGTH + 1]
    cdef uint64_t tail_masks[CACHED_LENGTH + 1]
    cdef Splitter splitter
    cdef SuffixTable stemmer
    cdef SuffixTable word_traits  # a rule's replacement is one byte: the traits of the words that it matches
    cdef bint has_stemmer, has_word_traits, is_weka
    cdef int prefix_lengths[MOST_PREFIXES]
    cdef int n_prefixes
    cdef Buffer stem  # the last token analysed, after stemming
    cdef Py_ssize_t stem_length

    cdef int analyse(self, const uint8_t* token, Py_ssize_t length, Entry* entry) except -1 nogil
    cdef Py_ssize_t prefix_size(self, int letters) noexcept nogil
