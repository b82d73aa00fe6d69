"""Text to scores and label in one pass, with no matrix in between.

A table row is 32-bit words: the key's tag, its term of the squared norm, and then either a weight per
score for the whole text and for the second half (dense), or where those weights lie in a list (sparse).
fastsent/models/table.py builds the arrays and checks them before they get here.
"""
import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free

from .batch cimport Batch
from .common cimport kind_of, prefetch, zeroed
from .generator cimport Generator
from .perfect cimport slot_of, tag_of
from .tally cimport Feature, late_count, whole_count
from .values cimport Values, prepare_values, value_of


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
    uint64_t n_words, n_known

cdef enum:
    RUN = 256  # features whose rows are prefetched together
    FEW_SCORES = 8


@cython.final
cdef class Scorer:
    cdef const uint16_t[::1] pilots
    cdef const uint32_t[:, ::1] rows
    cdef const uint32_t[:, ::1] weights
    cdef const double[::1] intercepts
    cdef Values values
    cdef Py_ssize_t n_scores
    cdef bint is_sparse, normalises
    cdef uint32_t word_kind  # the shortest n-grams, by which a text is judged to be known
    cdef double known_share, known_slack

    def __cinit__(self, pilots, rows, weights, intercepts, int values, bint normalises, word_kind, known):
        self.pilots, self.rows, self.weights, self.intercepts = pilots, rows, weights, intercepts
        self.n_scores = len(intercepts)
        self.is_sparse = len(weights) > 0
        self.normalises = normalises
        self.word_kind = word_kind
        self.known_share, self.known_slack = known
        prepare_values(&self.values, values)

    def judge(self, Generator generator, Batch batch, int32_t[::1] codes, double[:, ::1] scores=None):
        """Write each text's best class, or -1 less that where the model knows too few of its words."""
        cdef Py_ssize_t i
        cdef Sums sums
        cdef double* spare = <double*>zeroed(self.n_scores * sizeof(double))
        cdef bint keeps_scores = scores is not None
        try:
            with nogil:
                for i in range(batch.size):
                    generator.count(&batch.texts[i])
                    sums.scores = &scores[i, 0] if keeps_scores else spare
                    score(self, generator.features, generator.n_features, &sums)
                    codes[i] = best_class(sums.scores, self.n_scores)
                    if sums.n_known == 0 or sums.n_known < (
                        self.known_share * sums.n_words - self.known_slack * sqrt(sums.n_words)
                    ):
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


cdef inline double length_of(Scorer self, const Sums* sums) noexcept nogil:
    return sqrt(sums.norm) if self.normalises and sums.norm > 0 else 1


cdef inline int32_t best_class(const double* scores, Py_ssize_t n_scores) noexcept nogil:
    cdef int32_t best = 0, k
    if n_scores == 1:
        return scores[0] > 0
    for k in range(1, n_scores):
        if scores[k] > scores[best]:
            best = k
    return best


cdef void score(Scorer self, const Feature* features, Py_ssize_t n, Sums* sums) noexcept nogil:
    cdef Py_ssize_t start = 0, k
    sums.norm = sums.n_words = sums.n_known = 0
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
    cdef const uint32_t* table = &self.rows[0, 0]
    cdef uint64_t key, mask = self.pilots.shape[0] - 1, n_slots = self.rows.shape[0]
    cdef Py_ssize_t i, width = self.rows.shape[1]
    for i in range(n):
        key = features[i].key
        rows[i] = <const Row*>(table + slot_of(key, pilots[key & mask], n_slots) * width)
        prefetch(rows[i])
    # A constant number of scores lets the compiler keep their sums in registers.
    if self.is_sparse:
        add_rows(self, features, rows, n, sums, 0)
    elif self.n_scores == 1:
        add_rows(self, features, rows, n, sums, 1)
    elif self.n_scores == 3:
        add_rows(self, features, rows, n, sums, 3)
    else:
        add_rows(self, features, rows, n, sums, self.n_scores)


cdef inline void add_rows(
    Scorer self, const Feature* features, const Row** rows, Py_ssize_t n, Sums* sums, Py_ssize_t n_dense
) noexcept nogil:
    cdef double few[FEW_SCORES]
    cdef double* scores = &few[0] if 0 < n_dense <= 3 else sums.scores
    cdef double whole, late, norm = 0
    cdef uint64_t counts, is_word, n_words = 0, n_known = 0
    cdef const float* dense
    cdef const Weight* sparse
    cdef Py_ssize_t i, k
    for k in range(FEW_SCORES):
        few[k] = 0
    for i in range(n):
        is_word = -<uint64_t>(kind_of(features[i].key) == self.word_kind)
        # An unseen feature counts zero times, which spares a branch that could not be predicted.
        counts = features[i].counts & -<uint64_t>(rows[i].tag == tag_of(features[i].key))
        n_words += features[i].counts & is_word
        n_known += counts & is_word
        whole, late = value_of(&self.values, whole_count(counts)), value_of(&self.values, late_count(counts))
        norm += rows[i].norm * (whole * whole)
        if n_dense:
            dense = <const float*>rows[i] + 2
            for k in range(n_dense):
                scores[k] += dense[k] * whole + dense[n_dense + k] * late
        elif counts:
            sparse = <const Weight*>&self.weights[0, 0] + rows[i].start
            for k in range(rows[i].n_whole):
                scores[sparse[k].score] += sparse[k].weight * whole
            sparse += rows[i].n_whole
            for k in range(rows[i].n_late if late else 0):
                scores[sparse[k].score] += sparse[k].weight * late
    if 0 < n_dense <= 3:
        for k in range(n_dense):
            sums.scores[k] += few[k]
    sums.norm += norm
    sums.n_words += whole_count(n_words)
    sums.n_known += whole_count(n_known)
