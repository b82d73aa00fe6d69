import numpy as np

def join_rows(
    data: np.ndarray, offsets: np.ndarray, marked: np.ndarray, separator: int, rows: np.ndarray
) -> int: ...
