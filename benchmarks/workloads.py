"""What the speed benchmarks run on: the public corpora, a user's file, or generated text."""

import os
import re
from functools import cache
from typing import NamedTuple

import numpy as np

import fastsent

from . import corpora
from .generated import generate

DIGRAPHS = {"lj": "љ", "nj": "њ", "dž": "џ", "Lj": "Љ", "Nj": "Њ", "Dž": "Џ"}
LATIN, CYRILLIC = "abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш"
TO_CYRILLIC = str.maketrans(LATIN + LATIN.upper(), CYRILLIC + CYRILLIC.upper())


class Workload(NamedTuple):
    train_texts: list[str]
    train_labels: list[str]
    texts: list[str]
    labels: list[str]

    @property
    def megabytes(self) -> float:
        return sum(len(text.encode()) for text in self.texts) / 1e6


def to_cyrillic(text: str) -> str:
    return re.sub("|".join(DIGRAPHS), lambda found: DIGRAPHS[found[0]], text).translate(TO_CYRILLIC)


def halves(texts: list[str], labels: list[str]) -> Workload:
    rows = np.array_split(np.random.default_rng(0).permutation(len(texts)), 2)
    return Workload(*([column[row] for row in half] for half in rows for column in (texts, labels)))


def names() -> list[str]:
    if "FASTSENT_BENCH_FILE" in os.environ:
        return ["your-file"]
    if corpora.data_path("corpora"):
        return ["imdb", "serbmr-latin", "serbmr-cyrillic", "serbian-comments", "english-comments"]
    return ["generated-long", "generated-short"]


def many_class_names() -> list[str]:
    public = ["20newsgroups", "banking77"] if corpora.data_path("corpora") else []
    return [*public, "generated-20-classes", "generated-150-classes"]


@cache
def workload(name: str) -> Workload:
    match name:
        case "imdb" | "20newsgroups" | "banking77":
            return Workload(*corpora.load(name, "train"), *corpora.load(name, "test"))
        case "generated-20-classes" | "generated-150-classes":
            return halves(*generate(24_000, 10, int(name.split("-")[1])))
        case "serbmr-latin":
            return halves(*corpora.load("serbmr-3c"))
        case "serbmr-cyrillic":
            texts, labels = corpora.load("serbmr-3c")
            return halves(list(map(to_cyrillic, texts)), labels)
        case "serbian-comments":
            return halves(*corpora.load_polarity("senticomments-sr-orig"))
        case "english-comments":
            return halves(*corpora.load("goemotions-sentiment"))
        case "your-file":
            data = fastsent.read_labelled(os.environ["FASTSENT_BENCH_FILE"])
            return halves(data.texts, list(map(str, data.labels.tolist())))
    return halves(*(generate(10_000, 250) if name == "generated-long" else generate(40_000, 20)))
