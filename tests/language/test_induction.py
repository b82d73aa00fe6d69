import json
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fastsent
from fastsent import Stemmer, stem
from fastsent.language.stemmer import as_stemmer
from scripts import induce_stemmers

each_method = pytest.mark.parametrize("method", ["optimal", "greedy"])


def roots(n, seed=0):
    rng = random.Random(seed)
    return sorted({"".join(rng.choices("bdklprsšvж", k=5)) for _ in range(n)})


NOUNS = [(root + suffix, root + "a") for root in roots(60) for suffix in ["e", "u", "om", "ama"]]


@each_method
def test_suffixes_are_learnt_for_unseen_lemmas(method):
    stemmer = Stemmer.induce(NOUNS, method)
    assert stem(["Knjigama", "knjigom", "knjiga", "ona"], stemmer) == ["knjig"] * 3 + ["ona"]
    assert stemmer.accuracy == 1


def test_only_the_optimal_method_looks_at_what_precedes_a_suffix():
    pairs = NOUNS + [(root + "nom" + suffix, root + "nom") for root in roots(20, 1) for suffix in "au"]
    assert stem(["astronom", "rukom"], Stemmer.induce(pairs, "optimal")) == ["astronom", "ruk"]
    assert stem(["astronom", "rukom"], Stemmer.induce(pairs, "greedy")) == ["astron", "ruk"]


def test_accuracy_is_measured_on_lemmas_that_were_not_learnt():
    """Each lemma has a suffix of its own, so only the lemmas themselves, half the forms, can be right."""
    pairs = [(root + chr(0x4E00 + i), root) for i, root in enumerate(roots(50))]
    stemmer = Stemmer.induce(pairs, min_gain=1)
    assert stemmer.accuracy == 0.5
    assert stem([form for form, _ in pairs], stemmer) == [lemma for _, lemma in pairs]
    assert Stemmer.induce(pairs, min_gain=1, held_out=0).accuracy is None


def test_order_case_repeats_and_unusable_pairs_do_not_change_the_table():
    lemma = NOUNS[0][1]
    odd = [("naj" + lemma, lemma), ("", ""), ("a b", "a"), (lemma + "#", lemma), (lemma + "-", lemma)]
    messy = [(f" {form.upper()}\n", lemma.title()) for form, lemma in reversed(NOUNS * 2)] + odd
    table = Stemmer.induce(NOUNS).table
    for pairs in messy, iter(NOUNS), dict(NOUNS), np.array(NOUNS), pd.DataFrame(NOUNS):
        assert Stemmer.induce(pairs).table == table
    assert Stemmer.induce(pl.DataFrame(NOUNS, orient="row")).table == table


def test_the_header_applies_to_the_pairs():
    stemmer = Stemmer.induce([(root + "ће", root) for root in roots(20)], header="letters serbian\ncode ć c~")
    assert stem(["radiće", "радиће"], stemmer) == ["radi", "radi"]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"method": "best"}, ValueError, "method is 'best'.*'optimal', 'greedy'"),
        ({"min_gain": 0}, ValueError, "min_gain is 0"),
        ({"min_gain": 999}, ValueError, "lower min_gain"),
        ({"held_out": 1}, ValueError, "held_out is 1"),
        ({"header": "stage first"}, ValueError, "header is"),
        ({"header": "#\ncode"}, ValueError, "header, line 2"),
        ({"pairs": []}, ValueError, "0 lemmas"),
        ({"pairs": "lemmas.tsv"}, TypeError, "pairs is of type str"),
        ({"pairs": [("ab", "a"), "ab"]}, TypeError, r"pairs\[1\] is 'ab'"),
        ({"pairs": [("ab", None)]}, TypeError, r"pairs\[0\]"),
    ],
)
def test_wrong_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        Stemmer.induce(**{"pairs": NOUNS, **arguments})


def test_the_shipped_tables_say_how_accurate_they_are():
    assert 0.75 < as_stemmer("keselj-sipka-greedy").accuracy < as_stemmer("keselj-sipka-optimal").accuracy


def test_a_model_file_carries_a_third_language(tmp_path):
    pytest.importorskip("spacy_lookups_data")
    Stemmer.induce(induce_stemmers.lemma_table("cs")).save(tmp_path / "czech.txt")
    stemmer = Stemmer.load(tmp_path / "czech.txt")
    assert stemmer.accuracy > 0.6
    czech = fastsent.Language("czech", negations=["není"], diacritics={"ý": "y", "í": "i"}, stemmer=stemmer)
    train = ["výborný film", "není špatný", "špatný film", "není výborný"] * 3
    classifier = fastsent.Classifier(language=czech, prefixes=()).fit(train, [1, 1, 0, 0] * 3)
    texts = ["výborného", "vyborneho", "neni výborného", "špatného", "není špatného"]
    assert classifier.predict(texts[:1] + texts[2:]).tolist() == [1, 0, 0, 1]
    classifier.save(tmp_path / "czech.model")
    (tmp_path / "czech.txt").unlink()
    code = f"import fastsent, sys; print(fastsent.load(sys.argv[1]).probabilities({texts!a}).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "czech.model"])
    assert json.loads(printed) == classifier.model_.probabilities(texts).tolist()
