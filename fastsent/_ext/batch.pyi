from collections.abc import Iterator

MAX_TEXT_LENGTH: int

class Batch:
    size: int
    length: int

def is_missing(value: object) -> bool: ...
def next_batch(
    iterator: Iterator[object], position: int, source: list[object] | None = None
) -> tuple[Batch, bool]: ...
