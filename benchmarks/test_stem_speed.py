"""`fastsent.stem` on distinct words, beside PyStemmer's Serbian stemmer with its cache off."""

import re
from functools import cache

import pytest

import fastsent
from fastsent.language.stemmer import STEMMERS

from . import corpora
from .generated import generate
from .workloads import to_cyrillic

NAMES = (
    ["serbmr-latin", "serbmr-cyrillic", "parlasent-bcs"] if corpora.data_path("corpora") else ["generated"]
)
pytestmark = pytest.mark.parametrize("name", NAMES)


@cache
def distinct_words(name):
    """In lower case, which PyStemmer needs, and in the order of their first use."""
    corpus = "serbmr-3c" if name.startswith("serbmr") else name
    text = " ".join((generate(10_000, 100) if name == "generated" else corpora.load(corpus))[0]).lower()
    return list(dict.fromkeys(re.findall(r"[^\W\d_]+", to_cyrillic(text) if "cyrillic" in name else text)))


def timed(measure, name, system, stem):
    def fresh():
        """New strings each round, so that nothing cached on them is reused."""
        return " ".join(distinct_words(name)).split()

    stem(["film"])
    calls = len(distinct_words(name))
    assert (
        len(measure(f"{name}, {calls:,} words", system, stem, setup=fresh, rounds=15, calls=calls)) == calls
    )


@pytest.mark.parametrize("stemmer", STEMMERS)
def test_fastsent(measure, name, stemmer):
    timed(measure, name, f"fastsent, {stemmer}", lambda words: fastsent.stem(words, stemmer))


def test_pystemmer(measure, name):
    timed(measure, name, "PyStemmer", pytest.importorskip("Stemmer").Stemmer("serbian", 0).stemWords)
