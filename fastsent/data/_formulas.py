"""The apostrophe that keeps a spreadsheet from running a text as a formula, and its undoing.

A text that has such apostrophes already gets one more, so that taking one away always gives it back.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._arrays import from_numpy, offsets_of, to_mask

_FORMULA = r"^'*(?:[\t\r]|[\s\x00\x{a0}\x{feff}]*[=+\-@＝＋－＠]\s*\S)"
_NUMBER = r"^'*[ \x{feff}]*[+-]?(?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?%? *$"
_FIRST_BYTES = b"'\t\n\f\r \0=+-@\xc2\xef"  # of all that _FORMULA matches


def _formulas(texts: pa.Array, first_bytes: bytes) -> np.ndarray:
    """A mask of the formulas that start with one of these bytes. Only such texts meet the slow patterns."""
    if not len(texts) or not texts.buffers()[2]:
        return np.zeros(len(texts), bool)
    is_first = np.zeros(256, bool)
    is_first[list(first_bytes)] = True
    found = is_first[np.frombuffer(texts.buffers()[2], np.uint8).take(offsets_of(texts)[:-1], mode="clip")]
    if found.any():
        some = texts.filter(from_numpy(found))
        found[found] = to_mask(
            pc.and_not(pc.match_substring_regex(some, _FORMULA), pc.match_substring_regex(some, _NUMBER))
        )
    return found


def needs_guard(texts: pa.Array) -> np.ndarray:
    """A mask of the texts that are written with an apostrophe before them."""
    return _formulas(texts, _FIRST_BYTES)


def unguarded(texts: pa.Array) -> pa.Array:
    """Texts as they were before they were guarded."""
    guarded = _formulas(texts, b"'")
    if not guarded.any():
        return texts
    mask = from_numpy(guarded)
    bare = pc.binary_replace_slice(texts.filter(mask), 0, 1, "")
    return pc.replace_with_mask(texts, mask, bare)
