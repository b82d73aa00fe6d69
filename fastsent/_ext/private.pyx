"""Find the features that hold any part of a long number, a code, an address, a handle or a link.

Training drops those that only one text has, so that a model cannot give away what one person wrote.
A text is judged in chunks: the stretches between its spaces.
"""
import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memset

from .common cimport reserve
from .lexicon cimport BLOCK
from .normalise cimport PUNCTUATION_TAG

cdef enum:
    LONG_NUMBER = 4  # digits, as in a PIN; a slash asks for one more, since 10/10 is a rating
    LONG_CODE = 5  # letters and digits that touch; mp3 and 10th are words

cdef uint8_t IS_CLUE[256]  # every private chunk has one of these bytes
for byte in [*b"0123456789@/.", PUNCTUATION_TAG]:
    IS_CLUE[byte] = True


@cython.final
cdef class PrivateFeatures:
    """Collects them from one text after another."""

    def __dealloc__(self):
        free(self.findings.data)
        free(self.is_private.data)

    def rows_and_keys(self):
        """For each occurrence, the number of its text and its feature's key."""
        cdef const Finding* findings = <const Finding*>self.findings.data
        cdef int32_t[::1] rows = np.empty(self.n_findings, np.int32)
        cdef uint64_t[::1] keys = np.empty(self.n_findings, np.uint64)
        cdef Py_ssize_t i
        for i in range(self.n_findings):
            rows[i], keys[i] = findings[i].row, findings[i].key
        return np.asarray(rows), np.asarray(keys)

    cdef int find_in(self, Generator generator) except -1 nogil:
        """Add those of the text that the generator has just counted."""
        cdef Py_ssize_t n_tokens = mark_tokens(self, generator)
        if n_tokens:
            collect(self, generator, n_tokens)
        self.n_rows += 1
        return 0


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return c"0" <= byte <= c"9"


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return c"a" <= byte | 32 <= c"z" or byte >= 128


cdef Py_ssize_t mark_tokens(PrivateFeatures self, Generator generator) except -1 nogil:
    """Fill `is_private`, and return one more than the last private token's number, or 0 if there is none."""
    cdef const uint8_t* text = generator.normaliser.out.data
    cdef Py_ssize_t start, end = 0, token = 0, n_tokens = generator.splitter.n_tokens
    reserve(&self.is_private, n_tokens + 1)
    memset(self.is_private.data, 0, n_tokens)
    while True:
        end = next_private(text, end, generator.normaliser.length, &start)
        if start == end:
            return token
        while token < n_tokens and generator.splitter.starts[token] < end:
            self.is_private.data[token] = generator.splitter.starts[token] >= start
            token += 1


cdef Py_ssize_t next_private(
    const uint8_t* text, Py_ssize_t at, Py_ssize_t length, Py_ssize_t* found_start
) noexcept nogil:
    """The end of the next private stretch, which is empty if there is none. Spaces follow the text."""
    cdef Py_ssize_t start, end
    while True:
        while at < length and not IS_CLUE[text[at]]:
            at += 1
        if at >= length:
            found_start[0] = length
            return length
        start = at
        while start > 0 and text[start - 1] > 32:
            start -= 1
        end = end_of_chunks(text, at)
        if is_private(text + start, end - start):
            found_start[0] = start
            return end
        at = end


cdef inline Py_ssize_t end_of_chunks(const uint8_t* text, Py_ssize_t at) noexcept nogil:
    """The end of this chunk, or of the last group of a number that is written with spaces: (064) 123 456."""
    while text[at] > 32 or is_digit(text[at + 1]) and (is_digit(text[at - 1]) or text[at - 1] == c")"):
        at += 1
    return at


cdef bint is_private(const uint8_t* chunk, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t i, n_digits = 0, n_touching = 0, n_inner_dots = 0
    cdef bint has_slash = False, touches_digit = False
    if chunk[0] == PUNCTUATION_TAG and chunk[1] < 128:  # a link's host, from the markup reader
        return True
    for i in range(length):
        if is_digit(chunk[i]) or is_letter(chunk[i]):
            n_touching += 1
            n_digits += is_digit(chunk[i])
            touches_digit |= is_digit(chunk[i])
        else:
            n_touching, touches_digit = 0, False
            has_slash |= chunk[i] == c"/"
        if touches_digit and n_touching >= LONG_CODE:
            return True
        if chunk[i] == c"." and i > 0 and is_letter(chunk[i - 1]) and is_letter(chunk[i + 1]):
            n_inner_dots += 1
        if n_inner_dots > 1 or n_inner_dots and chunk[i] == c"/":  # a link under an unusual domain
            return True
        if chunk[i] == c"@" and chunk[i + 1] > 32:
            return True
        if memcmp(chunk + i, b"://", 3) == 0 or memcmp(chunk + i, b"www.", 4) == 0:
            return True
    return n_digits >= LONG_NUMBER + has_slash


cdef int collect(PrivateFeatures self, Generator generator, Py_ssize_t n_marked) except -1 nogil:
    """Read the text again: in blocks between private tokens, and a token at a time while one is in reach."""
    cdef const uint8_t* is_private = self.is_private.data
    cdef Py_ssize_t token = 0, stop, i
    cdef int order, distance = generator.longest  # in kept tokens, back to the last private one
    generator.rewind()
    while token < n_marked or distance + 1 < generator.longest and token < generator.splitter.n_tokens:
        stop = token + 1
        if not is_private[token] and distance + 1 >= generator.longest:
            while stop < token + BLOCK and not is_private[stop]:
                stop += 1
        generator.read_block(token, stop)
        if generator.n_kept:
            distance = 0 if is_private[token] else min(distance + 1, generator.longest)
            for order in range(max(generator.shortest, distance + 1), generator.longest + 1):
                if not generator.n_incomplete(order):
                    add(self, generator.ngrams[order - 1][1])
            for i in range(generator.n_prefixes if distance == 0 else 0):
                add(self, generator.prefixes[i])
        token = stop
    return 0


cdef inline int add(PrivateFeatures self, uint64_t key) except -1 nogil:
    reserve(&self.findings, (self.n_findings + 1) * sizeof(Finding))
    (<Finding*>self.findings.data)[self.n_findings] = Finding(self.n_rows, key)
    self.n_findings += 1
    return 0
