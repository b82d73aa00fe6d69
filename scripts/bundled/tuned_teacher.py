"""Tune the small teacher, have it label texts, and keep its margins. Each half takes about 25 minutes.

python -m scripts.bundled.tuned_teacher
"""

from collections.abc import Callable

import numpy as np

from .. import labelled
from . import encoder, margins, measuring, tuning
from .sources import LABELS, balancing_weights, label_of, rows_of
from .teaching_texts import READ_BY_TUNED, read_rows, tidied

# How many of each source's texts it is tuned on. The other corpora are left out, to judge it by.
TUNED_ON = {
    "tweets-and-apps": 13_000,
    "goemotions-sentiment": 8000,
    "dynasent-devtest": 6000,
    "newsmtsc": 2500,
    "sentfin": 2000,
    "rt-s": 2000,
    "subj": 500,
    "emobank": 2500,
    "mabsa-hr": 2500,
    "parlasent-bcs": 1500,
}


def lessons() -> tuple[list[str], np.ndarray, np.ndarray]:
    """Texts, their labels as probabilities, and their weights."""
    groups = [labelled.texts("serbian"), labelled.texts("english")]
    for name, n_texts in TUNED_ON.items():
        rows = rows_of(name)
        shuffled = (rows[row] for row in np.random.default_rng(0).permutation(len(rows)))
        groups.append([(row["text"], label) for row in shuffled if (label := label_of(name, row))][:n_texts])
    certain = [np.eye(len(LABELS))[[LABELS.index(label) for _, label in pairs]] for pairs in groups]
    texts = [tidied(text) for pairs in groups for text, _ in pairs]
    return texts, np.vstack(certain), np.concatenate([*map(balancing_weights, certain)])


def label(margins_of: Callable[[list[str]], np.ndarray], name: str) -> np.ndarray:
    """A source's margins by row, NaN for a row that was not read. They are kept, so that a run can be resumed."""
    path = encoder.cache_folder() / f"tuned-{name}.npy"
    if not path.exists():
        texts, found = (
            read_rows(name, READ_BY_TUNED[name]),
            np.full((len(rows_of(name)), len(LABELS)), np.nan),
        )
        found[list(texts)] = margins_of(list(texts.values()))
        np.save(path, found)
        print(f"Labelled {len(texts):,} texts of {name}.", flush=True)
    return np.load(path)


def main() -> None:
    margins_of = tuning.tuned(*lessons(), encoder.cache_folder() / "tuned.pt")
    found = {name: label(margins_of, name) for name in READ_BY_TUNED}
    margins.save("tuned", found, measuring.teacher_figures(margins_of))


if __name__ == "__main__":
    main()
