from libc.stdint cimport uint64_t

from .common cimport Buffer
from .generator cimport Generator


cdef struct Finding:
    uint64_t row
    uint64_t key


cdef class PrivateFeatures:
    cdef Buffer findings
    cdef Py_ssize_t n_findings, n_rows
    cdef Buffer is_private  # a byte for each token of the last text

    cdef int find_in(self, Generator generator) except -1 nogil
