from libc.stdint cimport uint64_t

from .batch cimport Text
from .common cimport LONGEST_NGRAM
from .generator cimport Generator


cdef class Tracer:
    cdef Generator generator
    cdef Py_ssize_t tokens[LONGEST_NGRAM]  # the latest first
    cdef uint64_t keys[LONGEST_NGRAM]

    cdef int found(self, uint64_t key, int order, int letters, bint in_second_half) except -1
    cdef int walk(self, const Text* text) except -1
