"""Join rows into groups, and put whole groups into folds."""
import numpy as np

from libc.stdint cimport int32_t, int64_t


def join_groups(const int64_t[::1] groups, const int64_t[::1] first, const int64_t[::1] second):
    """The groups once each first row has joined its second. A group's number is its first row, before and after."""
    parent_array = np.array(groups)
    cdef int64_t[::1] parents = parent_array
    cdef Py_ssize_t i
    cdef int64_t one, other
    with nogil:
        for i in range(first.shape[0]):
            one, other = root_of(&parents[0], first[i]), root_of(&parents[0], second[i])
            parents[max(one, other)] = min(one, other)
        for i in range(parents.shape[0]):
            parents[i] = parents[parents[i]]
    return parent_array


cdef inline int64_t root_of(int64_t* parents, int64_t row) noexcept nogil:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


def place_groups(
    const int64_t[::1] indptr, const int64_t[::1] labels, const double[::1] counts, const double[::1] totals,
    const int64_t[::1] order, Py_ssize_t n_folds,
):
    """Each group's fold. In this order, a group goes where the least of its labels is, or else to the smallest fold.

    The CSR arrays say how many rows with each label a group has, and `totals` how many all groups have.
    """
    fold_array = np.empty(order.shape[0], np.int32)
    cdef int32_t[::1] folds = fold_array
    cdef double[:, ::1] filled = np.zeros((totals.shape[0], n_folds))
    cdef double[::1] sizes = np.zeros(n_folds)
    cdef Py_ssize_t k, i, group, fold, best
    cdef double crowding, least = 0
    with nogil:
        for k in range(order.shape[0]):
            group, best = order[k], 0
            for fold in range(n_folds):
                crowding = 0
                for i in range(indptr[group], indptr[group + 1]):
                    crowding += filled[labels[i], fold] * (counts[i] / (totals[labels[i]] * totals[labels[i]]))
                if fold == 0 or crowding < least or (crowding == least and sizes[fold] < sizes[best]):
                    best, least = fold, crowding
            folds[group] = best
            for i in range(indptr[group], indptr[group + 1]):
                filled[labels[i], best] += counts[i]
                sizes[best] += counts[i]
    return fold_array
