"""The weight table that the scorer reads: a perfect hash from keys to rows (docs/model-format.md)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._ext.common import KIND_SHIFT, LONGEST_NGRAM, WORD
from .._memory import aligned_bytes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_DENSE_SCORES = 7  # a row with this many fills one cache line
MOST_SLOTS = 1 << 30
SIEVE_BITS = 6  # for each n-gram, or up to twice as many


class Table(NamedTuple):
    pilots: np.ndarray  # uint16
    rows: np.ndarray  # uint32, (slots, width)
    weights: np.ndarray  # uint32, (entries, 2); empty when the rows are dense
    # uint32, one a slot, 0 if it is empty: the half of the key that the row lacks. Scoring never reads them,
    # and a table from format 1 has none.
    low_keys: np.ndarray = np.empty(0, np.uint32)


def build_table(keys: np.ndarray, norms: np.ndarray, weights: "np.ndarray | csr_array") -> Table:
    """`weights` has a row for each key: its weight in each score, then the same for the second half."""
    from .._ext.perfect import place_keys

    if not isinstance(weights, np.ndarray) and not 0 < 2 * weights.nnz < len(keys) * weights.shape[1]:
        weights = weights.toarray()  # a listed weight takes two words, so a list would be no smaller
    n_buckets = 1 << (len(keys) // 5).bit_length()
    n_slots = len(keys) + len(keys) // 16 + 1
    while (placed := place_keys(keys, n_buckets, n_slots)) is None:
        n_slots += n_slots // 16 + 1
    pilots, slots = placed
    if isinstance(weights, np.ndarray):
        body, listed = weights.astype(np.float32).view(np.uint32), np.empty((0, 2), np.uint32)
    else:
        body, listed = _as_list(weights)
    rows = aligned_bytes(4 * n_slots * (2 + body.shape[1])).view(np.uint32).reshape(n_slots, -1)
    tags = (keys >> np.uint64(32)).astype(np.uint32)
    rows[slots] = np.column_stack([tags, norms.astype(np.float32).view(np.uint32), body.astype(np.uint32)])
    low_keys = np.zeros(n_slots, np.uint32)
    low_keys[slots] = keys.astype(np.uint32)
    return Table(pilots, rows, listed, low_keys)


def _as_list(weights: "csr_array") -> tuple[np.ndarray, np.ndarray]:
    """Each row's start and its two lengths, which share a word; and the list of (score, weight) that they index."""
    n_scores = weights.shape[1] // 2
    weights.sort_indices()
    n_second_half = np.diff(np.append(0, np.cumsum(weights.indices >= n_scores))[weights.indptr])
    n_whole = np.diff(weights.indptr) - n_second_half
    scores = (weights.indices % n_scores).astype(np.uint32)
    return (
        np.column_stack([weights.indptr[:-1], n_whole | n_second_half << 16]),
        np.column_stack([scores, weights.data.astype(np.float32).view(np.uint32)]),
    )


def unpack_table(table: Table, n_scores: int) -> tuple[np.ndarray, np.ndarray, "np.ndarray | csr_array"]:
    """The inverse of `build_table`: the keys in ascending order, their norm terms and their weights."""
    if len(table.low_keys) == 0:
        raise ValueError("A model in format 1 keeps only half of each key, so its features cannot be listed.")
    slots = np.flatnonzero(table.low_keys)
    keys = table.rows[slots, 0].astype(np.uint64) << np.uint64(32) | table.low_keys[slots]
    order = np.argsort(keys)
    keys, rows = keys[order], table.rows[slots[order]]
    norms = rows[:, 1].view(np.float32)
    if len(table.weights) == 0:
        return keys, norms, rows[:, 2:].view(np.float32)
    from scipy.sparse import csr_array

    starts, n_whole, n_second_half = (
        part.astype(np.int64) for part in (rows[:, 2], rows[:, 3] & 0xFFFF, rows[:, 3] >> 16)
    )
    row_of = np.repeat(np.arange(len(keys)), n_whole + n_second_half)
    indptr = np.append(0, np.cumsum(n_whole + n_second_half))
    place_in_row = np.arange(indptr[-1]) - indptr[row_of]
    entries = table.weights[starts[row_of] + place_in_row]
    columns = entries[:, 0] + n_scores * (place_in_row >= n_whole[row_of])
    weights = entries[:, 1].copy().view(np.float32)
    return keys, norms, csr_array((weights, columns, indptr), (len(keys), 2 * n_scores))


def sieve_of(table: Table) -> np.ndarray:
    """A bit array, indexed by a key's top bits, that is set for each n-gram in the table.

    Most n-grams of a text are not in the table. The sieve stops nearly all of those, and fits a processor's cache.
    A table from format 1 does not say which keys are n-grams, so all of its keys pass.
    """
    tags = table.rows[:, 0]
    if len(table.low_keys):
        kinds = table.low_keys >> KIND_SHIFT
        tags = tags[np.flatnonzero((kinds > WORD) & (kinds <= LONGEST_NGRAM))]
    n_top_bits = min(32, (64 + SIEVE_BITS * len(tags)).bit_length())
    is_set = np.zeros(1 << n_top_bits, bool)
    is_set[tags >> (32 - n_top_bits)] = True
    return np.packbits(is_set, bitorder="little").view(np.uint32)


def check_table(table: Table, n_scores: int) -> None:
    """Make sure that no look-up can leave the arrays, and that every score will be finite."""
    pilots, rows, weights, low_keys = table
    if len(pilots) == 0 or len(pilots) & (len(pilots) - 1) or not 0 < len(rows) <= MOST_SLOTS:
        raise ValueError("its table has an impossible size")
    if len(low_keys) not in (0, len(rows)):
        raise ValueError("its keys do not fit its rows")
    if rows.shape[1] != (4 if len(weights) else 2 + 2 * n_scores):
        raise ValueError("its rows do not fit its classes")
    if len(weights):
        ends = rows[:, 2].astype(np.int64) + (rows[:, 3] & 0xFFFF) + (rows[:, 3] >> 16)
        if max(ends.max(), (ends - rows[:, 2]).sum()) > len(weights) or weights[:, 0].max() >= n_scores:
            raise ValueError("a row points outside its weights")
    # A float's last byte is its sign and most of its exponent. Below 2**97, no sum of them overflows.
    tops, listed = rows.view(np.uint8)[:, 3::4].copy(), weights.view(np.uint8)[:, 7]
    tops[:, [0, 2, 3] if len(weights) else 0] = 0  # tags and places, not numbers
    if tops[:, 1].max() >= 0x70 or (tops & 0x7F).max() >= 0x70 or (listed & 0x7F).max(initial=0) >= 0x70:
        raise ValueError("a weight is not a number or is huge, or a norm is negative")
