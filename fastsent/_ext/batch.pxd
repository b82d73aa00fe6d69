from .common cimport Buffer, prefetch


cdef enum Storage:
    ASCII
    LATIN1
    UCS2
    UCS4
    UTF8


cdef struct Text:
    const void* data
    Py_ssize_t length  # in units of the storage
    Storage storage


cdef class Batch:
    cdef Buffer buffer
    cdef Text* texts
    cdef readonly Py_ssize_t size
    cdef readonly Py_ssize_t length
    cdef Py_ssize_t position
    cdef object owner
    cdef bint may_repeat  # whether texts are likely to point at the same memory, as a dictionary's do

    cdef bint is_full(self) noexcept
    cdef int add(self, const void* data, Py_ssize_t length, Storage storage) except -1
    cdef int add_object(self, object text) except -1


cdef inline void prefetch_text(const Text* text) noexcept nogil:
    """The hardware takes over after the first lines."""
    cdef Py_ssize_t line
    for line in range(min(text.length // 64 + 1, 40)):
        prefetch(<const char*>text.data + 64 * line)
