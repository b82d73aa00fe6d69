"""Batches that point into Arrow string columns, through the Arrow C data interface."""
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t

from .batch cimport UTF8, Batch


# The three layouts are fixed by https://arrow.apache.org/docs/format/CDataInterface.html
cdef struct Schema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    void* children
    Schema* dictionary
    void (*release)(Schema*) noexcept nogil
    void* private_data

cdef struct Array:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const uint8_t** buffers
    void* children
    Array* dictionary
    void (*release)(Array*) noexcept nogil
    void* private_data

cdef struct Stream:
    int (*get_schema)(Stream*, Schema*) noexcept nogil
    int (*get_next)(Stream*, Array*) noexcept nogil
    const char* (*get_last_error)(Stream*) noexcept nogil
    void (*release)(Stream*) noexcept nogil
    void* private_data

cdef struct View:
    int32_t length
    int32_t prefix  # a text of up to 12 bytes lies here, in the view itself
    int32_t buffer
    int32_t offset

cdef enum Strings:
    STRING
    LARGE_STRING
    STRING_VIEW

cdef dict STRINGS = {b"u": STRING, b"U": LARGE_STRING, b"vu": STRING_VIEW}


cdef class Layout:
    cdef Strings strings
    cdef char indices  # the format of a dictionary's indices, or 0 if the column holds the strings themselves


cdef Layout layout_of(const Schema* schema):
    """None unless the column holds strings, or indices into a dictionary of them."""
    cdef Layout layout = Layout()
    if schema.dictionary != NULL:
        layout.indices, schema = schema.format[0], schema.dictionary
    if schema.format not in STRINGS:
        return None
    layout.strings = STRINGS[schema.format]
    return layout


cdef class Chunk:
    """Owns one exported array, for as long as a batch points into it."""

    cdef Array array

    def __dealloc__(self):
        if self.array.release != NULL:
            self.array.release(&self.array)

    cdef int add_to(self, Batch batch, Layout layout, int64_t row) except -1:
        cdef const Array* array = &self.array
        if layout.indices and not is_null(array, row):
            array, row = array.dictionary, index_at(array.buffers[1], layout.indices, array.offset + row)
            if not 0 <= row < array.length:
                raise ValueError(f"texts[{batch.position + batch.size}] points outside the column's dictionary.")
            batch.may_repeat = True
        if is_null(array, row):
            return batch.add(NULL, 0, UTF8)
        return add_string(batch, array.buffers, layout.strings, array.offset + row)


cdef inline bint is_null(const Array* array, int64_t row) noexcept:
    row += array.offset
    return array.buffers[0] != NULL and not array.buffers[0][row >> 3] >> (row & 7) & 1


cdef inline int64_t index_at(const uint8_t* indices, char format, int64_t row) noexcept:
    if format == c"c":
        return (<const int8_t*>indices)[row]
    if format == c"C":
        return indices[row]
    if format == c"s":
        return (<const int16_t*>indices)[row]
    if format == c"S":
        return (<const uint16_t*>indices)[row]
    if format == c"i":
        return (<const int32_t*>indices)[row]
    if format == c"I":
        return (<const uint32_t*>indices)[row]
    return (<const int64_t*>indices)[row]


cdef inline int add_string(Batch batch, const uint8_t** buffers, Strings strings, int64_t row) except -1:
    cdef const View* view
    cdef int64_t start, end
    if strings == STRING_VIEW:
        view = <const View*>buffers[1] + row
        if view.length <= 12:
            return batch.add(&view.prefix, view.length, UTF8)
        return batch.add(buffers[2 + view.buffer] + view.offset, view.length, UTF8)
    if strings == STRING:
        start, end = (<const int32_t*>buffers[1])[row], (<const int32_t*>buffers[1])[row + 1]
    else:
        start, end = (<const int64_t*>buffers[1])[row], (<const int64_t*>buffers[1])[row + 1]
    return batch.add(buffers[2] + start if end > start else NULL, end - start, UTF8)


cdef int check(Stream* stream, int status) except -1:
    cdef const char* message
    if status:
        message = stream.get_last_error(stream)
        raise OSError(status, message.decode(errors="replace") if message else "The Arrow stream failed.")
    return 0


def chunks_of_stream(capsule):
    cdef Stream* stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef Chunk chunk
    while True:
        chunk = Chunk()
        check(stream, stream.get_next(stream, &chunk.array))
        if chunk.array.release == NULL:
            return
        yield chunk


def batches_of_chunks(chunks, Layout layout):
    cdef Batch batch = Batch(0)
    cdef Chunk chunk
    cdef int64_t row
    batch.owner = []
    for chunk in chunks:
        batch.owner.append(chunk)
        for row in range(chunk.array.length):
            if batch.is_full():
                yield batch
                batch = Batch(batch.position + batch.size)
                batch.owner = [chunk]
            chunk.add_to(batch, layout, row)
    yield batch


def arrow_batches(column):
    """An iterator of batches over an Arrow column, or None if it does not hold strings."""
    cdef Schema schema
    cdef Stream* stream
    cdef Array* array
    cdef Chunk chunk
    if hasattr(column, "__arrow_c_array__"):
        schema_capsule, capsule = column.__arrow_c_array__()
        layout = layout_of(<Schema*>PyCapsule_GetPointer(schema_capsule, "arrow_schema"))
        array = <Array*>PyCapsule_GetPointer(capsule, "arrow_array")
        chunk = Chunk()
        chunk.array = array[0]
        array.release = NULL  # the interface's way to take ownership
        chunks = [chunk]
    else:
        capsule = column.__arrow_c_stream__()
        stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
        check(stream, stream.get_schema(stream, &schema))
        layout = layout_of(&schema)
        schema.release(&schema)
        chunks = chunks_of_stream(capsule)
    return None if layout is None else batches_of_chunks(chunks, layout)
