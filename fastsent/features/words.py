"""Corpus statistics in words: tokens other than punctuation, lower-cased, in Latin script, unstemmed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._batches import Texts, batches
from .._ext.common import WORD
from .._ext.sparse import sum_marked
from .._ext.vocabulary import Vocabulary, count_rows
from ..language.languages import LANGUAGES
from .counts import Counts, join_rows, kinds_of
from .extractor import Extractor, extractor_of
from .options import TextOptions


def _extractor() -> Extractor:
    plain: dict[str, Any] = {
        "tokenizer": "fastsent",
        "lowercase": True,
        "negation": 0,
        "prefixes": (),
        "second_half": False,
    }
    return extractor_of(
        TextOptions.of(LANGUAGES["serbian"], None, keep_diacritics=True, ngram_range=(1, 1), **plain)
    )


def _counted(extractor: Extractor, texts: Texts) -> Iterator[tuple[Counts, np.ndarray]]:
    """Batch by batch, so that memory stays flat: the counts, and all of their row numbers."""
    for batch in batches(texts):
        vocabulary = Vocabulary()
        rows = join_rows([extractor.run(count_rows, batch, vocabulary, True)])
        yield Counts(*rows, vocabulary.keys()), np.arange(batch.size)


def count_words(texts: Texts) -> np.ndarray:
    """The number of words in each text."""
    parts = _counted(_extractor(), texts)
    return np.concatenate(
        [
            sum_marked(*counts[:3], rows, np.where(kinds_of(counts.keys) == WORD, 1 << 32, 0))
            for counts, rows in parts
        ]
    )


def count_distinct_words(texts: Texts) -> int:
    """The size of the texts' vocabulary."""
    extractor, vocabulary = _extractor(), Vocabulary()
    for batch in batches(texts):
        extractor.run(count_rows, batch, vocabulary, True)
    return int(np.count_nonzero(kinds_of(vocabulary.keys()) == WORD))
