"""From the cells of a column to groups: names in any spelling, numbers in order, and dates by period."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._checks import one_of
from ..._wording import argument
from ...data._arrays import from_numpy, strings, to_numpy
from ...data._casting import as_text
from . import dates

_LEAST_DATED = 0.9  # of the texts that have a cell, for a column to count as dates unasked


class Groups(NamedTuple):
    """`values` names the groups in order, with null last for texts in none. `of_key` indexes it."""

    values: pa.Array
    of_key: np.ndarray
    period: str | None = None


@dataclass(frozen=True)
class Grouping:
    """The arguments of `overview` that say how cells become groups."""

    period: str = "auto"
    date_order: str | None = None

    def __post_init__(self) -> None:
        one_of("period", self.period, ("auto", *dates.PERIODS, "none"))
        one_of("date_order", self.date_order, (None, *dates.DATE_ORDERS))

    def keys(self, cells: pa.Array) -> pa.DictionaryArray:
        """What is counted while the texts stream by: each cell as a string, and "" for a missing one."""
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_timestamp(cells.type) and self.period != "none":
            cells = (pc.local_timestamp(cells) if cells.type.tz else cells).cast(pa.date32())
        elif pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), pa.nulls(len(cells), cells.type), cells)
        encoded = pc.coalesce(as_text(cells), strings([""])[0]).dictionary_encode()
        keys = pc.utf8_trim_whitespace(encoded.dictionary)
        if self.period != "none":
            keys = dates.without_times(keys)
        if self.period in dates.PERIODS:
            keys = dates.from_numbers(keys)
        return pa.DictionaryArray.from_arrays(encoded.indices, keys)

    def groups(self, keys: pa.Array, sizes: np.ndarray, type_: pa.DataType) -> Groups:
        """The groups of all distinct `keys`, which have `sizes` texts and came from cells of this type."""
        is_filled = to_numpy(pc.binary_length(keys)) > 0
        if self.period != "none" and is_filled.any() and (found := self._by_date(keys, sizes, is_filled)):
            return found
        return _by_value(keys, sizes, is_filled, type_)

    def _by_date(self, keys: pa.Array, sizes: np.ndarray, is_filled: np.ndarray) -> Groups | None:
        least = (_LEAST_DATED if self.period == "auto" else 0.5) * sizes[is_filled].sum()
        days = np.full(len(keys), "NaT", "datetime64[D]")
        candidates = np.flatnonzero(to_numpy(dates.look_like_dates(keys)))
        if sizes[candidates].sum() >= least:
            days[candidates] = dates.parse_dates(
                keys.take(from_numpy(candidates)).to_pylist(), self.date_order
            )
        is_dated = ~np.isnat(days)
        if sizes[is_dated].sum() < least:
            if self.period == "auto":
                return None
            example = keys[int((is_filled & ~is_dated).argmax())].as_py()
            raise ValueError(
                f"{argument('period', self.period)} needs dates such as 2024-03-31, not {example!r:.60}"
            )
        period = (
            dates.fitting_period(days[is_dated], sizes[is_dated]) if self.period == "auto" else self.period
        )
        starts, of_key = np.unique(dates.period_starts(days, period), return_inverse=True)  # NaT sorts last
        return Groups(
            from_numpy(starts.astype(np.int32), ~np.isnat(starts)).cast(pa.date32()), of_key, period
        )


def _by_value(keys: pa.Array, sizes: np.ndarray, is_filled: np.ndarray, type_: pa.DataType) -> Groups:
    """Keys that differ in letter case or a last full stop are one group, under its most frequent spelling."""
    plain = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(keys, "NFKD")), r"(.)\.$", r"\1")
    group = to_numpy(plain.dictionary_encode().indices)
    by_size = np.argsort(-sizes, kind="stable")
    spelling = by_size[np.unique(group[by_size], return_index=True)[1]]
    values, is_named = keys.take(from_numpy(spelling, is_filled[spelling])), is_filled[spelling]
    rank = -np.bincount(group, sizes).astype(float)
    if (natural := _natural_ranks(values.drop_null())) is not None:
        rank[is_named] = natural
    if pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_boolean(type_):
        with suppress(pa.ArrowInvalid):  # later batches may have been of another type
            values = values.cast(type_)
    order = np.lexsort([rank, ~is_named])
    return Groups(values.take(from_numpy(order)), np.argsort(order)[group])


def _natural_ranks(names: pa.Array) -> np.ndarray | None:
    """For numbers, and for names that begin with a year, such as 2024-Q1."""
    with suppress(pa.ArrowInvalid):
        return to_numpy(names.cast(pa.float64()))
    if pc.match_substring_regex(names, r"^(19|20)\d\d\D").false_count:
        return None
    return to_numpy(pc.rank(names))
