"""The training texts of the bundled models: public corpora, and what is derived from them."""

import random
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import fastsent
from benchmarks import corpora

from . import everyday

LABELS = ("negative", "neutral", "positive")
RENAMED = {
    **dict.fromkeys(["+1", "+M"], "positive"),
    **dict.fromkeys(["-1", "-1s", "-M"], "negative"),
    **dict.fromkeys(["+NS", "-NS", "objective"], "neutral"),
}
# Titles and quotations bring these into the corpora. A model that knew them would answer for those languages.
FOREIGN_WORDS = """
    aux avec che con de dei der di ein el en es est et ich la las le les lo muy nicht não os por que
    un und vous y zu
    """.split()
FOREIGN_STEMS = set(fastsent.stem(FOREIGN_WORDS))
WORD = re.compile(r"[\w'’]+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


class Source(NamedTuple):
    language: str
    models: tuple[str, ...]  # BY-SA and BY-NC-SA terms cannot be met by one model
    weight: float
    credit: str


BOTH = ("default", "open")
SOURCES = {
    "serbmr-2c": Source(
        "serbian", ("default",), 2, "SerbMR: Batanović, Nikolić and Milosavljević 2016; CC BY-NC-SA 4.0"
    ),
    "senticomments-sr-orig": Source(
        "serbian",
        ("default",),
        2,
        "SentiComments.SR: Batanović, Cvetanović and Nikolić 2020; CC BY-NC-SA 4.0",
    ),
    "parlasent-bcs": Source(
        "serbian", ("open",), 1, "ParlaSent 1.0, BCS: Mochtak, Rupnik, Meden and Ljubešić; CC BY-SA 4.0"
    ),
    "parlasent-en": Source(
        "english", ("open",), 0.5, "ParlaSent 1.0, English: Mochtak, Rupnik, Meden and Ljubešić; CC BY-SA 4.0"
    ),
    "cro-movie-reviews-thakkar": Source(
        "serbian", BOTH, 1, "Croatian film reviews: github.com/thak123/Cro-Movie-reviews-training; CC0"
    ),
    "polarity-v2": Source("english", BOTH, 3, "Polarity 2.0: Pang and Lee 2004; CC BY 4.0"),
    "rt-s": Source("english", BOTH, 1, "Sentence polarity: Pang and Lee 2005; CC BY 4.0"),
    "subj": Source("english", BOTH, 0.5, "Subjectivity 1.0, plot sentences: Pang and Lee 2004; CC BY 4.0"),
    "vader": Source(
        "english", BOTH, 1, "VADER's tweets, product reviews and editorials: Hutto and Gilbert 2014; MIT"
    ),
    "goemotions-sentiment": Source("english", BOTH, 0.3, "GoEmotions: Demszky et al. 2020; CC BY 4.0"),
    "dynasent-devtest": Source(
        "english", BOTH, 1, "DynaSent, development and test sets: Potts et al.; CC BY 4.0"
    ),
    "uci-sentences": Source(
        "english", BOTH, 1, "Sentiment Labelled Sentences, Amazon and Yelp: Kotzias et al. 2015; CC BY 4.0"
    ),
    "everyday-serbian": Source(
        "serbian", BOTH, 1, "Everyday Serbian sentences from fastsent's word lists, model-labelled; MIT"
    ),
    "everyday-english": Source(
        "english", BOTH, 1, "Everyday English sentences from fastsent's word lists, model-labelled; MIT"
    ),
}


class Example(NamedTuple):
    text: str
    label: str
    weight: float


def labelled(name: str, part: str = "") -> Iterator[tuple[str, str]]:
    """A corpus's texts that have one of the three labels, from the sources that start with `part`."""
    if name.startswith("everyday"):
        yield from everyday.sentences(SOURCES[name].language)
        return
    for row in corpora.records(name):
        label, source = RENAMED.get(row["label"], row["label"]), row.get("source", "")
        # VADER's film snippets repeat rt-s, and UCI's film sentences come from IMDB, which is a test set.
        if label in LABELS and source.startswith(part) and not source.startswith(("movieReview", "imdb")):
            yield row["text"], label


def paragraphs(pairs: list[tuple[str, str]], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Short texts of one label, joined, so that a text's length says nothing about its label."""
    for label in LABELS:
        texts = [text for text, own in pairs if own == label and len(text) < 600]
        chance.shuffle(texts)
        while len(texts) >= 3:
            yield " ".join(texts.pop() for _ in range(min(len(texts), chance.randint(3, 14)))), label


def plot_summaries(reviews: list[str], judge: fastsent.Model) -> Iterator[tuple[str, str]]:
    """Each long review's most neutral third: neutral text in the reviews' own vocabulary, model-labelled."""
    for review in reviews:
        sentences = SENTENCE_END.split(review)
        neutrality = judge.probabilities(sentences)[:, LABELS.index("neutral")]
        if len(chosen := sorted((-neutrality).argsort(kind="stable")[: len(sentences) // 3])) > 2:
            yield " ".join(sentences[i] for i in chosen), "neutral"


@cache
def _unless_foreign(word: str) -> str:
    return "" if fastsent.stem([word])[0] in FOREIGN_STEMS else word


def without_foreign_words(text: str) -> str:
    """Nothing is left of a text in which they are common: rt-s has Spanish and Portuguese reviews."""
    words = WORD.findall(text)
    if sum(word.lower() in FOREIGN_WORDS for word in words) > max(1, 0.12 * len(words)):
        return ""
    return WORD.sub(lambda word: _unless_foreign(word[0]), text)


def examples(corpus: dict[str, list[tuple[str, str]]], judge: fastsent.Model | None) -> list[Example]:
    """Within each language, the three labels weigh the same, so that language says nothing either."""
    chance, result = random.Random(0), []
    for language in ("serbian", "english"):
        own = []
        for name, pairs in corpus.items():
            if SOURCES[name].language == language:
                derived = list(paragraphs(pairs, chance))
                if judge and name in ("serbmr-2c", "polarity-v2"):
                    derived += plot_summaries([text for text, _ in pairs], judge)
                cleaned = ((without_foreign_words(text), label) for text, label in pairs + derived)
                own += [Example(text, label, SOURCES[name].weight) for text, label in cleaned if text]
        totals = {label: sum(e.weight for e in own if e.label == label) for label in LABELS}
        result += [e._replace(weight=e.weight * sum(totals.values()) / 3 / totals[e.label]) for e in own]
    return result
