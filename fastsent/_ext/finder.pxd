from libc.stdint cimport uint32_t, uint64_t

from .batch cimport Text
from .common cimport Buffer
from .generator cimport MOST_TEXTS, Generator
from .perfect cimport Rows

# A hit is a feature that the table holds: its slot, shifted left past these two flags.
cdef enum:
    IS_HIT = 1  # so that no hit is 0
    IN_SECOND_HALF = 2
    FLAG_BITS = 2


cdef struct Found:  # what a text holds
    Py_ssize_t start, end  # in the finder's `hits`
    Py_ssize_t n_words, n_known_words  # its shortest n-grams, with repeats


cdef class Finder:
    cdef object owner
    cdef Rows rows
    cdef bint counts_repeats
    cdef Py_ssize_t n_looked_up  # how many of the lexicon's words have their hits
    cdef uint64_t generation  # the lexicon's, when that was so

    # The hits of the text in hand, open-addressed by slot. All are 0 between texts.
    cdef Buffer seen_buffer, repeat_buffer
    cdef size_t seen_mask, n_cleared
    cdef Py_ssize_t n_tokens_so_far  # kept ones, of the last text to have been cut into stretches

    # The last page's texts, and each one's distinct hits in a fixed order.
    cdef Found found[MOST_TEXTS]
    cdef Py_ssize_t n_texts, n_hits
    cdef Buffer hit_buffer, count_buffer
    cdef uint32_t* hits
    cdef uint64_t* counts  # as in a Tally, and only if `counts_repeats`

    cdef int read_page(self, Generator generator, const Text* texts, Py_ssize_t n_texts) except -1 nogil
