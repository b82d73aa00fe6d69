"""`Classifier().fit` on many classes, calibrated, beside TF-IDF + LinearSVC: time and accuracy.

    python -m benchmarks.many_classes_fit [banking77] [subreddits] [generated] [tiny-classes]

A time is the least of three interleaved fits, and the peer uses one core. The peer is not run on the tiny classes,
which show whether time grows in proportion.
"""

import sys
import time

import numpy as np

import fastsent

from . import corpora, peers
from .generated import generate

N_TITLES = 12_000
SYSTEMS = {
    "TF-IDF + LinearSVC": peers.tfidf_svm,
    "fastsent": fastsent.Classifier,
    "fastsent, 1 thread": lambda: fastsent.Classifier(n_jobs=1),
}


def subreddits(split: str) -> tuple[list[str], list[str]]:
    rows = corpora.records("reddit-titles", split)
    chosen = [rows[i] for i in np.random.default_rng(0).permutation(len(rows))[:N_TITLES]]
    return [row["text"] for row in chosen], [row["subreddit"] for row in chosen]


CORPORA = {
    "banking77": lambda split: corpora.load("banking77", split),
    "subreddits": subreddits,
    "generated": lambda split: generate(12_000, 30, 150, seed=int(split == "test")),
}


def seconds_to_fit(estimator, texts: list[str], labels: list[str]) -> float:
    start = time.perf_counter()
    estimator.fit(texts, labels)
    return time.perf_counter() - start


def compare(name: str) -> None:
    seen, unseen = CORPORA[name]("train"), CORPORA[name]("test")
    estimators = {system: make() for system, make in SYSTEMS.items()}
    times = np.min([[seconds_to_fit(each, *seen) for each in estimators.values()] for _ in range(3)], axis=0)
    print(f"{name}, {len(set(seen[1]))} classes")
    for (system, estimator), seconds in zip(estimators.items(), times, strict=True):
        print(
            f"  {system}: {seconds:.2f} s, {times[0] / seconds:.2f}x, accuracy {estimator.score(*unseen):.2%}"
        )


def tiny_classes() -> None:
    for n_classes in 500, 5000:
        texts, _ = generate(2 * n_classes, 12)
        labels = [f"class{row // 2}" for row in range(len(texts))]
        print(
            f"{n_classes:,} classes of 2 texts: {seconds_to_fit(fastsent.Classifier(), texts, labels):.1f} s"
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or [*CORPORA, "tiny-classes"]:
        tiny_classes() if name == "tiny-classes" else compare(name)
