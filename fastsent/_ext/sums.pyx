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
from libc.string cimport memcpy, memset

from .common cimport prefetch
from .perfect cimport Row, row_at
from .tally cimport second_half_count, whole_count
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
    UNPACKED_SHARE = 6  # a sparse row with a weight for one score in so many is faster to add dense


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
        """Of rows that may straddle two cache lines, the second. The finder has prefetched the first."""
        cdef Py_ssize_t i
        if self.is_narrow and 64 % self.rows.row_size:
            for i in range(n_hits):
                prefetch(<const uint8_t*>row_at(&self.rows, hits[i] + 1) - 1)

    cdef void add_present(
        self, const uint32_t* hits, Py_ssize_t n_hits, bint in_second_half, Sums* sums
    ) noexcept nogil:
        """Where a feature's value is 1, however often it occurs."""
        cdef Py_ssize_t start = 0, n
        while start < n_hits:
            n = min(n_hits - start, <Py_ssize_t>RUN)
            if not self.is_narrow:
                add_wide_rows(self, hits + start, n, in_second_half, sums)
            elif self.n_scores <= 1:  # each call is compiled for its own number of parts
                add_narrow_rows(self, hits + start, n, in_second_half, 1, sums)
            elif self.n_scores <= 3:
                add_narrow_rows(self, hits + start, n, in_second_half, 2, sums)
            elif self.n_scores <= 5:
                add_narrow_rows(self, hits + start, n, in_second_half, 3, sums)
            else:
                add_narrow_rows(self, hits + start, n, in_second_half, 4, sums)
            start += n

    cdef void add_counted(
        self, const uint32_t* hits, const uint64_t* counts, Py_ssize_t n_hits, Sums* sums
    ) noexcept nogil:
        cdef double* scores = sums.scores
        cdef double whole, second_half
        cdef const Row* row
        cdef const float* dense
        cdef const Weight* sparse
        cdef Py_ssize_t i, k, n_scores = self.n_scores
        for i in range(n_hits):
            row = row_at(&self.rows, hits[i])
            whole = value_of(&self.values, whole_count(counts[i]))
            second_half = value_of(&self.values, second_half_count(counts[i]))
            sums.norm += row.norm * (whole * whole)
            if self.is_sparse and not is_unpacked(self, row):
                sparse = self.listed + row.start
                for k in range(row.n_whole):
                    scores[sparse[k].score] += sparse[k].weight * whole
                for k in range(row.n_whole, row.n_whole + row.n_second_half):
                    scores[sparse[k].score] += sparse[k].weight * second_half
            else:
                dense = dense_weights(self, row)
                for k in range(n_scores):
                    scores[k] += dense[k] * whole
                if not self.is_sparse or row.n_second_half:
                    for k in range(n_scores):
                        scores[k] += dense[n_scores + k] * second_half


cdef inline bint is_unpacked(Weights self, const Row* row) noexcept nogil:
    return row.n_whole + row.n_second_half >= self.fewest_unpacked << (row.n_second_half != 0)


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
        n_vectors += is_unpacked(self, &rows[slot]) << (rows[slot].n_second_half != 0)
    cdef uint8_t[::1] weight_memory = aligned_bytes((n_vectors * n_scores + 1) * sizeof(float))
    cdef float* unpacked = <float*>&weight_memory[0]
    n_vectors = 0
    for slot in range(<Py_ssize_t>self.rows.n_slots):
        if is_unpacked(self, &rows[slot]):
            weight = self.listed + rows[slot].start
            for k in range(rows[slot].n_whole + rows[slot].n_second_half):
                unpacked[(n_vectors + (k >= rows[slot].n_whole)) * n_scores + weight[k].score] += weight[k].weight
            rows[slot].start = n_vectors
            n_vectors += 1 + (rows[slot].n_second_half != 0)
    self.arrays += [row_memory, weight_memory]
    self.rows.data, self.unpacked = &row_memory[0], unpacked
    return 0


cdef inline void add_narrow_rows(
    Weights self, const uint32_t* hits, Py_ssize_t n_hits, bint in_second_half, int n_parts, Sums* sums
) noexcept nogil:
    """A row is read in parts of four words, of which the last may overlap the one before.

    A mask drops the tag, and the second half's weights if the hits are not in it.
    """
    cdef Rows rows = self.rows
    cdef float totals[MOST_LANES]
    cdef Lanes parts[MOST_PARTS]
    cdef const uint32_t* row
    cdef const uint32_t* mask = self.masks[in_second_half]
    cdef Py_ssize_t i, k, lane, n_scores = self.n_scores, last_lane = 2 * n_scores - 2
    for k in range(n_parts):
        parts[k] = no_lanes()
    for i in range(n_hits):
        row = &row_at(&rows, hits[i]).tag
        for k in range(n_parts):
            lane = 4 * k if k + 1 < n_parts else last_lane
            parts[k] = add_masked(parts[k], row + lane, mask + lane)
    for k in range(n_parts):
        store_lanes(totals + min(4 * k, last_lane), parts[k])
    sums.norm += totals[1]
    for k in range(n_scores):
        sums.scores[k] += <double>totals[2 + k] + totals[2 + n_scores + k]


cdef struct Work:  # a run of hits, sorted into dense vectors and stretches of the sparse list
    const float* vectors[2 * RUN + 8]
    const Weight* starts[RUN]
    const Weight* ends[RUN]
    Py_ssize_t n_vectors, n_stretches


cdef void add_wide_rows(
    Weights self, const uint32_t* hits, Py_ssize_t n_hits, bint in_second_half, Sums* sums
) noexcept nogil:
    cdef Work work
    cdef const Weight* weight
    cdef float* totals = sums.spare
    cdef Py_ssize_t i, n_scores = self.n_scores
    if self.is_sparse:
        sums.norm += sort_sparse_rows(self, hits, n_hits, in_second_half, &work)
    else:
        sums.norm += list_dense_rows(self, hits, n_hits, in_second_half, &work)
    for i in range(8):
        work.vectors[work.n_vectors + i] = self.zeros
    memset(totals, 0, n_scores * sizeof(float))
    for i in range(0, work.n_vectors, 4):
        add_four(work.vectors + i, n_scores, totals)
    for i in range(work.n_stretches):
        weight = work.starts[i]
        while weight < work.ends[i]:
            totals[weight.score] += weight.weight
            weight += 1
    for i in range(n_scores):
        sums.scores[i] += totals[i]


cdef float list_dense_rows(
    Weights self, const uint32_t* hits, Py_ssize_t n_hits, bint in_second_half, Work* work
) noexcept nogil:
    """Return the sum of their norms."""
    cdef const Row* row
    cdef float norm = 0
    cdef Py_ssize_t i, n = 0
    for i in range(n_hits):
        row = row_at(&self.rows, hits[i])
        norm += row.norm
        work.vectors[n], work.vectors[n + 1] = &row.norm + 1, &row.norm + 1 + self.n_scores
        n += 1 + in_second_half
    work.n_vectors, work.n_stretches = n, 0
    return norm


cdef float sort_sparse_rows(
    Weights self, const uint32_t* hits, Py_ssize_t n_hits, bint in_second_half, Work* work
) noexcept nogil:
    """Return the sum of their norms. To save a branch, each row is written to both lists and counted in one."""
    cdef Rows rows = self.rows
    cdef Row row
    cdef const Weight* listed = self.listed
    cdef const float* unpacked = self.unpacked
    cdef float norm = 0
    cdef size_t is_dense, n_second_half, start, length, n_vectors = 0, n_stretches = 0, n_scores = self.n_scores
    cdef Py_ssize_t i
    for i in range(n_hits):
        prefetch(row_at(&rows, hits[min(i + 16, n_hits - 1)]))  # a whole page's may not have stayed
        row = row_at(&rows, hits[i])[0]
        norm += row.norm
        is_dense = is_unpacked(self, &row)
        n_second_half = row.n_second_half & -<size_t>in_second_half
        work.vectors[n_vectors] = unpacked + (row.start & -is_dense) * n_scores
        work.vectors[n_vectors + 1] = work.vectors[n_vectors] + n_scores
        prefetch(work.vectors[n_vectors])
        n_vectors += (1 + (n_second_half != 0)) & -is_dense
        start, length = row.start & (is_dense - 1), (row.n_whole + n_second_half) & (is_dense - 1)
        work.starts[n_stretches], work.ends[n_stretches] = listed + start, listed + start + length
        prefetch(listed + start)
        prefetch(listed + start + length // 2)
        prefetch(listed + start + length)
        n_stretches += length != 0
    work.n_vectors, work.n_stretches = n_vectors, n_stretches
    return norm


cdef inline void add_four(const float** vectors, Py_ssize_t size, float* totals) noexcept nogil:
    """And prefetch the next four, a line for each line that is read."""
    cdef const float* own[4]
    cdef Py_ssize_t i, k, start = 0
    for i in range(4):
        own[i] = vectors[i]
        prefetch(vectors[4 + i] + size - 1)
    while start + LINE <= size:
        for i in range(4):
            prefetch(vectors[4 + i] + start)
        for k in range(0, LINE, 4):
            add_four_lanes(own, start + k, totals)
        start += LINE
    while start + 4 <= size:
        add_four_lanes(own, start, totals)
        start += 4
    for k in range(start, size):
        totals[k] += (own[0][k] + own[1][k]) + (own[2][k] + own[3][k])


cdef inline void add_four_lanes(const float** vectors, Py_ssize_t start, float* totals) noexcept nogil:
    cdef uint32_t everything[4]
    cdef Lanes lanes
    cdef int i
    memset(everything, 0xFF, sizeof(everything))
    memcpy(&lanes, totals + start, sizeof(lanes))
    for i in range(4):
        lanes = add_masked(lanes, vectors[i] + start, everything)
    store_lanes(totals + start, lanes)
