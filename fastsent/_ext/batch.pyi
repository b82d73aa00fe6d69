from collections.abc import Iterator

import numpy as np

MAX_TEXT_LENGTH: int

class Batch:
    size: int
    length: int
    def distinct(self) -> tuple[Batch, np.ndarray]: ...

def is_missing(value: object) -> bool: ...
def next_batch(
    iterator: Iterator[object], position: int, source: list[object] | None = None
) -> tuple[Batch, bool]: ...
