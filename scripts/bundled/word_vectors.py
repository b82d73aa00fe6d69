"""Make the bundled word vectors, in three steps. Needs FASTSENT_DATA.

python -m scripts.bundled.word_vectors [--from {multilingual,english,polarity}]

1. multilingual: choose the words, and encode them all in one space. About 12 minutes the first time.
2. english: blend in an English encoder, which knows subjects better. About 4 minutes the first time.
3. polarity: add two dimensions from word lists. It needs no encoder.

A run from a later step takes the words and their meanings from the table as it stands.
"""

import argparse
from collections.abc import Iterable

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from benchmarks import corpora
from fastsent.features.word_vectors import (
    BUNDLED_PATH,
    MOST_DIMENSIONS,
    POLARITY_DIMENSION,
    WORD_LANGUAGES,
    WordVectors,
    bundled_vectors,
    principal_parts,
    rarity,
)

from .. import labelled
from . import encoder, vocabulary
from .vocabulary import Entry

STEPS = ("multilingual", "english", "polarity")
N_MEANINGS = MOST_DIMENSIONS + POLARITY_DIMENSION
ENGLISH_AXES, MULTILINGUAL_LENGTH = 300, 0.7  # in the blend, where the English encoder's length is 1
# The last two dimensions are a word's polarity and its strength, from word lists and from no labelled text.
# An encoder puts opposites close together, and a few labels are too few to find the axis between them.
POLARITY_LENGTH, STRENGTH_LENGTH = 2.0, 1.6
PUBLIC_SHARE = 0.3  # of a word's listed polarity, where a public list has it
LISTED_SHARE, GUESSED_SHARE = 0.7, 0.5  # the guess is what the words near it suggest
UNLISTED_WEIGHT = 0.05  # of a word that no list has, in fitting that guess

Lists = dict[str, dict[str, float]]  # each language's words, from -1 to 1


def encoded(entries: list[Entry]) -> np.ndarray:
    """The mean of each entry's readings."""
    readings = [reading for entry in entries for reading in entry.readings]
    bounds = np.cumsum([0, *(len(entry.readings) for entry in entries)])
    means = normalize(csr_array((np.ones(len(readings), np.float32), np.arange(len(readings)), bounds)), "l1")
    return means @ encoder.embeddings(readings)


def stored(counted: list[Entry]) -> tuple[list[Entry], np.ndarray]:
    """The table's own words, as frequent as they are among the `counted`, and their meanings."""
    table = bundled_vectors()
    languages = [WORD_LANGUAGES[code] for code in table._arrays["languages"]]
    entries = [Entry(word, language, 0, ()) for word, language in zip(table.words, languages, strict=True)]
    frequencies = dict(zip(_features(counted), (entry.frequency for entry in counted), strict=True))
    entries = [
        entry._replace(frequency=frequencies.get(feature, 0))
        for entry, feature in zip(entries, _features(entries), strict=True)
    ]
    return entries, normalize(table._levels(np.arange(len(table)))[:, :N_MEANINGS].astype(np.float32))


def _features(entries: list[Entry]) -> Iterable[tuple[str, str]]:
    """What each entry stands for: its language, with its stem in Serbian and else its word."""
    for entry, stem in zip(entries, vocabulary.stems_of(entry.word for entry in entries), strict=True):
        yield entry.language, stem if entry.language == "serbian" else entry.word


def with_english_encoder(entries: list[Entry], meanings: np.ndarray) -> np.ndarray:
    """The blend is turned to lie over the old vectors, so that a word stays near its translation."""
    rows = [row for row, entry in enumerate(entries) if entry.language == "english"]
    raw = encoder.embeddings([entries[row].word for row in rows], encoder.ENGLISH_NAME)
    both = np.hstack([principal_parts(raw, ENGLISH_AXES), MULTILINGUAL_LENGTH * meanings[rows]])
    blend, result = normalize(principal_parts(both, N_MEANINGS)), meanings.copy()
    result[rows] = blend @ orthogonal_procrustes(blend, meanings[rows])[0]
    return result


def own_lists() -> Lists:
    names = {"serbian": "serbian", "english": "english", "any": "emoji"}
    return {
        language: {word: grade / 3 for word, grade in labelled.lexicon(name).items()}
        for language, name in names.items()
    }


def public_lists() -> Lists:
    serbian, english = (
        {word: 0.5 if label == "positive" else -0.5 for word, label in corpora.word_list(name)}
        for name in ("polarity-sr", "polarity-en-huliu")
    )
    english |= {word: float(mean) / 3.5 for word, mean, _ in corpora.word_list("polarity-en-vader")}
    return {"serbian": serbian, "english": english, "any": {}}


def looked_up(entries: list[Entry], lists: Lists) -> np.ndarray:
    """NaN for a word that is not listed. A Serbian one may be listed by another form, or by its lemma."""
    lists = {
        language: {word.lower().translate(vocabulary.TO_LATIN): value for word, value in own.items()}
        for language, own in lists.items()
    }
    by_stem = dict(zip(vocabulary.stems_of(lists["serbian"]), lists["serbian"].values(), strict=True))
    listed = np.full(len(entries), np.nan)
    for row, (entry, (language, stem)) in enumerate(zip(entries, _features(entries), strict=True)):
        own = lists[language]
        listed[row] = own.get(entry.word, np.nan)
        if language == "serbian" and entry.word not in own:
            listed[row] = by_stem.get(stem, own.get(vocabulary.lemmas().get(entry.word, ""), np.nan))
    return listed


def polarity_dimensions(entries: list[Entry], meanings: np.ndarray) -> np.ndarray:
    own, public = looked_up(entries, own_lists()), looked_up(entries, public_lists())
    weights = np.where(np.isnan(own) & np.isnan(public), UNLISTED_WEIGHT, 1)
    listed = np.nan_to_num(own)
    listed += PUBLIC_SHARE * np.nan_to_num(public - listed)
    polarity = LISTED_SHARE * listed + GUESSED_SHARE * Ridge().fit(meanings, listed, weights).predict(
        meanings
    )
    strength = abs(polarity) + Ridge().fit(meanings, abs(listed)).predict(meanings)
    return np.column_stack([POLARITY_LENGTH * polarity, STRENGTH_LENGTH * strength])


def make(first_step: str) -> WordVectors:
    entries = vocabulary.entries()
    if first_step == "multilingual":
        meanings = normalize(principal_parts(encoded(entries), N_MEANINGS))
    else:
        entries, meanings = stored(entries)
    if first_step != "polarity":
        meanings = with_english_encoder(entries, meanings)
    vectors = np.hstack([meanings, polarity_dimensions(entries, meanings)])
    vectors *= rarity(np.array([entry.frequency for entry in entries]))[:, None]
    return WordVectors([entry.word for entry in entries], vectors, [entry.language for entry in entries])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--from", dest="first_step", choices=STEPS, default=STEPS[0])
    vectors = make(parser.parse_args().first_step)
    np.savez(str(BUNDLED_PATH), **vectors._arrays)
    print(vectors)


if __name__ == "__main__":
    main()
