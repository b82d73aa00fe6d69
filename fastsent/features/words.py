"""Corpus statistics in words: tokens other than punctuation, lower-cased, in Latin script, unstemmed."""

import numpy as np

from .._batches import Texts, batches
from .._ext.sparse import sum_marked
from .._ext.vocabulary import Vocabulary, count_rows
from ..language.languages import LANGUAGES
from .counts import WORD, join_rows, kinds_of
from .extractor import Extractor
from .options import TextOptions


def _extractor() -> Extractor:
    letters = LANGUAGES["serbian"].letters
    return Extractor(TextOptions("serbian", letters, (), None, "fastsent", True, 0, (1, 1), (), False))


def count_words(texts: Texts) -> np.ndarray:
    """The number of words in each text."""
    extractor, totals = _extractor(), []
    for batch in batches(texts):
        vocabulary = Vocabulary()
        rows = join_rows([extractor.run(count_rows, batch, vocabulary, True)])
        limits = np.where(kinds_of(vocabulary.keys()) == WORD, 1 << 32, 0)
        totals.append(sum_marked(*rows, np.arange(batch.size), limits))
    return np.concatenate(totals)


def count_distinct_words(texts: Texts) -> int:
    """The size of the texts' vocabulary."""
    extractor, vocabulary = _extractor(), Vocabulary()
    for batch in batches(texts):
        extractor.run(count_rows, batch, vocabulary, True)
    return int(np.count_nonzero(kinds_of(vocabulary.keys()) == WORD))
