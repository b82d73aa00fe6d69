"""Features, spelled as people wrote them."""

import numpy as np
import pyarrow as pa
import pytest

import fastsent
from fastsent.features.counts import count_features
from fastsent.features.extractor import Extractor
from fastsent.features.phrases import written_phrases


def extractor_for(**settings):
    return Extractor(
        fastsent.Vectorizer(**{"language": "both", "prefixes": ()} | settings).text_options(None)
    )


def phrases(texts, **settings):
    extractor = extractor_for(**settings)
    return set(written_phrases(extractor, texts, count_features(extractor, texts).keys)) - {None}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Nikad više!", "nikad VIŠE", "nikad vise", "nikad više"], {"nikad", "nikad više"}),
        (["Ne preporučujem."], {"Ne preporučujem"}),
        (["Не препоручујем", "не препоручујем", "ne preporucujem"], {"не препоручујем"}),
        (["not very good"], {"not very", "not very good"}),
        (["dobra", "dobro", "dobro"], {"dobro"}),
        (["Beograd", "BEOGRAD", "Beograd"], {"Beograd"}),
        (["isn&#39;t <b>cheap</b>"], {"isn't cheap"}),
        (["nes\u030cto", "los\u030c"], {"loš"}),
        (["#SlowApp"], {"Slow", "App", "Slow App"}),
        (["很好 :( 😡"], {"很", "好", "很好", "好 :(", ":(", ":( 😡", "😡"}),
        (["love the app", "no fun in it"], {"love", "app", "no fun"}),
        (["5 stars", "10/10"], {"5 stars", "stars", "10/10"}),
        (["It’s of the, је да! @ana http://a.rs ...", None, ""], set()),
    ],
)
def test_phrases(texts, expected):
    assert phrases(texts) == phrases(pa.array(texts)) == expected


def test_a_negated_function_word_is_left_out():
    assert phrases(["never saw the"], ngram_range=(1, 1)) == {"never", "never saw"}


def test_a_phrase_brings_no_code_along():
    assert phrases(["not 4821 good"], ngram_range=(1, 1)) == {"not 4821"}


def test_a_text_has_one_vote():
    assert phrases(["dobra " * 20, "dobro", "dobro"], ngram_range=(1, 1)) == {"dobro"}


def test_a_far_negation_word_gives_no_endless_phrase():
    found = phrases(["not " + "very " * 100 + "good"], negation="punctuation", ngram_range=(1, 1))
    assert found == {"not very"}


def test_each_key_has_an_answer_in_its_place():
    extractor = extractor_for(ngram_range=(1, 1), second_half=False)
    good, bad = count_features(extractor, ["good bad"]).keys
    assert written_phrases(extractor, ["good"], np.array([bad, good, good])) == [None, "good", "good"]
    assert written_phrases(extractor, ["good"], np.empty(0, np.uint64)) == []
