"""A corpus as sparse rows of raw counts, with a column for each distinct feature."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._batches import Texts, batches
from .._ext.sparse import fingerprint_rows
from .._ext.vocabulary import Vocabulary, count_rows
from .._memory import GrowingArray
from .extractor import Extractor

# The key layout of fastsent/_ext/common.pxd. An n-gram's kind is n.
KIND_SHIFT, WORD, PREFIX, PUNCTUATION = 28, 1, 6, 7
LATE = np.uint64(1 << 31)


class Counts(NamedTuple):
    """CSR arrays, in which a row lists its features in order of first appearance; and each column's key."""

    indptr: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    keys: np.ndarray


def join_rows(
    parts: Iterable[tuple[np.ndarray, ...]], expected: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Stack (row lengths, columns, values) as (indptr, columns, values), of about `expected` entries."""
    lengths, columns, values = arrays = GrowingArray(), GrowingArray(expected), GrowingArray(expected)
    for part in parts:
        for array, piece in zip(arrays, part, strict=True):
            array.append(piece)
    return np.append(0, np.cumsum(lengths.finish())), columns.finish(), values.finish()


def likely_entries(texts: Texts) -> int:
    """Ample for the default features. Memory that is set aside and never touched costs nothing."""
    return sum(len(text) for text in texts if isinstance(text, str)) if isinstance(texts, list) else 0


def count_features(extractor: Extractor, texts: Texts) -> Counts:
    vocabulary = Vocabulary()
    parts = (extractor.run(count_rows, batch, vocabulary, True) for batch in batches(texts))
    return Counts(*join_rows(parts, likely_entries(texts)), vocabulary.keys())


def without_rare(counts: Counts, least: int) -> Counts:
    """Only the features that occur at least this often in the whole corpus."""
    if least == 1:
        return counts
    is_common = np.bincount(counts.columns, counts.counts, len(counts.keys)) >= least
    kept = np.flatnonzero(is_common[counts.columns])
    columns = (np.cumsum(is_common, dtype=np.int32) - 1)[counts.columns[kept]]
    return Counts(np.searchsorted(kept, counts.indptr), columns, counts.counts[kept], counts.keys[is_common])


def originals(counts: Counts, rows: np.ndarray) -> np.ndarray:
    """For each of these rows, the place among them of the first that has the same features."""
    hashes = fingerprint_rows(counts.indptr, counts.columns, counts.keys, rows)
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    return first[group]


def kinds_of(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(KIND_SHIFT)).astype(np.uint8) & 7


def are_late(keys: np.ndarray) -> np.ndarray:
    return keys & LATE != 0
