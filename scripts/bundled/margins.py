"""The teachers' answers, kept by source and row at two bytes each, so that the student needs no encoder."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.special import softmax

FOLDER = Path(__file__).with_name("taught")
STEP = 1 / 8
UNREAD = -128
# For each teacher. A student that follows a teacher's own doubt ends up too unsure.
SHARPNESS = {"frozen": 1.4, "tuned": 1.2}


def save(teacher: str, margins: dict[str, np.ndarray], figures: dict) -> None:
    """Negative and positive, each against neutral, in whole steps; and the teacher's figures for the card."""
    steps = {name: np.rint((own[:, [0, 2]] - own[:, [1]]) / STEP) for name, own in margins.items()}
    packed = {
        name: np.nan_to_num(own.clip(-127, 127), nan=UNREAD).astype(np.int8) for name, own in steps.items()
    }
    np.savez_compressed(FOLDER / f"{teacher}.npz", **packed)
    (FOLDER / f"{teacher}.json").write_text(json.dumps(figures, indent=2, ensure_ascii=False) + "\n", "utf-8")


def figures(teacher: str) -> dict:
    return json.loads((FOLDER / f"{teacher}.json").read_text("utf-8"))


def probabilities() -> dict[str, np.ndarray]:
    """For each source, shape (n_rows, 3), from the mean of the teachers that read a row; NaN if none did."""
    margins = defaultdict(list)
    for teacher, sharpness in SHARPNESS.items():
        with np.load(FOLDER / f"{teacher}.npz") as packed:
            for name, steps in packed.items():
                margins[name].append(np.ma.masked_equal(steps, UNREAD) * STEP * sharpness)
    means = {name: np.ma.stack(own).mean(axis=0).filled(np.nan) for name, own in margins.items()}
    return {name: softmax(np.insert(own, 1, 0, axis=1), axis=1) for name, own in means.items()}
