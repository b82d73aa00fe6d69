"""A run of texts as pointers into the caller's own memory, readable without the GIL."""
import sys

import numpy as np

from cpython.list cimport PyList_GET_ITEM
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int32_t
from libc.stdlib cimport free

from .common cimport mix, prefetch, reserve


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)
    int PyUnicode_READY(object text) except -1

# A batch takes about a millisecond: long enough to hand to a thread, short enough to share work evenly.
cdef enum:
    BATCH_LENGTH = 1 << 18
    BATCH_SIZE = 4096
    LONGEST_TEXT = 1 << 27

MAX_TEXT_LENGTH = LONGEST_TEXT


cdef class Batch:
    """`position` is the place of the first text in the caller's input, for error messages."""

    def __cinit__(self, Py_ssize_t position):
        self.position = position

    def __dealloc__(self):
        free(self.buffer.data)

    def distinct(self):
        """A batch without most of the texts that point where an earlier one does, and each text's row in it."""
        cdef Batch distinct = Batch(self.position)
        cdef int32_t[::1] rows = np.empty(self.size, np.int32)
        cdef int32_t[::1] last_rows = np.zeros(2 * BATCH_SIZE, np.int32)  # by a hash of the pointer
        cdef int32_t* row
        cdef Text text
        cdef Py_ssize_t i
        distinct.owner = self
        for i in range(self.size):
            text = self.texts[i]
            row = &last_rows[mix(<size_t>text.data) % (2 * BATCH_SIZE)]
            if i == 0 or distinct.texts[row[0]].data != text.data or distinct.texts[row[0]].length != text.length:
                row[0] = distinct.size
                distinct.add(text.data, text.length, text.storage)
            rows[i] = row[0]
        return distinct, np.asarray(rows)

    cdef bint is_full(self) noexcept:
        return self.length >= BATCH_LENGTH or self.size >= BATCH_SIZE

    cdef int add(self, const void* data, Py_ssize_t length, Storage storage) except -1:
        if not 0 <= length <= LONGEST_TEXT:
            raise ValueError(
                f"texts[{self.position + self.size}] has a length of {length:,}, past the limit of "
                f"{MAX_TEXT_LENGTH:,}; split it into shorter texts."
            )
        reserve(&self.buffer, (self.size + 1) * sizeof(Text))
        self.texts = <Text*>self.buffer.data
        self.texts[self.size] = Text(data, length, storage)
        self.size += 1
        self.length += length
        return 0

    cdef int add_object(self, object text) except -1:
        cdef int width
        if not isinstance(text, str):
            if is_missing(text):
                return self.add(NULL, 0, ASCII)
            remedy = "decode it first" if isinstance(text, (bytes, bytearray)) else "convert it with str()"
            raise TypeError(
                f"texts[{self.position + self.size}] is of type {type(text).__name__}, but a str is needed; "
                f"{remedy}."
            )
        PyUnicode_READY(text)
        width = PyUnicode_KIND(text)
        return self.add(
            PyUnicode_DATA(text),
            PyUnicode_GET_LENGTH(text),
            ASCII if PyUnicode_IS_ASCII(text) else LATIN1 if width == 1 else UCS2 if width == 2 else UCS4,
        )


cpdef bint is_missing(object value) except -1:
    """Whether this is None, a NaN or pandas' NA."""
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return getattr(value, "ndim", 0) == 0 and bool(value != value)


def next_batch(iterator, Py_ssize_t position, list source=None):
    """Take the next texts from an iterator, which may be over `source`. A batch that is not full is the last."""
    cdef Batch batch = Batch.__new__(Batch, position)
    cdef list held = []  # keeps the strings alive whatever happens to the caller's container
    batch.owner = held
    for text in iterator:
        if source is not None and position + batch.size + 16 < len(source):
            prefetch(PyList_GET_ITEM(source, position + batch.size + 16))
        batch.add_object(text)
        held.append(text)
        if batch.is_full():
            return batch, True
    return batch, False
