from collections.abc import Iterator

from .batch import Batch

def arrow_batches(column: object) -> Iterator[Batch] | None: ...
