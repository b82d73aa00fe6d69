"""Small seeded corpora on which classifiers are right often, but not always."""

import numpy as np

WORDS = [a + b + c for a in "bdgkmprstv" for b in "aeiou" for c in ["n", "la", "ti", "kom"]]


def reviews(n=120, n_classes=2, seed=0, signal=0.12, length=25):
    """Each class leans towards ten words of its own."""
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % n_classes
    words = rng.integers(len(WORDS), size=(n, length))
    own = 10 * codes[:, None] + rng.integers(10, size=(n, length))
    words = np.where(rng.random((n, length)) < signal, own, words)
    return [" ".join(WORDS[i] for i in row) for row in words], [f"c{code}" for code in codes]
