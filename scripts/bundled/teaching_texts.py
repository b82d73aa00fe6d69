"""Which texts the encoder reads, and how they are tidied for it."""

import html
import re
from collections import Counter
from functools import cache

import numpy as np

from benchmarks import corpora
from fastsent.language.letters import SERBIAN_LETTERS

from .vocabulary import TO_ASCII

ALL = 10**9
# How many of each source's rows are read. The encoder manages about 2,000 sentences a minute.
READ = {
    "corpora/parlasent-bcs": ALL,
    "corpora/cro-movie-reviews-thakkar": ALL,
    "corpora/tweets-and-apps": 5000,
    "corpora/vader": 9000,
    "corpora/dynasent-devtest": 4000,
    "corpora/goemotions-sentiment": 3000,
    "corpora/newsmtsc": 1200,
    "corpora/sentfin": 1500,
    "corpora/rt-s": 2000,
    "corpora/subj": 1500,
    "corpora/emobank": 1200,
    "corpora/parlasent-en": 800,
    "corpora/uci-sentences": 1200,
    "unlabelled/reldi-tweets-sr": ALL,
    "unlabelled/reldi-tweets-hr": ALL,
    "unlabelled/qrev-bcs": ALL,
    "unlabelled/subtitles-bcs": ALL,
    "unlabelled/ntrex-bcs": ALL,
    "unlabelled/tatoeba-bcs": ALL,
    "corpora/mabsa-hr": ALL,
    "unlabelled/hr500k": ALL,
    "unlabelled/setimes-sr": ALL,
    "unlabelled/flores-bcs": ALL,
}
PLACEHOLDER = re.compile(r"https?://\S+|@\w+|\[NAME\]|#")
CAPITALS = {old.upper(): new.capitalize() for old, new in SERBIAN_LETTERS.items()}
TO_LATIN = str.maketrans(SERBIAN_LETTERS | CAPITALS)
MISREAD = str.maketrans("æèð", "ćčđ")  # in the subtitles' word counts


def is_usable(row: dict) -> bool:
    """VADER's film snippets repeat rt-s, and UCI's film sentences come from IMDB, which is a test set."""
    return not row.get("source", "").startswith(("movieReview", "imdb"))


def read_rows(source: str) -> dict[int, str]:
    """The chosen rows, as the encoder sees them: in English, which it reads best, where there is a translation."""
    rows = corpora.rows_in(source)
    order = np.random.default_rng(0).permutation(len(rows))[: READ[source]].tolist()
    texts = {row: tidied(rows[row].get("en") or rows[row]["text"]) for row in order if is_usable(rows[row])}
    if "reldi" in source:
        texts = {row: with_diacritics(text) for row, text in texts.items()}
    return {row: text for row, text in texts.items() if text}


def tidied(text: str) -> str:
    return " ".join(PLACEHOLDER.sub(" ", html.unescape(text)).translate(TO_LATIN).replace("`", "'").split())


@cache
def subtitle_counts() -> Counter[str]:
    counts: Counter[str] = Counter()
    for name in ("frequent-sr", "frequent-hr", "frequent-bs"):
        for word, count in corpora.word_list(name):
            counts[word.translate(MISREAD).translate(TO_LATIN)] += int(count)
    return counts


@cache
def _usual_spellings() -> dict[str, str]:
    return {word.translate(TO_ASCII): word for word, _ in reversed(subtitle_counts().most_common())}


def with_diacritics(text: str) -> str:
    """A text that was typed without them gets each word's usual spelling, which the encoder knows better."""
    if text != text.translate(TO_ASCII):
        return text
    return re.sub(r"\b[a-z]+\b", lambda word: _usual_spellings().get(word[0], word[0]), text)
