import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastsent
from fastsent import Stemmer, stem, stem_texts
from fastsent.language.stemmer import STEMMERS

each_stemmer = pytest.mark.parametrize("stemmer", STEMMERS)


@pytest.mark.parametrize("column", range(4), ids=STEMMERS)
def test_every_stem_of_scstemmers(shared, column):
    """Kešelj and Šipka's columns need their own tables, and are empty where fastsent keeps the word."""
    with gzip.open(shared("stemmers/expected-stems.tsv.gz"), "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines][1:]
    name = STEMMERS[column]
    stems = stem([row[0] for row in rows], shared(f"stemmers/{name}.tsv") if column > 1 else name)
    assert len(rows) == 105_340
    assert stems == [row[column + 1] or row[0].replace("dj", "đ") for row in rows]


@pytest.mark.parametrize(
    ("stemmer", "stems"),
    [
        ("ljubesic-pandzic", "glumc odličn gleda nisa ljubav"),
        ("milosevic", "glum odlič gled NE_jesam ljubav"),
        ("keselj-sipka-greedy", "glum odličn gleda nisa ljubav"),
        ("keselj-sipka-optimal", "glum odlič gleda nis ljubav"),
    ],
)
def test_known_stems(stemmer, stems):
    assert stem("glumcima odličnog gledali nisam ljubavi".split(), stemmer) == stems.split()


@each_stemmer
@pytest.mark.parametrize(
    "spellings",
    [
        ["odličan", "ODLIČAN", "одличан", "odlic\u030can", "одлич\u0061н", "od\u00adli\u200bčan\ufeff"],
        ["Đorđe", "Ђорђе", "\u00d0orđe"],
        ["ЉУБАВ", "\u01c9ubav", "Ljubav"],
        ["najbol\u0458i", "najbolji"],
        ["ШКОЛАМА", "Školama"],
    ],
)
def test_script_and_case_do_not_change_the_stem(stemmer, spellings):
    assert len(set(stem(spellings, stemmer))) == 1


@each_stemmer
def test_foreign_letters_survive(stemmer):
    amelie, *others = stem(["Amélie", "Эмин", "日本", "only", "sexy", "c^", "😡"], stemmer)
    assert amelie.startswith("amé")
    assert others[0].startswith("эm")
    assert others[1:] == ["日本", "only", "sexy", "c^", "😡"]


@each_stemmer
def test_no_stem_is_empty_and_no_rule_fires_inside_a_word(stemmer):
    words = ["dete", "demo", "pismo", "a", "ama", "ima"]
    assert all(
        found and word.startswith(found) for word, found in zip(words, stem(words, stemmer), strict=True)
    )
    assert stem(["vacevac"], stemmer)[0].startswith("vacev")


@each_stemmer
def test_a_huge_word_and_a_lone_surrogate_get_an_answer(stemmer):
    huge, broken = stem(["džč" * 2_000_000 + "knjigama", "a\ud800"], stemmer)
    assert huge == "džč" * 2_000_000 + stem(["džčknjigama"], stemmer)[0][3:]
    assert broken == "a\ufffd"


@pytest.mark.parametrize("column", [iter, np.array, pd.Series, pl.Series, pa.array])
def test_any_column_gives_the_same_stems(column):
    words = ["Глумцима", None, "", "odličnog"]
    assert stem(column(words)) == stem_texts(column(words)) == ["glumc", "", "", "odličn"]


def test_wrong_arguments_are_named():
    assert stem([]) == []
    with pytest.raises(TypeError, match=r"words is a single str.*\[word\]"):
        stem("film")
    with pytest.raises(TypeError, match=r"\[1\] is of type bytes.*decode"):
        stem(["film", b"film"])
    with pytest.raises(ValueError, match=r"stemmer is 'porter'.*'keselj-sipka-optimal'"):
        stem(["film"], "porter")
    with pytest.raises(TypeError, match=r"Stemmer\.load"):
        Stemmer(Path("rules.txt"))


def test_running_text_keeps_all_but_its_words():
    text = "  „Одлична“\tglu\u00adma,odlic\u030cnog-glumca\0 9/10 80ima :( 👨\u200d👩 x_y \ud800\n"
    assert stem_texts([text]) == ["  „odličn“\tglum,odličn-glumc\0 9/10 80ima :( 👨\u200d👩 x_y \ud800\n"]
    assert stem_texts(["Amélie, gluma", "gluma"]) == ["améli, glum", "glum"]


@each_stemmer
def test_the_feature_generator_gives_the_same_stems(stemmer):
    words = "Glumcima odličnog ЉУБАВИ džepovima gledaćemo đacima nisam konjima".split()
    plain = {"ngram_range": (1, 1), "prefixes": (), "second_half": False, "negation": 0, "min_count": 1}
    vectorizer = fastsent.Vectorizer(language="serbian", stemmer=stemmer, keep_diacritics=True, **plain)
    assert set(vectorizer.fit(words).get_feature_names_out()) == set(stem(words, stemmer))


@each_stemmer
def test_features_ignore_diacritics_by_default(stemmer):
    vectorizer = fastsent.Vectorizer(language="serbian", stemmer=stemmer, min_count=1, idf=False)
    rows = vectorizer.fit_transform(["Đorđe gledaće odličnog", "Djordje gledace odlicnog"]).toarray()
    assert rows[0].all()
    assert rows[0].tolist() == rows[1].tolist()


def test_a_stemmer_survives_a_file_and_a_pickle(tmp_path):
    stemmer = Stemmer("accuracy 0.5\nstage longest\n: ću ama")
    stemmer.save(tmp_path / "mine.txt")
    for copy in Stemmer.load(tmp_path / "mine.txt"), pickle.loads(pickle.dumps(stemmer)):
        assert (copy, copy.accuracy) == (stemmer, 0.5)
    assert stem(["radiću"], str(tmp_path / "mine.txt")) == ["radi"]
