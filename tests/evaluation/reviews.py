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


def tagged(n=150, seed=0):
    """Texts with up to four tags, each rarer than the last. A tag brings two of its own five words."""
    rng = np.random.default_rng(seed)
    codes = [np.flatnonzero(row) for row in rng.random((n, 4)) < [0.5, 0.3, 0.2, 0.1]]
    words = [
        [*rng.integers(len(WORDS), size=8), *(5 * own.repeat(2) + rng.integers(5, size=2 * len(own)))]
        for own in codes
    ]
    return [" ".join(WORDS[i] for i in row) for row in words], [[f"t{code}" for code in own] for own in codes]
