import numpy as np

from .batch import Batch
from .generator import Generator

class Spellings:
    spellings: list[list[tuple[str, str]]]
    def __init__(self, keys: np.ndarray, most: int) -> None: ...

def collect_spellings(generator: Generator, batch: Batch, spellings: Spellings) -> None: ...
