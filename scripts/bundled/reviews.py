"""Long texts made of short ones. They teach that a verdict outweighs a plot, and that length says nothing."""

import random
import re
from collections.abc import Iterator

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
AGREEING = 0.9  # of a review's opinions; the rest are on the other side
OPPOSITE = {"negative": "positive", "positive": "negative"}


def composed(
    opinions: list[tuple[str, str]], facts: list[str], n_texts: int, chance: random.Random
) -> Iterator[tuple[str, str]]:
    """Opinions among facts, with a verdict last; and facts alone, as neutral."""
    saying = {label: [text for text, own in opinions if own == label] for label in OPPOSITE}
    for label in chance.choices(["negative", "neutral", "positive"], [2, 1, 2], k=n_texts):
        if label == "neutral":
            yield " ".join(chance.sample(facts, chance.randint(2, 10))), label
            continue
        sides = chance.choices([label, OPPOSITE[label]], [AGREEING, 1 - AGREEING], k=chance.randint(2, 8))
        sentences = chance.sample(facts, chance.randint(0, 8)) + [chance.choice(saying[s]) for s in sides]
        chance.shuffle(sentences)
        yield " ".join([*sentences, chance.choice(saying[label])]), label


def excerpts(reviews: list[tuple[str, str]], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Three from each review, of about a third of its sentences. The later ones are likelier to be kept."""
    for text, label in reviews:
        sentences = SENTENCE_END.split(text)
        for _ in range(3):
            kept = (
                each for i, each in enumerate(sentences) if chance.random() < 0.15 + 0.4 * i / len(sentences)
            )
            yield " ".join(kept), label
