"""Columns of strings joined into the rows of a CSV or TSV file, quoted only where they must be.

Arrow's own writer quotes every string, and its kernels would copy the texts three times over.
"""
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memchr, memcpy

cdef enum:
    QUOTE = 34
    APOSTROPHE = 39


cdef inline bint needs_quotes(const uint8_t* cell, Py_ssize_t size, uint8_t separator) noexcept nogil:
    cdef uint8_t found = 0, byte
    cdef Py_ssize_t i
    if separator == c'\t':  # between tabs, a quote means something only at the start of a cell
        for i in range(size):
            found |= cell[i] <= c'\r'
        return found or (size and cell[0] == QUOTE)
    for i in range(size):  # a semicolon is the separator for half the world's spreadsheets
        byte = cell[i]
        if byte == c',' or byte == QUOTE or byte == c';' or byte <= c'\r':
            return True
    return False


cdef inline uint8_t* copy_doubling_quotes(uint8_t* out, const uint8_t* cell, const uint8_t* end) noexcept nogil:
    cdef const uint8_t* quote
    while True:
        quote = <const uint8_t*>memchr(cell, QUOTE, end - cell)
        if quote == NULL:
            memcpy(out, cell, end - cell)
            return out + (end - cell)
        memcpy(out, cell, quote + 1 - cell)
        out += quote + 2 - cell
        (out - 1)[0] = QUOTE
        cell = quote + 1


def join_rows(
    const size_t[::1] data, const size_t[::1] offsets, const uint8_t[:, ::1] marked,
    uint8_t separator, uint8_t[::1] rows,
):
    """Fill `rows` and return how much of it is used. A marked cell gets an apostrophe before it.

    `data` and `offsets` are the addresses of each column's Arrow buffers, and `marked` has the shape
    (n_columns, n_rows). The caller makes room for twice the cells' bytes and four more for each cell.
    """
    cdef uint8_t* out = &rows[0]
    cdef const int32_t* bounds
    cdef const uint8_t* cell
    cdef Py_ssize_t row, column, size
    cdef bint is_quoted
    with nogil:
        for row in range(marked.shape[1]):
            for column in range(marked.shape[0]):
                bounds = <const int32_t*>offsets[column] + row
                cell, size = <const uint8_t*>data[column] + bounds[0], bounds[1] - bounds[0]
                is_quoted = needs_quotes(cell, size, separator)
                out[0] = QUOTE  # what is not wanted is written over
                out += is_quoted
                out[0] = APOSTROPHE
                out += marked[column, row]
                if is_quoted:
                    out = copy_doubling_quotes(out, cell, cell + size) + 1
                    (out - 1)[0] = QUOTE
                elif size:
                    out = <uint8_t*>memcpy(out, cell, size) + size
                out[0] = separator
                out += 1
            (out - 1)[0] = c'\n'
    return out - &rows[0]
