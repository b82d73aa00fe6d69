"""Text to scores and label in one pass, with no matrix in between.

A table row is 32-bit words: the key's tag, its term of the squared norm, and then either a weight per
score for the whole text and for the second half (dense), or where those weights lie in a list (sparse).
fastsent/scoring/table.py builds the arrays and checks them before they get here.
"""
import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free

from .batch cimport Batch, prefetch_text
from .common cimport AVX2, KIND_SHIFT, prefetch, zeroed
from .generator cimport Generator
from .perfect cimport slot_of, tag_of
from .tally cimport Feature, late_count, whole_count
from .values cimport PRESENCE, Values, prepare_values, value_of


cdef extern from "simd.h" nogil:
    uint32_t add_rows_avx2 "fs_add_rows_avx2"(const void*, const void* const*, size_t, int, uint32_t, float*)


cdef struct Row:
    uint32_t tag
    float norm
    # In a sparse table; in a dense one the weights start here.
    uint32_t start
    uint16_t n_whole, n_late

cdef struct Weight:
    uint32_t score
    float weight

cdef struct Sums:
    double* scores
    double norm
    uint64_t n_known
    int level

cdef enum:
    RUN = 256  # features whose rows are prefetched together


@cython.final
cdef class Scorer:
    cdef const uint16_t[::1] pilots
    cdef const uint32_t[:, ::1] rows
    cdef const uint32_t[:, ::1] weights
    cdef const double[::1] intercepts, offsets
    cdef Values values
    cdef Py_ssize_t n_scores
    cdef bint is_sparse, normalises
    # A text is judged to be known by its shortest n-grams. Theirs is the lowest kind that it has.
    cdef uint32_t word_limit
    cdef double known_share, known_slack

    def __cinit__(self, table, intercepts, offsets, int values, bint normalises, word_kind, known):
        self.pilots, self.rows, self.weights = table.pilots, table.rows, table.weights
        self.intercepts, self.offsets = intercepts, offsets
        self.n_scores = len(intercepts)
        self.is_sparse = len(table.weights) > 0
        self.normalises = normalises
        self.word_limit = (word_kind + 1) << KIND_SHIFT
        self.known_share, self.known_slack = known
        prepare_values(&self.values, values)

    def judge(self, Generator generator, Batch batch, int32_t[::1] codes, double[:, ::1] scores=None):
        """Write each text's best class, or -1 less that where the model knows too few of its words."""
        cdef Py_ssize_t i
        cdef Sums sums
        cdef double* spare = <double*>zeroed(self.n_scores * sizeof(double))
        cdef bint keeps_scores = scores is not None
        sums.level = generator.splitter.level
        try:
            with nogil:
                for i in range(batch.size):
                    if i + 1 < batch.size:
                        prefetch_text(&batch.texts[i + 1])
                    generator.count(&batch.texts[i])
                    sums.scores = &scores[i, 0] if keeps_scores else spare
                    score(self, generator.tally.features, generator.tally.size, &sums)
                    codes[i] = best_class(sums.scores, &self.offsets[0], self.n_scores)
                    if not knows_enough(self, generator, sums.n_known):
                        codes[i] = -1 - codes[i]
        finally:
            free(spare)

    def weigh(self, const uint64_t[::1] keys, const uint64_t[::1] counts, Py_ssize_t which):
        """Each feature's term of one score, and the length that divides them."""
        cdef Py_ssize_t i
        cdef Feature feature
        cdef double[::1] scores = np.zeros(self.n_scores)
        cdef double[::1] terms = np.empty(keys.shape[0])
        cdef Sums sums = Sums(&scores[0], 0, 0, 0)
        for i in range(keys.shape[0]):
            feature = Feature(keys[i], counts[i])
            scores[which] = 0
            add_run(self, &feature, 1, &sums)
            terms[i] = scores[which]
        return np.asarray(terms), length_of(self, &sums)


cdef inline bint knows_enough(Scorer self, Generator generator, uint64_t n_known) noexcept nogil:
    cdef uint64_t n_words = 0
    cdef Py_ssize_t i
    if n_known == 0 or n_known >= self.known_share * generator.splitter.n_tokens:
        return n_known != 0
    for i in range(generator.tally.size):
        n_words += count_if_word(&generator.tally.features[i], self.word_limit)
    return n_known >= self.known_share * n_words - self.known_slack * sqrt(n_words)


cdef inline double length_of(Scorer self, const Sums* sums) noexcept nogil:
    return sqrt(sums.norm) if self.normalises and sums.norm > 0 else 1


def best_classes(const double[:, ::1] scores, const double[::1] offsets):
    """The class that `Scorer.judge` would choose for each row of scores."""
    cdef Py_ssize_t i
    if offsets.shape[0] != scores.shape[1]:
        raise ValueError("Each score needs one offset.")
    cdef int32_t[::1] codes = np.empty(scores.shape[0], np.int32)
    for i in range(scores.shape[0]):
        codes[i] = best_class(&scores[i, 0], &offsets[0], scores.shape[1])
    return np.asarray(codes)


cdef inline int32_t best_class(const double* scores, const double* offsets, Py_ssize_t n_scores) noexcept nogil:
    cdef int32_t best = 0, k
    if n_scores == 1:
        return scores[0] + offsets[0] > 0
    for k in range(1, n_scores):
        if scores[k] + offsets[k] > scores[best] + offsets[best]:
            best = k
    return best


cdef void score(Scorer self, const Feature* features, Py_ssize_t n, Sums* sums) noexcept nogil:
    cdef Py_ssize_t start = 0, k
    sums.norm = sums.n_known = 0
    for k in range(self.n_scores):
        sums.scores[k] = 0
    while start < n:
        add_run(self, features + start, min(n - start, <Py_ssize_t>RUN), sums)
        start += RUN
    cdef double length = length_of(self, sums)
    for k in range(self.n_scores):
        sums.scores[k] = sums.scores[k] / length + self.intercepts[k]


cdef void add_run(Scorer self, const Feature* features, Py_ssize_t n, Sums* sums) noexcept nogil:
    cdef const Row* rows[RUN]
    cdef const uint16_t* pilots = &self.pilots[0]
    cdef const char* table = <const char*>&self.rows[0, 0]
    cdef uint64_t key, mask = self.pilots.shape[0] - 1, n_slots = self.rows.shape[0]
    cdef Py_ssize_t i, stride = self.rows.strides[0]
    for i in range(n):
        key = features[i].key
        rows[i] = <const Row*>(table + slot_of(key, pilots[key & mask], n_slots) * stride)
        prefetch(rows[i])
    if self.is_sparse or self.values.kind != PRESENCE or self.n_scores not in (1, 3):
        add_any_rows(self, features, rows, n, sums)
    else:
        add_present_rows(self, features, rows, n, sums)


cdef inline uint32_t count_if_word(const Feature* feature, uint32_t word_limit) noexcept nogil:
    return whole_count(feature.counts) & -<uint32_t>(<uint32_t>feature.key < word_limit)


cdef void add_present_rows(
    Scorer self, const Feature* features, const Row** rows, Py_ssize_t n, Sums* sums
) noexcept nogil:
    """The default models' loop: each value is 1, and one row of three scores or two rows of one fill
    eight lanes. Floats are exact enough over one run.
    """
    cdef float lanes[8]
    cdef Py_ssize_t k, done = 0, n_scores = self.n_scores
    cdef uint32_t n_known = 0
    for k in range(8):
        lanes[k] = 0
    if sums.level >= AVX2:
        done = n if n_scores == 3 else n & ~1
        n_known = add_rows_avx2(features, <const void* const*>rows, done, n_scores, self.word_limit, lanes)
    if n_scores == 3:
        n_known += add_rows(features + done, rows + done, n - done, 3, self.word_limit, lanes)
    else:
        n_known += add_rows(features + done, rows + done, n - done, 1, self.word_limit, lanes)
        for k in range(1, 4):
            lanes[k] += lanes[4 + k]
    sums.norm += lanes[1]
    for k in range(n_scores):
        sums.scores[k] += <double>lanes[2 + k] + lanes[2 + n_scores + k]
    sums.n_known += n_known


cdef inline uint32_t add_rows(
    const Feature* features, const Row** rows, Py_ssize_t n, int n_scores, uint32_t word_limit, float* lanes
) noexcept nogil:
    """The portable path. It multiplies by 0 or 1, since a branch could not be predicted."""
    cdef uint32_t n_known = 0
    cdef float is_known, is_late
    cdef float* own
    cdef Py_ssize_t i, k
    for i in range(n):
        own = lanes + 4 * (i & 1) * (n_scores == 1)
        is_known = rows[i].tag == tag_of(features[i].key)
        is_late = is_known * (late_count(features[i].counts) != 0)
        n_known += count_if_word(&features[i], word_limit) * (rows[i].tag == tag_of(features[i].key))
        for k in range(1, 2 + 2 * n_scores):
            own[k] += (<const float*>rows[i])[k] * (is_known if k < 2 + n_scores else is_late)
    return n_known


cdef void add_any_rows(
    Scorer self, const Feature* features, const Row** rows, Py_ssize_t n, Sums* sums
) noexcept nogil:
    cdef Py_ssize_t found[RUN]
    cdef double* scores = sums.scores
    cdef double whole, late, norm = 0
    cdef const float* dense
    cdef const Weight* sparse
    cdef Py_ssize_t i, j, k, n_found = 0, n_scores = self.n_scores
    for i in range(n):
        found[n_found] = i
        n_found += rows[i].tag == tag_of(features[i].key)
    for j in range(n_found):
        i = found[j]
        sums.n_known += count_if_word(&features[i], self.word_limit)
        whole = value_of(&self.values, whole_count(features[i].counts))
        late = value_of(&self.values, late_count(features[i].counts))
        norm += rows[i].norm * (whole * whole)
        if self.is_sparse:
            sparse = <const Weight*>&self.weights[0, 0] + rows[i].start
            for k in range(rows[i].n_whole):
                scores[sparse[k].score] += sparse[k].weight * whole
            sparse += rows[i].n_whole
            for k in range(rows[i].n_late if late else 0):
                scores[sparse[k].score] += sparse[k].weight * late
        else:
            dense = &rows[i].norm + 1
            for k in range(n_scores):
                scores[k] += dense[k] * whole + dense[n_scores + k] * late
    sums.norm += norm
