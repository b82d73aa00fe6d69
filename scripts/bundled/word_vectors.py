"""Make the bundled word vectors. Needs FASTSENT_DATA, and about 12 minutes of the encoder the first time.

python -m scripts.bundled.word_vectors
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from benchmarks import corpora
from fastsent.features.word_vectors import BUNDLED_PATH, MOST_DIMENSIONS, WordVectors, principal_parts, rarity

from .. import labelled
from . import encoder, vocabulary

# The last two dimensions are a word's polarity and its strength, from word lists and from no labelled text.
# An encoder puts opposites close together, and a few labels are too few to find the axis between them.
POLARITY_LENGTH, STRENGTH_LENGTH = 1.0, 0.5
LISTED_SHARE = 0.7  # of a listed word's polarity; the rest is what the words near it suggest


def listed_polarities(language: str) -> dict[str, float]:
    """From -1 to 1. Where lists disagree, the later one counts."""
    if language == "any":
        return {symbol: grade / 3 for symbol, grade in labelled.lexicon("emoji").items()}
    name = {"serbian": "polarity-sr", "english": "polarity-en-huliu"}[language]
    listed = {word: 0.5 if label == "positive" else -0.5 for word, label in corpora.word_list(name)}
    if language == "english":
        listed |= {word: float(mean) / 3.5 for word, mean, _ in corpora.word_list("polarity-en-vader")}
    listed |= {word: grade / 3 for word, grade in labelled.lexicon(language).items()}
    return {word.lower().translate(vocabulary.TO_LATIN): value for word, value in listed.items()}


def encoded(entries: list[vocabulary.Entry]) -> np.ndarray:
    """The mean of each entry's readings."""
    readings = [reading for entry in entries for reading in entry.readings]
    bounds = np.cumsum([0, *(len(entry.readings) for entry in entries)])
    means = normalize(csr_array((np.ones(len(readings), np.float32), np.arange(len(readings)), bounds)), "l1")
    return means @ encoder.embeddings(readings)


def polarities(entries: list[vocabulary.Entry], vectors: np.ndarray) -> np.ndarray:
    lists = {language: listed_polarities(language) for language in ("serbian", "english", "any")}
    by_stem = dict(zip(vocabulary.stems_of(lists["serbian"]), lists["serbian"].values(), strict=True))
    listed = np.full(len(entries), np.nan)
    stems = vocabulary.stems_of(entry.word for entry in entries)
    for row, (entry, stem) in enumerate(zip(entries, stems, strict=True)):
        own = lists[entry.language]
        listed[row] = own.get(entry.word, np.nan)
        if entry.language == "serbian" and entry.word not in own:
            listed[row] = by_stem.get(stem, own.get(vocabulary.lemmas().get(entry.word, ""), np.nan))
    is_listed = ~np.isnan(listed)
    ridge = Ridge(10).fit(vectors, np.nan_to_num(listed), sample_weight=np.where(is_listed, 1, 0.05))
    guessed = ridge.predict(vectors)
    return np.where(is_listed, LISTED_SHARE * listed + (1 - LISTED_SHARE) * guessed, guessed)


def make(entries: list[vocabulary.Entry]) -> WordVectors:
    raw = encoded(entries)
    polarity = polarities(entries, raw)
    columns = [
        principal_parts(raw, MOST_DIMENSIONS - 2),
        POLARITY_LENGTH * polarity,
        STRENGTH_LENGTH * abs(polarity),
    ]
    vectors = np.column_stack(columns) * rarity(np.array([entry.frequency for entry in entries]))[:, None]
    return WordVectors([entry.word for entry in entries], vectors, [entry.language for entry in entries])


def main() -> None:
    vectors = make(vocabulary.entries())
    np.savez(str(BUNDLED_PATH), **vectors._arrays)
    print(vectors)


if __name__ == "__main__":
    main()
