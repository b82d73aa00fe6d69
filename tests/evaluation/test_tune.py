import json

import numpy as np
import pytest

import fastsent
from fastsent import Classifier

from .reviews import reviews

QUICK = {"folds": 3, "n_jobs": 1}


def negated(n=120):
    """Both classes have the same words, so only negation or word order tells them apart."""
    noise = reviews(n, signal=0, length=6)[0]
    verdicts = ["ovo je dobar, nije loš.", "ovo je loš, nije dobar."]
    return [f"{verdicts[i % 2]} {words}" for i, words in enumerate(noise)], ["pos", "neg"] * (n // 2)


def test_the_paper_s_search_finds_the_change_that_matters():
    tuning = fastsent.tune(*negated(), **QUICK)
    assert tuning.settings == {"negation": "punctuation"}  # nothing later can beat 100%
    names = list(dict.fromkeys(name for step in tuning.trail for name in step.change))
    assert (
        " ".join(names)
        == "negation max_features min_count per_class lowercase values idf normalize stemmer ngram_range"
    )
    assert tuning.trail[0].mean < 0.7
    assert tuning.estimate.mean == 1
    assert tuning.best.predict(["nije dobar", "nije loš"]).tolist() == ["neg", "pos"]
    assert sum(tuning.best.model_.info()["training"]["texts"]) == 120
    assert "negation='punctuation' 100.00 100.00 100.00 100.00 accepted" in " ".join(str(tuning).split())
    assert json.loads(json.dumps(tuning.to_dict(), allow_nan=False))["trail"][1]["accepted"] is True


def test_the_trail_is_cross_validation_and_only_gains_are_accepted():
    texts, labels = reviews(150, 3)
    steps = {
        "max_features": [20, 60, 500],
        "min_count": [2, 9999],
        "values": ["counts", "log"],
        "idf": [True],
    }
    start = Classifier.preset("weka", max_features=5)
    tuning = fastsent.tune(texts, labels, start, steps=steps, test=reviews(60, 3, seed=1), **QUICK)
    accepted, reached = {}, 0
    for name in [None, *steps]:
        rows = [step for step in tuning.trail if next(iter(step.change), None) == name]
        for step in (step for step in rows if step.change != {"min_count": 9999}):
            for algorithm, score in step.scores.items():
                classifier = Classifier.preset("weka", **{"max_features": 5, **accepted, **step.change})
                result = fastsent.cross_validate(
                    classifier.set_params(algorithm=algorithm), texts, labels, repeats=1, **QUICK
                )
                assert score == pytest.approx(result.mean)
            assert step.mean == pytest.approx(np.mean(list(step.scores.values())))
        top = rows[np.nanargmax([step.mean for step in rows])]
        assert [step for step in rows if step.accepted] == [top] * (top.mean > reached + 1e-9)
        if top.accepted:
            accepted, reached = accepted | top.change, top.mean
    assert tuning.settings == accepted != {}
    assert "no features" in str(tuning)
    assert list(tuning.finalists) == ["mnb", "lr", "svm", "nbsvm"]
    assert tuning.best.algorithm == tuning.winner == max(tuning.finalists, key=tuning.finalists.get)
    assert tuning.estimate.mean == tuning.best.score(*reviews(60, 3, seed=1))


def test_the_search_never_sees_the_held_out_texts():
    texts, labels = reviews()
    options = {"steps": {"max_features": [20, 100]}, "groups": np.arange(120) // 2, **QUICK}
    before = fastsent.tune(texts, labels, **options)
    held = [texts.index(text) for text in before.test_texts]
    assert len(held) == 24
    assert {row ^ 1 for row in held} == set(held)
    changed = [f"the other text {row}" if row in held else text for row, text in enumerate(texts)]
    after = fastsent.tune(changed, labels, **options)
    assert (after.trail, after.finalists) == (before.trail, before.finalists)
    assert after.estimate.mean == 0.5 < before.estimate.mean


def test_fixed_settings_are_not_searched_and_stemmers_are_for_serbian():
    tuning = fastsent.tune(*negated(40), algorithms=["mnb"], language="english", negation=2, **QUICK)
    assert not any({"stemmer", "negation"} & set(step.change) for step in tuning.trail)
    assert (tuning.best.language_, tuning.best.negation) == ("english", 2)


def test_a_grid_gives_each_algorithm_its_best_score():
    options = {"steps": {}, "algorithms": ["svm"], **QUICK}
    singles = [fastsent.tune(*reviews(), C=C, **options).trail[0].mean for C in (1e-4, 1)]
    assert (
        fastsent.tune(*reviews(), grid={"C": [1e-4, 1]}, **options).trail[0].mean
        == max(singles)
        > min(singles)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": {"negation": [1], "stemmer": ["porter"]}}, "porter"),
        ({"steps": {"negation": 1}}, "list"),
        ({"steps": {"algorithm": ["svm"]}}, "algorithms"),
        ({"algorithms": "svm"}, "a list of names"),
        ({"holdout": 0.2}, "holdout is 0.2"),
        ({"test": (["a"], ["other"])}, "'other'"),
        ({"start": "weka"}, "start is a str"),
    ],
)
def test_mistakes_are_found_before_the_search(options, message, monkeypatch):
    monkeypatch.delattr("fastsent.evaluation.tuning.Search")
    with pytest.raises((ValueError, TypeError), match=message):
        fastsent.tune(*reviews(), **options)
