import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import fastsent
from fastsent import Classifier, evaluate

from .reviews import reviews

TRAIN, TEST = reviews(150, 3), reviews(120, 4, seed=1)  # the test's c3 is never trained on
IS_KNOWN = np.array(TEST[1]) != "c3"
SMALL = {"folds": 3, "repeats": 1, "n_jobs": 1}


@pytest.fixture(scope="module")
def fitted():
    return Classifier().fit(*TRAIN)


def test_texts_with_unseen_labels_should_be_declined_and_are_left_out_of_the_scores(fitted):
    texts = [*TEST[0][:-1], "qqzx"]
    result = evaluate(fitted, test=(texts, TEST[1]), min_probability=0.6)
    answers = fitted.classify(texts, min_probability=0.6)
    is_answered = np.array([answer is not None for answer in answers])
    assert result.declined[0].tolist() == (~is_answered).tolist()
    assert result.answered == pytest.approx(
        {
            "share": is_answered.mean(),
            "precision": np.mean((answers == TEST[1])[is_answered]),
            "unseen_declined": np.mean(~is_answered[~IS_KNOWN]),
        }
    )
    assert result.mean == result.accuracy == np.mean((fitted.predict(texts) == TEST[1])[IS_KNOWN])
    assert (result.unseen_labels, result.labels.tolist(), result.confusion.sum()) == (("c3",), TEST[1], 90)
    assert "30 more test text(s) have a label that was never trained on ('c3')" in str(result)
    assert not (~IS_KNOWN & ~is_answered)[result.mistakes(200)].any()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["unseen_labels"] == ["c3"]


def test_scikit_learn_s_scorers_see_only_the_labels_that_were_trained_on(fitted):
    known = np.array(TEST[0])[IS_KNOWN], np.array(TEST[1])[IS_KNOWN]
    expected = -metrics.log_loss(known[1], fitted.predict_proba(known[0]))
    for scoring in ("neg_log_loss", metrics.get_scorer("neg_log_loss")):
        assert evaluate(fitted, test=TEST, scoring=scoring).mean == pytest.approx(expected)


def test_every_cut_in_the_table_gives_its_row_when_it_is_used(fitted):
    _, *rows = evaluate(fitted, test=TEST).tables()["Answering only when sure, in %"]
    assert len(rows) == 7
    for cut, share, precision, _ in rows:
        answers = fitted.classify(TEST[0], min_probability=float(cut))
        is_answered = np.array([answer is not None for answer in answers])
        assert float(share) == pytest.approx(100 * is_answered.mean(), abs=0.01)
        assert float(precision) == pytest.approx(100 * np.mean((answers == TEST[1])[is_answered]), abs=0.01)


@pytest.mark.parametrize(
    ("estimator", "cut"),
    [(Classifier(min_precision=0.8), None), (Classifier.preset("serbmr-2c", min_count=1), 0.45)],
)
def test_cross_validation_declines_as_each_fold_s_model_would(estimator, cut):
    texts, labels = (np.array(part, object) for part in reviews(240, 3))
    result = fastsent.cross_validate(estimator, texts, labels, min_probability=cut, **SMALL)
    for train, test in fastsent.Folds(3).split(texts, labels):
        answers = estimator.fit(texts[train], labels[train]).classify(texts[test], min_probability=cut)
        assert result.declined[0, test].tolist() == [answer is None for answer in answers]
    assert result.answered["precision"] > result.accuracy


def test_without_probabilities_the_cut_is_a_margin():
    for estimator in (
        make_pipeline(CountVectorizer(), LinearSVC()),
        Classifier.preset("serbmr-2c", min_count=1),
    ):
        result = fastsent.cross_validate(estimator, *TRAIN, **SMALL)
        assert result.tables()["Answering only when sure, in %"][0][0] == "least margin"
        assert result.precision_by_share().precision[-1] == pytest.approx(result.accuracy)
    with pytest.raises(ValueError, match="needs an estimator that has predict_proba"):
        evaluate(make_pipeline(CountVectorizer(), LinearSVC()), train=TRAIN, test=TRAIN, min_probability=0.5)


def test_precision_recall_curves_are_scikit_learn_s(fitted):
    result, probabilities = evaluate(fitted, test=TEST), fitted.predict_proba(TEST[0])
    true = np.array(TEST[1])[:, None] == fitted.classes_
    expected = metrics.average_precision_score(true, probabilities, average=None)
    assert [result.precision_by_recall(label).area for label in fitted.classes_] == pytest.approx(expected)
    pooled = metrics.average_precision_score(true, probabilities, average="micro")
    assert result.precision_by_recall().area == pytest.approx(pooled)


def test_an_estimator_is_asked_for_its_labels_once():
    class Counting(MultinomialNB):
        calls = 0

        def predict(self, X):
            Counting.calls += 1
            return super().predict(X)

    evaluate(make_pipeline(CountVectorizer(), Counting()), train=TRAIN, test=TRAIN, scoring="f1_macro")
    assert Counting.calls == 1


@pytest.mark.parametrize("labels", [[0, 1], ["c0", None], ["c0", " C1"]])
def test_labels_that_are_mistakes_are_not_taken_for_new_kinds_of_text(fitted, labels):
    with pytest.raises(ValueError, match=r"not among those trained on|is missing"):
        evaluate(fitted, test=(["a", "b"], labels))
