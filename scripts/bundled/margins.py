"""The teacher's answers, kept by source and row at two bytes each, so that the student needs no encoder."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

PATH = Path(__file__).with_name("margins.npz")
SCORES_PATH = PATH.with_name("teacher-scores.json")
STEP = 1 / 8
UNREAD = -128
SHARPNESS = 1.4  # a student that follows the teacher's own doubt ends up too unsure


def save(margins: dict[str, np.ndarray]) -> None:
    """Negative and positive, each against neutral, in whole steps."""
    steps = {name: np.rint((own[:, [0, 2]] - own[:, [1]]) / STEP) for name, own in margins.items()}
    packed = {
        name: np.nan_to_num(own.clip(-127, 127), nan=UNREAD).astype(np.int8) for name, own in steps.items()
    }
    np.savez_compressed(PATH, **packed)


def probabilities() -> dict[str, np.ndarray]:
    """For each source, shape (n_rows, 3), with NaN in the rows that the teacher did not read."""
    with np.load(PATH) as packed:
        steps = {name: np.where(own == UNREAD, np.nan, own) for name, own in packed.items()}
    return {
        name: softmax(np.insert(own * STEP * SHARPNESS, 1, 0, axis=1), axis=1) for name, own in steps.items()
    }
