"""Passes over CSR arrays: column statistics, weighting, log-count ratios, scaling and selection.

Callers check that every column index is below the length of the per-column arrays.
"""
import numpy as np

from libc.math cimport fabs, log, sqrt
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from .common cimport heed_signals
from .values cimport Values, prepare_values, value_of


ctypedef fused count:
    uint8_t
    uint16_t
    uint32_t

ctypedef fused number:
    uint8_t
    uint16_t
    uint32_t
    float
    double

ctypedef fused real:
    float
    double


cdef struct Usage:
    uint32_t total  # it stops at its limit
    uint32_t n_rows


def survey_columns(
    const int64_t[::1] indptr, const int32_t[::1] columns, const count[::1] counts,
    const int64_t[::1] rows, Py_ssize_t n_columns,
):
    """The columns that these rows use, in order of first appearance, with their totals and row counts."""
    usage_array, order_array = np.zeros((n_columns + 1, 2), np.uint32), np.empty(n_columns + 1, np.int32)
    cdef uint32_t[:, ::1] usage_view = usage_array
    cdef Usage* usage = <Usage*>&usage_view[0, 0]
    cdef int32_t[::1] order = order_array
    cdef Py_ssize_t r, i, n = 0
    with nogil:
        for r in range(rows.shape[0]):
            heed_signals(indptr[rows[r]], indptr[rows[r] + 1])
            for i in range(indptr[rows[r]], indptr[rows[r] + 1]):
                order[n] = columns[i]
                n += usage[columns[i]].n_rows == 0
                usage[columns[i]].total = min(<uint64_t>usage[columns[i]].total + counts[i], UINT32_MAX)
                usage[columns[i]].n_rows += 1
    return order_array[:n], *usage_array.take(order_array[:n], axis=0).T


def sum_columns(
    const int64_t[::1] indptr, const int32_t[::1] columns, const number[::1] data, const int64_t[::1] rows,
    const double[::1] row_weights, Py_ssize_t n_columns, bint presence=False,
):
    """The weighted sum of these rows; with `presence`, every entry counts as 1."""
    sum_array = np.zeros(n_columns)
    cdef double[::1] sums = sum_array
    cdef Py_ssize_t r, i
    cdef double weight
    with nogil:
        for r in range(rows.shape[0]):
            heed_signals(indptr[rows[r]], indptr[rows[r] + 1])
            weight = row_weights[r]
            for i in range(indptr[rows[r]], indptr[rows[r] + 1]):
                sums[columns[i]] += weight * (<double>(data[i] != 0) if presence else <double>data[i])
    return sum_array


def sum_marked(
    const int64_t[::1] indptr, const int32_t[::1] columns, const count[::1] counts,
    const int64_t[::1] rows, const int64_t[::1] limits,
):
    """For each row, the sum of the counts that are no more than their column's limit."""
    sum_array = np.zeros(rows.shape[0], np.int64)
    cdef int64_t[::1] sums = sum_array
    cdef Py_ssize_t r, i
    with nogil:
        for r in range(rows.shape[0]):
            heed_signals(indptr[rows[r]], indptr[rows[r] + 1])
            for i in range(indptr[rows[r]], indptr[rows[r] + 1]):
                sums[r] += counts[i] * (counts[i] <= limits[columns[i]])
    return sum_array


def drop_columns(int64_t[::1] indptr, int32_t[::1] columns, count[::1] counts, const int32_t[::1] renumbered):
    """In place, give each column its new number, and close the gaps left by those whose number is -1."""
    cdef Py_ssize_t row, i, start = 0, n = 0
    with nogil:
        for row in range(1, indptr.shape[0]):
            heed_signals(start, indptr[row])
            for i in range(start, indptr[row]):
                columns[n], counts[n] = renumbered[columns[i]], counts[i]
                n += columns[n] >= 0
            start, indptr[row] = indptr[row], n


def weigh_rows(
    const int64_t[::1] indptr, const int32_t[::1] columns, const count[::1] counts,
    const int64_t[::1] rows, const int32_t[::1] renumbered, const float[:, ::1] terms, int kind,
    bint normalises,
):
    """Counts to values: each times its column's factor, over the row's length if `normalises`.

    `renumbered` gives each column's new number, or -1 to leave it out; None keeps them all as they are.
    A row of `terms` is a new column's factor and its weight in the squared length; None makes both 1.
    Returns the CSR arrays and the rows' lengths.
    """
    cdef Py_ssize_t r, i, n = 0, start, most = 1
    for r in range(rows.shape[0]):
        most += indptr[rows[r] + 1] - indptr[rows[r]]
    arrays = np.empty(most, np.float32), np.empty(most, np.int32), np.zeros(rows.shape[0] + 1, np.int64)
    length_array = np.empty(rows.shape[0])
    cdef float[::1] data = arrays[0]
    cdef int32_t[::1] new_columns = arrays[1]
    cdef int64_t[::1] new_indptr = arrays[2]
    cdef double[::1] lengths = length_array
    cdef bint renumbers = renumbered is not None, has_terms = terms is not None
    cdef Values values
    cdef double squared, value
    cdef float scale
    prepare_values(&values, kind)
    with nogil:
        for r in range(rows.shape[0]):
            heed_signals(indptr[rows[r]], indptr[rows[r] + 1])
            start, squared = n, 0
            for i in range(indptr[rows[r]], indptr[rows[r] + 1]):
                new_columns[n] = renumbered[columns[i]] if renumbers else columns[i]
                data[n] = value_of(&values, counts[i])
                n += new_columns[n] >= 0
            for i in range(start, n):
                value = data[i]
                squared += value * value * (terms[new_columns[i], 1] if has_terms else 1)
                data[i] = value * (terms[new_columns[i], 0] if has_terms else 1)
            lengths[r] = sqrt(squared)
            if normalises and squared > 0:
                scale = 1 / lengths[r]
                for i in range(start, n):
                    data[i] *= scale
            new_indptr[r + 1] = n
    return (arrays[0][:n], arrays[1][:n], arrays[2]), length_array


def log_count_ratio(
    const double[::1] inside, const double[::1] total, double p_alpha, double q_alpha, double p_norm, double q_norm
):
    """r = log((p / |p|) / (q / |q|)) for one class against the rest; 0 for a feature that no row has."""
    ratio_array = np.zeros(total.shape[0])
    cdef double[::1] ratios = ratio_array
    cdef double p, q
    cdef Py_ssize_t j
    with nogil:
        for j in range(total.shape[0]):
            if total[j] > 0:
                p, q = p_alpha + inside[j], q_alpha + max(0, total[j] - inside[j])
                ratios[j] = log(p * q_norm / (q * p_norm))
    return ratio_array


def scale_columns(
    const int64_t[::1] indptr, const int32_t[::1] columns, const real[::1] data, const double[::1] scale
):
    """CSR arrays of doubles, as LIBLINEAR takes them, without the columns whose scale is 0."""
    arrays = np.empty(data.shape[0] + 1), np.empty(data.shape[0] + 1, np.int32), np.zeros_like(indptr)
    cdef double[::1] new_data = arrays[0]
    cdef int32_t[::1] new_columns = arrays[1]
    cdef int64_t[::1] new_indptr = arrays[2]
    cdef Py_ssize_t row, i, n = 0
    cdef double value
    with nogil:
        for row in range(indptr.shape[0] - 1):
            heed_signals(indptr[row], indptr[row + 1])
            for i in range(indptr[row], indptr[row + 1]):
                value = data[i] * scale[columns[i]]
                new_data[n], new_columns[n] = value, columns[i]
                n += value != 0
            new_indptr[row + 1] = n
    return arrays[0][:n], arrays[1][:n], arrays[2]


def take_rows(
    const int64_t[::1] indptr, const int32_t[::1] columns, const float[::1] data, const int64_t[::1] rows,
    Py_ssize_t n_columns,
):
    """These rows as CSR arrays with only the columns that they use, and those columns in their new order.

    Column 0 is a new one, with 1 in every row; the others follow in order of first appearance.
    """
    cdef Py_ssize_t r, i, n = 0, n_used = 0, size = rows.shape[0]
    for r in range(rows.shape[0]):
        size += indptr[rows[r] + 1] - indptr[rows[r]]
    arrays = np.empty(size, np.float32), np.empty(size, np.int32), np.zeros(rows.shape[0] + 1, np.int64)
    used_array = np.empty(min(size, n_columns) + 1, np.int64)
    cdef float[::1] new_data = arrays[0]
    cdef int32_t[::1] new_columns = arrays[1], renumbered = np.zeros(n_columns, np.int32)
    cdef int64_t[::1] new_indptr = arrays[2], used = used_array
    cdef int32_t known
    with nogil:
        for r in range(rows.shape[0]):
            heed_signals(indptr[rows[r]], indptr[rows[r] + 1])
            new_data[n], new_columns[n] = 1, 0
            n += 1
            for i in range(indptr[rows[r]], indptr[rows[r] + 1]):
                known, used[n_used] = renumbered[columns[i]], columns[i]
                n_used += known == 0
                known += (known == 0) * n_used
                renumbered[columns[i]], new_columns[n], new_data[n] = known, known, data[i]
                n += 1
            new_indptr[r + 1] = n
    return arrays, used_array[:n_used]


def keep_large(const float[:, ::1] weights, const float[::1] limits):
    """As CSR arrays, the weights whose size is over their row's limit."""
    cdef Py_ssize_t row, column, n = 0, size = weights.shape[0] * weights.shape[1] + 1
    arrays = np.empty(size, np.float32), np.empty(size, np.int32), np.zeros(weights.shape[0] + 1, np.int32)
    cdef float[::1] data = arrays[0]
    cdef int32_t[::1] columns = arrays[1], indptr = arrays[2]
    cdef float weight
    with nogil:
        for row in range(weights.shape[0]):
            for column in range(weights.shape[1]):
                weight = weights[row, column]
                data[n], columns[n] = weight, column
                n += fabs(weight) > limits[row]
            indptr[row + 1] = n
    return arrays[0][:n].copy(), arrays[1][:n].copy(), arrays[2]
