import numpy as np

class PrivateFeatures:
    def rows_and_keys(self) -> tuple[np.ndarray, np.ndarray]: ...
