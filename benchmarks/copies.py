"""How fast copies are found, how many of each kind, and whether distinct texts get joined.

    python -m benchmarks.copies

Times are CPU seconds on one core, the best of three.
"""

import random
import time
import timeit

import numpy as np

from benchmarks.corpora import load
from fastsent.features.copies import first_equal, group_copies, sketch

chance = random.Random(0)


def with_a_changed_word(text):
    words = text.split()
    words[chance.randrange(len(words))] = "zebra"
    return " ".join(words)


KINDS = {
    "a final mark": lambda text: f"{text}!",
    "RT and a link": lambda text: f"RT @ana: {text} https://t.co/{chance.getrandbits(32):x}",
    "a signature": lambda text: f"{text}\nSent from my phone",
    "a changed word": with_a_changed_word,
}


def seconds(texts):
    return min(
        timeit.repeat(lambda: group_copies(sketch(texts)), timer=time.process_time, number=1, repeat=3)
    )


def main():
    print("| Corpus | Texts | Seconds | Near-copies | Most in a group | " + " | ".join(KINDS) + " |")
    for name, split in [("imdb", "train"), ("rt-s", None), ("banking77", None), ("mpqa", None)]:
        texts = load(name, split)[0]
        sketches = sketch(texts)
        sizes = np.bincount(group_copies(sketches)[np.unique(first_equal(sketches.hashes))])
        sample, found = [text for text in texts[:2000] if text.split()], []
        for copy_of in KINDS.values():
            groups = group_copies(sketch(sample + list(map(copy_of, sample)))).reshape(2, -1)
            found.append(f"{np.mean(groups[0] == groups[1]):.0%}")
        figures = f"{len(texts):,} | {seconds(texts):.3f} | {sizes.sum() - np.count_nonzero(sizes):,} | {sizes.max()}"
        print(f"| {name} | {figures} | {' | '.join(found)} |")
    sentences = load("rt-s")[0]
    for size in (100, 10_000, 100_000, 300_000):
        texts = [f"{chance.choice(sentences)[:60]} {chance.choice(sentences)[-60:]}" for _ in range(size)]
        print(f"{size:,} texts, each of two halves that recur: {seconds(texts):.4f} s")


if __name__ == "__main__":
    main()
