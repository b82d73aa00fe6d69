"""Add up the weights of a text's hits. The scorer's second half.

A table row is 32-bit words: the key's tag, its term of the squared norm, and then either a weight per
score for the whole text and for the second half (dense), or where those weights lie in a list (sparse).
fastsent/scoring/table.py builds the arrays and checks them before they get here.

Every processor runs the same loops in the same order, so all round alike.
"""
import numpy as np

from .._memory import aligned_bytes

cimport cython
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memset

from .common cimport prefetch
from .finder cimport FLAG_BITS, IN_SECOND_HALF
from .perfect cimport Row, row_at
from .tally cimport late_count, whole_count
from .values cimport prepare_values, value_of


cdef extern from "simd.h" nogil:
    ctypedef struct Lanes "fs_lanes":
        pass
    Lanes no_lanes "fs_no_lanes"()
    Lanes add_masked "fs_add_masked"(Lanes sums, const void* words, const uint32_t* mask)
    void store_lanes "fs_store_lanes"(float* out, Lanes lanes)

cdef enum:
    RUN = 256  # hits that are added as floats, which are exact enough for so few
    MOST_PARTS = 4  # of a narrow row
    LINE = 16  # floats in a cache line
    UNPACKED_SHARE = 4  # a sparse row with a weight for one score in so many is faster to add dense


@cython.final
cdef class Weights:
    """A table, ready for adding. Threads share it."""

    def __cinit__(self, table, Py_ssize_t n_scores, int values):
        cdef const uint16_t[::1] pilots = table.pilots
        cdef const uint32_t[:, ::1] rows = table.rows
        cdef const float[::1] zeros = np.zeros(n_scores, np.float32)
        cdef Py_ssize_t lane
        self.arrays = [table, zeros]
        self.rows = Rows(<const uint8_t*>&rows[0, 0], 4 * rows.shape[1], len(rows), &pilots[0], len(pilots) - 1)
        self.n_scores, self.zeros = n_scores, &zeros[0]
        self.is_sparse = len(table.weights) > 0
        self.is_narrow = not self.is_sparse and rows.shape[1] <= MOST_LANES
        prepare_values(&self.values, values)
        if self.is_sparse:
            unpack_full_rows(self, table)
        for lane in range(1, MOST_LANES):
            self.masks[0][lane] = 0xFFFFFFFFu if lane < 2 + n_scores else 0
            self.masks[1][lane] = 0xFFFFFFFFu

    cdef void prefetch_weights(self, const uint32_t* hits, Py_ssize_t n_hits) noexcept nogil:
        """For hits that will be added soon. The finder has prefetched the start of each row."""
        cdef const Row* row
        cdef Py_ssize_t i
        cdef bint is_dense
        if self.is_sparse:
            for i in range(n_hits):
                row = row_at(&self.rows, hits[i] >> FLAG_BITS)
                is_dense = is_unpacked(self, row)
                prefetch(<const void*>dense_weights(self, row) if is_dense else <const void*>(self.listed + row.start))
        elif self.is_narrow and 64 % self.rows.row_size:
            for i in range(n_hits):
                prefetch(<const uint8_t*>row_at(&self.rows, (hits[i] >> FLAG_BITS) + 1) - 1)

    cdef void add_present(self, const uint32_t* hits, Py_ssize_t n_hits, Sums* sums) noexcept nogil:
        """Where a feature's value is 1, however often it occurs."""
        cdef Py_ssize_t start = 0, n
        while start < n_hits:
            n = min(n_hits - start, <Py_ssize_t>RUN)
            if not self.is_narrow:
                add_wide_rows(self, hits + start, n, sums)
            elif self.n_scores <= 1:  # each call is compiled for its own number of parts
                add_narrow_rows(self, hits + start, n, 1, sums)
            elif self.n_scores <= 3:
                add_narrow_rows(self, hits + start, n, 2, sums)
            elif self.n_scores <= 5:
                add_narrow_rows(self, hits + start, n, 3, sums)
            else:
                add_narrow_rows(self, hits + start, n, 4, sums)
            start += n

    cdef void add_counted(
        self, const uint32_t* hits, const uint64_t* counts, Py_ssize_t n_hits, Sums* sums
    ) noexcept nogil:
        cdef double* scores = sums.scores
        cdef double whole, late
        cdef const Row* row
        cdef const float* dense
        cdef const Weight* sparse
        cdef Py_ssize_t i, k, n_scores = self.n_scores
        for i in range(n_hits):
            row = row_at(&self.rows, hits[i] >> FLAG_BITS)
            whole = value_of(&self.values, whole_count(counts[i]))
            late = value_of(&self.values, late_count(counts[i]))
            sums.norm += row.norm * (whole * whole)
            if self.is_sparse and not is_unpacked(self, row):
                sparse = self.listed + row.start
                for k in range(row.n_whole):
                    scores[sparse[k].score] += sparse[k].weight * whole
                for k in range(row.n_whole, row.n_whole + row.n_late):
                    scores[sparse[k].score] += sparse[k].weight * late
            else:
                dense = dense_weights(self, row)
                for k in range(n_scores):
                    scores[k] += dense[k] * whole
                if not self.is_sparse or row.n_late:
                    for k in range(n_scores):
                        scores[k] += dense[n_scores + k] * late


cdef inline bint is_unpacked(Weights self, const Row* row) noexcept nogil:
    return row.n_whole + row.n_late >= self.fewest_unpacked << (row.n_late != 0)


cdef inline const float* dense_weights(Weights self, const Row* row) noexcept nogil:
    """A weight for each score; then the same for the second half, unless the row is sparse and has none."""
    return self.unpacked + <size_t>row.start * self.n_scores if self.is_sparse else &row.norm + 1


cdef int unpack_full_rows(Weights self, table) except -1:
    """Copy the fullest sparse rows' weights to `unpacked`, and read a copy of the rows that points there."""
    cdef const uint32_t[:, ::1] listed = table.weights
    cdef uint8_t[::1] row_memory = aligned_bytes(table.rows.nbytes)
    cdef Row* rows = <Row*>&row_memory[0]
    cdef const Weight* weight
    cdef Py_ssize_t slot, k, n_vectors = 0, n_scores = self.n_scores
    self.listed = <const Weight*>&listed[0, 0]
    self.fewest_unpacked = n_scores // UNPACKED_SHARE + 1
    for slot in range(<Py_ssize_t>self.rows.n_slots):
        rows[slot] = row_at(&self.rows, slot)[0]
        n_vectors += is_unpacked(self, &rows[slot]) << (rows[slot].n_late != 0)
    cdef uint8_t[::1] weight_memory = aligned_bytes((n_vectors * n_scores + 1) * sizeof(float))
    cdef float* unpacked = <float*>&weight_memory[0]
    n_vectors = 0
    for slot in range(<Py_ssize_t>self.rows.n_slots):
        if is_unpacked(self, &rows[slot]):
            weight = self.listed + rows[slot].start
            for k in range(rows[slot].n_whole + rows[slot].n_late):
                unpacked[(n_vectors + (k >= rows[slot].n_whole)) * n_scores + weight[k].score] += weight[k].weight
            rows[slot].start = n_vectors
            n_vectors += 1 + (rows[slot].n_late != 0)
    self.arrays += [row_memory, weight_memory]
    self.rows.data, self.unpacked = &row_memory[0], unpacked
    return 0


cdef inline void add_narrow_rows(
    Weights self, const uint32_t* hits, Py_ssize_t n_hits, int n_parts, Sums* sums
) noexcept nogil:
    """A row is read in parts of four words, of which the last may overlap the one before.

    A mask drops the tag, and the second half's weights if the hit is not in it.
    """
    cdef Rows rows = self.rows
    cdef float totals[MOST_LANES]
    cdef Lanes parts[MOST_PARTS]
    cdef const uint32_t* row
    cdef const uint32_t* mask
    cdef Py_ssize_t i, k, lane, n_scores = self.n_scores, last_lane = 2 * n_scores - 2
    for k in range(n_parts):
        parts[k] = no_lanes()
    for i in range(n_hits):
        row, mask = &row_at(&rows, hits[i] >> FLAG_BITS).tag, self.masks[(hits[i] & IN_SECOND_HALF) // IN_SECOND_HALF]
        for k in range(n_parts):
            lane = 4 * k if k + 1 < n_parts else last_lane
            parts[k] = add_masked(parts[k], row + lane, mask + lane)
    for k in range(n_parts):
        store_lanes(totals + min(4 * k, last_lane), parts[k])
    sums.norm += totals[1]
    for k in range(n_scores):
        sums.scores[k] += <double>totals[2 + k] + totals[2 + n_scores + k]


cdef void add_wide_rows(Weights self, const uint32_t* hits, Py_ssize_t n_hits, Sums* sums) noexcept nogil:
    """Sort the hits, without branching, into dense vectors and runs of the sparse list; then add each kind."""
    cdef const float* vectors[2 * RUN + 8]
    cdef const Weight* runs[RUN]
    cdef uint32_t run_lengths[RUN]
    cdef const Weight* run
    cdef const Row* row
    cdef float* totals = sums.spare
    cdef double norm = 0
    cdef Py_ssize_t i, k, n_vectors = 0, n_runs = 0, n_scores = self.n_scores
    cdef bint is_dense, is_late
    for i in range(n_hits):
        row = row_at(&self.rows, hits[i] >> FLAG_BITS)
        norm += row.norm
        is_dense = (not self.is_sparse) | is_unpacked(self, row)
        is_late = (hits[i] & IN_SECOND_HALF != 0) & ((not self.is_sparse) | (row.n_late != 0))
        vectors[n_vectors] = dense_weights(self, row)
        vectors[n_vectors + 1] = dense_weights(self, row) + n_scores
        n_vectors += is_dense + (is_dense & is_late)
        runs[n_runs], run_lengths[n_runs] = self.listed + row.start, row.n_whole + row.n_late * is_late
        n_runs += (not is_dense) & (run_lengths[n_runs] != 0)
    for i in range(8):
        vectors[n_vectors + i] = self.zeros
    memset(totals, 0, n_scores * sizeof(float))
    for i in range(0, n_vectors, 4):
        add_four(vectors + i, n_scores, totals)
    for i in range(n_runs):
        run = runs[i]
        for k in range(run_lengths[i]):
            totals[run[k].score] += run[k].weight
    sums.norm += norm
    for k in range(n_scores):
        sums.scores[k] += totals[k]


cdef inline void add_four(const float** vectors, Py_ssize_t size, float* totals) noexcept nogil:
    """And prefetch the next four, a line for each line that is read."""
    cdef const float* a = vectors[0]
    cdef const float* b = vectors[1]
    cdef const float* c = vectors[2]
    cdef const float* d = vectors[3]
    cdef float line[LINE]
    cdef Py_ssize_t i, k, start = 0
    while start + LINE <= size:
        for i in range(4, 8):
            prefetch(vectors[i] + start)
        for k in range(LINE):
            line[k] = (a[start + k] + b[start + k]) + (c[start + k] + d[start + k])
        for k in range(LINE):
            totals[start + k] += line[k]
        start += LINE
    for i in range(4, 8):
        prefetch(vectors[i] + size - 1)
    for k in range(start, size):
        totals[k] += (a[k] + b[k]) + (c[k] + d[k])
