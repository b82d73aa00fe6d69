"""The scorer reads several texts as one page, and forgets its words when it has too many. Neither may show."""

import random

import numpy as np
import pyarrow as pa
import pytest

import fastsent
from benchmarks import baseline
from fastsent.features.extractor import Extractor

WORDS = [
    "not",
    "nije",
    "good",
    "goodness",
    "bad",
    "film",
    "filmski",
    ",",
    "but",
    ":",
    ")",
    "x" * 20,
    "x" * 21,
]
SETTINGS = [
    {},
    {"negation": "punctuation", "ngram_range": (1, 4), "values": "counts"},
    {"ngram_range": (2, 3)},
    {"ngram_range": (1, 1), "prefixes": ()},
    {"tokenizer": "weka", "ngram_range": (1, 3)},
]


def some_texts(seed, lengths):
    chance = random.Random(seed)
    words = WORDS * 20 + ["".join(chance.choices("abcdef", k=4)) for _ in range(100)]
    return [" ".join(chance.choices(words, k=length)) for length in chance.choices(lengths, k=150)]


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_text_scores_the_same_beside_others_as_alone_and_as_in_the_baseline(settings):
    classifier = fastsent.Classifier(calibration=None, **settings)
    model = classifier.fit(some_texts(0, [30]), ["a", "b", "c"] * 50).model_
    texts = some_texts(1, [0, 0, 1, 1, 2, 3, 5, 9, 40, 256, 700])
    alone = [model.scores([text])[0] for text in texts]
    oracle = baseline.Scorer(model)
    np.testing.assert_allclose(alone, [oracle.scores(text) for text in texts], rtol=1e-4, atol=1e-4)
    labels = [model.classify([text])[0] for text in texts]
    for cache_bits in 1, 17:
        model._extractor = Extractor(model.contents.text, cache_bits)
        assert np.array_equal(model.scores(texts), alone)
        assert model.classify(texts).tolist() == labels


def test_scores_stay_the_same_while_the_word_cache_grows_and_starts_again(model):
    texts = [f"not good w{number} bad" for number in range(140_000)]
    scores = fastsent.Model(model.contents).scores(texts, n_jobs=1)
    assert np.array_equal(scores[::1000], model.scores(texts[::1000]))


def test_an_index_outside_its_dictionary_is_refused(model):
    column = pa.DictionaryArray.from_arrays(pa.array([0, 2], pa.int8()), pa.array(["a", "b"]), safe=False)
    with pytest.raises(ValueError, match=r"texts\[1\] points outside"):
        model.classify(column)
