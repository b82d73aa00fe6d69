"""Any column of texts as a stream of batches, and work on them in threads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from ._checks import is_whole, wrong
from ._ext.batch import Batch, next_batch
from ._threads import map_in_order, usable_cores

Texts = Iterable[Any]
Output = TypeVar("Output")
_SLICE = 1024


def batches(texts: Texts) -> Iterator[Batch]:
    """At least one batch, perhaps empty. A missing text (None, NaN, null) is an empty one."""
    if type(texts) is not list:
        texts = _column(_as_dictionary(texts) if _is_arrow_categorical(texts) else texts)
        if _is_arrow(texts):
            from ._ext.arrow import arrow_batches

            if (in_place := arrow_batches(texts)) is not None:
                yield from in_place
                return
        texts = _objects(texts)
    iterator, position, is_full = iter(texts), 0, True
    while is_full:
        batch, is_full = next_batch(iterator, position, texts if type(texts) is list else None)
        position += batch.size
        yield batch


def as_list(texts: Texts, name: str = "texts") -> list[Any]:
    """For work that reads the texts more than once. They are checked when they are batched."""
    return texts if type(texts) is list else list(_objects(_column(texts, name)))


def iterate(texts: Texts, name: str = "texts") -> Iterator[Any]:
    """As `as_list`, without holding them all."""
    return iter(_objects(_column(texts, name)))


def _column(texts: Any, name: str = "texts") -> Any:
    kind = type(texts).__name__
    if isinstance(texts, str | bytes):
        raise TypeError(f"{name} is a single {kind}, but a sequence of them is needed; pass [{name[:-1]}].")
    if len(getattr(texts, "shape", [0])) != 1 or isinstance(texts, Mapping):
        raise TypeError(f"{name} is a {kind} that is not one column; pass the column that holds the {name}.")
    if not isinstance(texts, Iterable) and not _is_arrow(texts):
        raise TypeError(f"{name} is of type {kind}, but a list, an array or a column is needed.")
    if hasattr(texts, "to_numpy") and type(texts).__module__.startswith("pandas"):
        array = getattr(texts, "array", texts)
        is_arrow = getattr(array.dtype, "storage", None) == "pyarrow"
        return array.__arrow_array__() if is_arrow else np.asarray(array)
    return texts


def _is_arrow_categorical(texts: Any) -> bool:
    """Whether this is a pandas categorical whose categories are Arrow strings."""
    categories = getattr(getattr(texts, "dtype", None), "categories", None)
    return getattr(getattr(categories, "dtype", None), "storage", None) == "pyarrow"


def _as_dictionary(texts: Any) -> Any:
    """pandas' own conversion is slower than scoring the column."""
    import pyarrow as pa

    codes, strings = getattr(texts, "array", texts).codes, texts.dtype.categories.array.__arrow_array__()
    dictionary = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    return pa.DictionaryArray.from_arrays(codes, dictionary, mask=codes < 0, safe=False)


def _is_arrow(texts: object) -> bool:
    return hasattr(texts, "__arrow_c_array__") or hasattr(texts, "__arrow_c_stream__")


def _objects(texts: Any) -> Iterable[Any]:
    """Arrays give Python objects fastest by the slice; Arrow's own iterator would give its scalars."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(texts, method):
            slices = (texts[start : start + _SLICE] for start in range(0, len(texts), _SLICE))
            return chain.from_iterable(getattr(part, method)() for part in slices)
    return texts


def count_workers(n_jobs: int | None) -> int:
    """As in scikit-learn, -1 is every usable core, -2 all but one, and None is 1."""
    if n_jobs is None:
        return 1
    if not is_whole(n_jobs, -(1 << 16), 1 << 16) or n_jobs == 0:
        raise wrong("n_jobs", n_jobs, "a number of workers, or -1 for all usable cores")
    return n_jobs if n_jobs > 0 else max(1, usable_cores() + 1 + n_jobs)


def map_batches(work: Callable[[Batch], Output], texts: Texts, n_jobs: int | None) -> Iterator[Output]:
    """`work` on each batch of the texts, in order. Fewer than three batches are not worth a thread."""
    n_threads = count_workers(n_jobs)
    stream = batches(texts)
    first = list(islice(stream, 3))
    yield from map_in_order(work, chain(first, stream), n_threads if len(first) == 3 else 1)
