"""Collect the ways in which texts spell some n-grams. fastsent/features/phrases.py chooses among them."""
import numpy as np

from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint8_t, uint64_t

from .batch cimport Batch, Text
from .common cimport KIND_SHIFT, PUNCTUATION
from .generator cimport Generator
from .lexicon cimport NEGATES, Entry
from .normalise cimport Normaliser, character_at, width_of
from .trace cimport Tracer
from .vocabulary cimport Vocabulary

cdef enum:
    FURTHEST_NEGATION = 32  # in tokens; an occurrence that is further from its negation word is passed over
    FIRST_UNSPACED = 0xE00  # from Thai on, tokens that touch in the text touch in the phrase


cdef class Spellings(Tracer):
    """For each of some distinct keys, its spelling in the first `most` texts that have it.

    A spelling is two strings: the words from the negation word on, if that comes before the n-gram; and the
    n-gram. One that holds punctuation or a placeholder has no spellings.
    """

    cdef readonly list spellings
    cdef Vocabulary vocabulary
    cdef int64_t[::1] n_wanted, last_row
    cdef Py_ssize_t row

    def __cinit__(self, keys, Py_ssize_t most):
        self.vocabulary = Vocabulary(keys)
        self.spellings = [[] for _ in keys]
        self.n_wanted = np.full(len(keys), most, np.int64)
        self.last_row = np.zeros(len(keys), np.int64)

    cdef Py_ssize_t wanted_column(self, uint64_t key) noexcept:
        cdef Py_ssize_t column = self.vocabulary.find(key).columns[0] - 1
        return column if column >= 0 and self.n_wanted[column] and self.last_row[column] != self.row else -1

    cdef int read(self, const Text* text) except -1:
        """Counting is much faster than tracing, and soon shows most texts to have nothing that is wanted."""
        cdef Py_ssize_t i
        self.row += 1
        self.generator.count(text)
        for i in range(self.generator.tally.size):
            if self.wanted_column(self.generator.tally.features[i].key) >= 0:
                self.generator.normaliser.trace(text)
                return self.walk(text)
        return 0

    cdef int found(self, uint64_t key, int order, int letters, bint in_second_half) except -1:
        cdef Py_ssize_t column = self.wanted_column(key), first = self.tokens[order - 1], start = first
        cdef int i
        if column < 0:
            return 0
        for i in range(order):
            if self.keys[i] >> KIND_SHIFT & 7 == PUNCTUATION:
                self.n_wanted[column] = 0
                return 0
        if self.analysed(first).key != self.keys[order - 1]:  # it is negated
            start -= 1
            while not self.analysed(start).traits & NEGATES:
                start -= 1
                if first - start > FURTHEST_NEGATION:
                    return 0
        self.spellings[column].append((self.written(start, first), self.written(first, self.tokens[0] + 1)))
        self.n_wanted[column] -= 1
        self.last_row[column] = self.row
        return 0

    cdef Entry analysed(self, Py_ssize_t token) except *:
        cdef Generator generator = self.generator
        cdef Py_ssize_t start = generator.splitter.starts[token]
        cdef Entry entry
        generator.lexicon.analyse(
            generator.normaliser.out.data + start, generator.splitter.ends[token] - start, &entry
        )
        return entry

    cdef str written(self, Py_ssize_t first, Py_ssize_t stop):
        """These tokens as the text has them, without the markup between them."""
        cdef Normaliser normaliser = self.generator.normaliser
        cdef const uint8_t* source = <const uint8_t*>normaliser.source.data
        cdef int width = width_of(&normaliser.source)
        cdef Py_ssize_t token, start, end = 0
        cdef str phrase = ""
        for token in range(first, stop):
            start = normaliser.piece_at(self.generator.splitter.starts[token]).start
            if token > first and (start > end or character_at(&normaliser.source, start) < FIRST_UNSPACED):
                phrase += " "
            end = normaliser.piece_at(self.generator.splitter.ends[token] - 1).end
            phrase += PyUnicode_FromKindAndData(width, source + start * width, end - start)
        return phrase


def collect_spellings(Generator generator, Batch batch, Spellings spellings):
    cdef Py_ssize_t row
    spellings.generator = generator
    for row in range(batch.size):
        spellings.read(&batch.texts[row])
