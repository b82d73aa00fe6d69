"""Text to scores and label in one pass: the finder's hits, their sums, and the choice of a class."""
import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.stdlib cimport free

from .batch cimport Batch
from .common cimport PRESENCE, zeroed
from .finder cimport Finder, Found
from .generator cimport Generator
from .perfect cimport Sieve, passes, row_at, slot_in, tag_of
from .sums cimport Sums, Weights


@cython.final
cdef class Scorer:
    """Threads share it. `known` is the share of a text's words that the table must hold, and the slack."""

    cdef Weights weights
    cdef Sieve sieve
    cdef const uint32_t[::1] sieve_bits
    cdef const double[::1] intercepts, offsets
    cdef Py_ssize_t n_scores
    cdef bint normalises
    cdef double known_share, known_slack

    def __cinit__(self, table, sieve_bits, intercepts, offsets, int values, bint normalises, known):
        self.sieve_bits = sieve_bits
        self.sieve = Sieve(&self.sieve_bits[0], 64 - (32 * len(sieve_bits) - 1).bit_length(), 0)
        while passes(&self.sieve, self.sieve.stopped_key):
            self.sieve.stopped_key += 1ULL << self.sieve.shift
        self.intercepts, self.offsets = intercepts, offsets
        self.n_scores = len(intercepts)
        self.weights = Weights(table, self.n_scores, values)
        self.normalises = normalises
        self.known_share, self.known_slack = known

    def judge(self, Generator generator, Batch batch, int32_t[::1] codes, double[:, ::1] scores=None):
        """Write each text's best class, or -1 less that where the model knows too few of its words.

        The caller gives `codes` and `scores` a row for each text.
        """
        if batch.may_repeat:
            judge_each_once(self, generator, batch, codes, scores)
            return
        cdef Finder finder = finder_for(self, generator)
        cdef Py_ssize_t i, row = 0
        cdef const Found* coming
        cdef bint keeps_scores = scores is not None
        cdef double* spare = <double*>zeroed(2 * self.n_scores * sizeof(double))
        cdef Sums sums = Sums(spare, 0, <float*>(spare + self.n_scores))
        try:
            with nogil:
                while row < batch.size:
                    finder.read_page(generator, batch.texts + row, batch.size - row)
                    for i in range(finder.n_texts):
                        if keeps_scores:
                            sums.scores = &scores[row, 0]
                        if i + 1 < finder.n_texts:
                            coming = &finder.found[i + 1]
                            self.weights.prefetch_weights(finder.hits + coming.start, coming.end - coming.start)
                        score(self, finder, &finder.found[i], &sums)
                        codes[row] = best_class(sums.scores, &self.offsets[0], self.n_scores)
                        if not knows_enough(self, &finder.found[i]):
                            codes[row] = -1 - codes[row]
                        row += 1
        finally:
            free(spare)

    def weigh(self, const uint64_t[::1] keys, const uint64_t[::1] counts, Py_ssize_t which):
        """Each feature's term of one score, and the length that divides them."""
        cdef Py_ssize_t i
        cdef uint32_t slot
        cdef double[::1] scores = np.zeros(self.n_scores)
        cdef double[::1] terms = np.empty(keys.shape[0])
        cdef Sums sums = Sums(&scores[0], 0, NULL)
        for i in range(keys.shape[0]):
            scores[which] = 0
            slot = slot_in(&self.weights.rows, keys[i])
            if row_at(&self.weights.rows, slot).tag == tag_of(keys[i]):
                self.weights.add_counted(&slot, &counts[i], 1, &sums)
            terms[i] = scores[which]
        return np.asarray(terms), length_of(self, &sums)


cdef void judge_each_once(Scorer self, Generator generator, Batch batch, int32_t[::1] codes, double[:, ::1] scores):
    distinct, rows = batch.distinct()
    own_codes = np.empty(distinct.size, np.int32)
    own_scores = None if scores is None else np.empty((distinct.size, self.n_scores))
    self.judge(generator, distinct, own_codes, own_scores)
    own_codes.take(rows, out=np.asarray(codes))
    if scores is not None:
        own_scores.take(rows, axis=0, out=np.asarray(scores))


cdef Finder finder_for(Scorer self, Generator generator):
    """A finder remembers its generator's words, so it is kept with the generator."""
    cdef Finder finder = generator.finder
    if finder is None or finder.owner is not self:
        finder = Finder(self, self.weights.values.kind != PRESENCE)
        finder.attach(self.weights.rows, self.sieve)
        generator.finder = finder
    return finder


cdef void score(Scorer self, Finder finder, const Found* found, Sums* sums) noexcept nogil:
    cdef Py_ssize_t k, n_scores = self.n_scores
    cdef const double* intercepts = &self.intercepts[0]
    cdef double* scores = sums.scores
    sums.norm = 0
    for k in range(n_scores):
        scores[k] = 0
    if finder.counts_repeats:
        self.weights.add_counted(finder.hits + found.start, finder.counts + found.start, found.end - found.start, sums)
    else:
        self.weights.add_present(finder.hits + found.start, found.middle - found.start, True, sums)
        self.weights.add_present(finder.hits + found.middle, found.end - found.middle, False, sums)
    cdef double scale = 1 / length_of(self, sums)
    for k in range(n_scores):
        scores[k] = scores[k] * scale + intercepts[k]


cdef inline double length_of(Scorer self, const Sums* sums) noexcept nogil:
    return sqrt(sums.norm) if self.normalises and sums.norm > 0 else 1


cdef inline bint knows_enough(Scorer self, const Found* found) noexcept nogil:
    cdef double n_needed = self.known_share * found.n_words - self.known_slack * sqrt(found.n_words)
    return found.n_known_words > 0 and found.n_known_words >= n_needed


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
    cdef double highest = scores[0] + offsets[0]
    if n_scores == 1:
        return highest > 0
    for k in range(1, n_scores):
        if scores[k] + offsets[k] > highest:
            best, highest = k, scores[k] + offsets[k]
    return best
