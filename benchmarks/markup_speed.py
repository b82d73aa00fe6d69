"""What reading markup costs: one model's table, scoring with `markup` off and on, on one core.

python -m benchmarks.markup_speed
"""

import time
from dataclasses import replace

import fastsent

from . import corpora

CORPORA = ["imdb", "serbmr-2c", "20newsgroups", "senticomments-sr-orig", "tweets-and-apps", "banking77"]
N_CHARACTERS, N_ROUNDS = 3_000_000, 25


def sample(name):
    texts = corpora.load(name)[0]
    return texts[:: sum(map(len, texts)) // N_CHARACTERS + 1]


def main():
    contents = fastsent.load().contents
    models = [
        fastsent.Model(replace(contents, text=replace(contents.text, markup=on))) for on in (False, True)
    ]
    print(f"{'M characters a second':24}{'off':>6}{'on':>6}{'ratio':>7}")
    for name in CORPORA:
        texts, seconds = sample(name), [[], []]
        for _ in range(N_ROUNDS):
            for model, taken in zip(models, seconds, strict=True):
                start = time.process_time()
                model.predict(texts, n_jobs=1)
                taken.append(time.process_time() - start)
        off, on = (sum(map(len, texts)) / min(taken) / 1e6 for taken in seconds)
        print(f"{name:24}{off:6.0f}{on:6.0f}{on / off:7.2f}")


if __name__ == "__main__":
    main()
