from libc.stdint cimport uint64_t

from .batch cimport Text
from .common cimport LONGEST_NGRAM
from .lexicon cimport MOST_PREFIXES, Lexicon
from .normalise cimport Normaliser
from .split cimport Splitter
from .tally cimport Tally

cdef enum:
    BLOCK = 256  # tokens a pass: their working arrays fit the first-level cache


cdef class Generator:
    cdef object __weakref__
    cdef Normaliser normaliser
    cdef Splitter splitter
    cdef Lexicon lexicon
    cdef int shortest, longest
    cdef Py_ssize_t scope
    cdef bint second_half

    cdef Py_ssize_t half  # the first token of the text's second half
    # Where the text stands after the last block.
    cdef Py_ssize_t left_to_negate, n_seen
    # The last block: ngrams[n - 1][i + 1] is the n-gram that ends at its token i; [0] is the one before.
    cdef uint64_t ngrams[LONGEST_NGRAM][BLOCK + 1]
    cdef uint64_t prefixes[(BLOCK + 1) * MOST_PREFIXES]
    cdef Py_ssize_t n_kept, n_prefixes

    cdef Tally tally  # the last text's distinct features

    cdef int count(self, const Text* text) except -1 nogil
    cdef int begin(self, const Text* text) except -1 nogil
    cdef void rewind(self) noexcept nogil
    cdef int read_block(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil
    cdef Py_ssize_t n_incomplete(self, int order) noexcept nogil
