"""Generated text with a Zipf vocabulary, for when no real corpus is at hand. Accuracy on it means nothing."""

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bcdgjklmnprstvzčš" for vowel in "aeiou"]


def generate(n_texts: int, n_words: int, n_classes: int = 2, seed: int = 0) -> tuple[list[str], list[str]]:
    """Texts of about `n_words` words, one in six of them typical of the text's class."""
    spelling = np.random.default_rng(0).choice(SYLLABLES, (50_000, 5)).tolist()
    words = np.array(
        ["".join(parts[: 1 + int(np.log10(rank + 1))]) for rank, parts in enumerate(spelling)], object
    )
    words[[0, 3, 12]] = ".", ",", "nije"
    random = np.random.default_rng(seed)
    texts, codes = [], np.arange(n_texts) % n_classes
    for code in codes:
        length = random.integers(n_words // 2 + 1, 3 * n_words // 2 + 2)
        ranks = (len(words) ** random.random(length)).astype(int) - 1
        typical = random.random(length) < 1 / 6
        ranks[typical] = 1000 + code * 20 + random.integers(20, size=typical.sum())
        texts.append(" ".join(words[ranks]))
    return texts, [f"class{code}" for code in codes]
