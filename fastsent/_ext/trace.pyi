import numpy as np

from .batch import Batch
from .generator import Generator
from .vocabulary import Vocabulary

def locate_features(
    generator: Generator, batch: Batch
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
def name_features(
    generator: Generator, batch: Batch, vocabulary: Vocabulary, names: bytearray, bounds: np.ndarray
) -> None: ...
