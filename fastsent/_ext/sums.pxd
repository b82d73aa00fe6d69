from libc.stdint cimport uint32_t, uint64_t

from .perfect cimport Rows
from .values cimport Values

cdef enum:
    MOST_LANES = 16  # the words in the widest row that is added whole


cdef struct Weight:  # one of a sparse table's
    uint32_t score
    float weight


cdef struct Sums:
    double* scores
    double norm
    float* spare  # room for as many floats as there are scores


cdef class Weights:
    cdef object arrays
    cdef Rows rows
    cdef Py_ssize_t n_scores
    cdef Values values
    cdef bint is_sparse, is_narrow
    cdef const Weight* listed
    cdef const float* unpacked
    cdef const float* zeros
    cdef Py_ssize_t fewest_unpacked
    cdef uint32_t masks[2][MOST_LANES]

    cdef void prefetch_weights(self, const uint32_t* hits, Py_ssize_t n_hits) noexcept nogil
    cdef void add_present(self, const uint32_t* hits, Py_ssize_t n_hits, bint in_second_half, Sums* sums) noexcept nogil
    cdef void add_counted(
        self, const uint32_t* hits, const uint64_t* counts, Py_ssize_t n_hits, Sums* sums
    ) noexcept nogil
