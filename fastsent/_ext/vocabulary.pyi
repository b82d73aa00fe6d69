import numpy as np

from .batch import Batch
from .generator import Generator
from .private import PrivateFeatures

class Vocabulary:
    size: int
    def __init__(self, keys: np.ndarray | None = None) -> None: ...
    def keys(self) -> np.ndarray: ...
    def give_up_keys(self) -> np.ndarray: ...
    def columns_of(self, keys: np.ndarray) -> np.ndarray: ...

def count_rows(
    generator: Generator,
    batch: Batch,
    vocabulary: Vocabulary | None,
    grows: bool,
    n_hashed: int = 0,
    private: PrivateFeatures | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
