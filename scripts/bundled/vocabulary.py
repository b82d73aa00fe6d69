"""The words that get a vector, counted in sources with no share-alike or non-commercial terms."""

import gzip
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import fastsent
from benchmarks import corpora
from fastsent.language.letters import SERBIAN_DIACRITICS, SERBIAN_LETTERS

from .. import labelled

# Each language's sources, by weight. The novels are large and old, and would else decide what is common.
TEXTS = {
    "serbian": {
        "unlabelled/tatoeba-bcs": 1,
        "unlabelled/subtitles-bcs": 2,
        "unlabelled/qrev-bcs": 0.5,
        "unlabelled/novels-sr": 0.25,
        "corpora/mabsa-hr": 1,
        "corpora/cro-movie-reviews-thakkar": 3,
    },
    "english": {
        "unlabelled/reddit-en": 0.5,
        "corpora/reddit-titles": 0.5,
        "corpora/polarity-v2": 0.3,
        "corpora/womens-clothing": 0.1,
        "corpora/pros-cons": 0.5,
        **{
            f"corpora/{name}": 1
            for name in """
                subj vader goemotions dynasent-devtest mabsa-en tweets-and-apps huliu-product-reviews xed-en
                newsmtsc sentfin banking77
                """.split()
        },
    },
}
LISTS = {"serbian": ["polarity-sr"], "english": ["polarity-en-huliu", "polarity-en-vader"]}
MOST_ENTRIES = {"serbian": 88_000, "english": 44_000}
COMMON = 4  # occurrences; the encoder understands a rarer form's lemma better than the form
WORD = re.compile(r"(?<![\w@#/'])[^\W\d_]{1,24}(?:'[a-z]{1,2})?(?![\w/])")
SPELLING = {"serbian": re.compile(r"[a-pr-vzčćšžđ]+"), "english": re.compile(r"[a-z']+")}
STRETCHED = re.compile(r"(.)\1\1")
TO_LATIN = str.maketrans({**SERBIAN_LETTERS, "’": "'"})
TO_ASCII = str.maketrans(SERBIAN_DIACRITICS)
EMOJI_BLOCKS = (
    (0x2600, 0x27BF),
    (0x2B50, 0x2B55),
    (0x1F300, 0x1F3FA),
    (0x1F400, 0x1F6FF),
    (0x1F900, 0x1FAFF),
)


class Entry(NamedTuple):
    word: str
    language: str  # "any" for an emoji
    frequency: float  # its share of the language's words
    readings: tuple[
        str, ...
    ]  # what the encoder is shown: a stem's commonest forms, its lemma, or an emoji's name


def entries() -> list[Entry]:
    """Commonest first. A Serbian entry is a stem's commonest form, and stands for the others."""
    return sorted([*_words("serbian"), *_words("english"), *_emoji()], key=lambda entry: -entry.frequency)


def stems_of(words: Iterable[str]) -> list[str]:
    """As the Serbian defaults read them."""
    return [stem.translate(TO_ASCII) for stem in fastsent.stem([word.translate(TO_ASCII) for word in words])]


@cache
def lemmas() -> dict[str, str]:
    """The lemma of each Serbian word form in spacy-lookups-data."""
    path = files("spacy_lookups_data") / "data/sr_lemma_lookup.json.gz"
    return {
        form.lower().translate(TO_LATIN): lemma.lower().translate(TO_LATIN)
        for form, lemma in json.loads(gzip.decompress(path.read_bytes())).items()
    }


def _texts(source: str) -> str:
    return "\n".join(row["text"] for row in corpora.rows_in(source))


def _counts(language: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for source, weight in TEXTS[language].items():
        for word, count in Counter(WORD.findall(_texts(source).lower().translate(TO_LATIN))).items():
            counts[word] += weight * count
    for name in LISTS[language]:
        counts.update(row[0].lower().translate(TO_LATIN) for row in corpora.word_list(name))
    counts.update(dict.fromkeys(labelled.lexicon(language), 1))
    if language == "serbian":
        counts.update(dict.fromkeys(lemmas(), 0.3))
        counts.update(dict.fromkeys(lemmas().values(), 1))
    is_word = SPELLING[language].fullmatch
    return Counter({word: n for word, n in counts.items() if is_word(word) and not STRETCHED.search(word)})


def _words(language: str) -> list[Entry]:
    counts = _counts(language)
    words, total = [word for word, _ in counts.most_common()], counts.total()
    groups = defaultdict(list)
    for word, stem in zip(words, stems_of(words) if language == "serbian" else words, strict=True):
        groups[stem].append(word)
    found = [
        Entry(
            forms[0],
            language,
            sum(counts[form] for form in forms) / total,
            tuple(form for form in forms[:2] if counts[form] >= COMMON)
            or (lemmas().get(forms[0], forms[0]) if language == "serbian" else forms[0],),
        )
        for forms in groups.values()
    ]
    return sorted(found, key=lambda entry: -entry.frequency)[: MOST_ENTRIES[language]]


def _emoji() -> Iterator[Entry]:
    """The encoder knows few emoji well, so it reads their Unicode names."""
    text = _texts("corpora/goemotions")
    counts, n_words = Counter(text), len(text.split())
    for low, high in EMOJI_BLOCKS:
        for symbol in map(chr, range(low, high + 1)):
            if unicodedata.category(symbol) == "So":
                name = re.sub(r"\b(heavy|black|white|sign|symbol)\b", "", unicodedata.name(symbol).lower())
                yield Entry(symbol, "any", (counts[symbol] + 5) / n_words, (" ".join(name.split()),))
