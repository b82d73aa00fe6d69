import json

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import fastsent
from fastsent import Classifier, Folds, MultiLabelClassifier, compare, cross_validate, evaluate

from .reviews import tagged

TEXTS, TAGS = tagged(150)
NAMES = ["t0", "t1", "t2", "t3"]
SMALL = {"folds": 3, "repeats": 1, "n_jobs": 1}
PEER = make_pipeline(CountVectorizer(), OneVsRestClassifier(LogisticRegression()))


def indicator(tags, names=NAMES):
    return MultiLabelBinarizer(classes=names).fit_transform(tags)


@pytest.fixture(scope="module")
def result():
    return cross_validate(PEER, TEXTS, TAGS, **SMALL)


def test_the_figures_are_scikit_learn_s(result):
    true, predicted = indicator(TAGS), indicator(result.predictions[0])
    assert (result.scoring, result.labels.tolist()) == ("f1_micro", list(map(tuple, TAGS)))
    for average, found in result.averages.items():
        expected = metrics.precision_recall_fscore_support(true, predicted, average=average, zero_division=0)
        assert list(found.values()) == pytest.approx(expected[:3])
    assert result.accuracy == metrics.accuracy_score(true, predicted)
    tested = result.folds[0] == 1
    assert result.scores[0, 1] == pytest.approx(
        metrics.f1_score(true[tested], predicted[tested], average="micro")
    )
    assert result.fold_rows()[1]["micro_f1"] == result.scores[0, 1]
    commonest = np.tile([1, 0, 0, 0], (150, 1))
    assert result.baselines["majority"]["micro_f1"] == pytest.approx(
        metrics.f1_score(true, commonest, average="micro")
    )
    errors = (true != predicted).sum(axis=1)
    assert errors[result.mistakes(1000)].tolist() == sorted(errors[errors > 0], reverse=True)
    assert "precision at k" in str(result)


def test_precision_at_k_counts_each_text_s_likeliest_labels(result):
    true, probabilities = indicator(TAGS), np.empty((150, 4))
    for train, test in Folds(3).split(TEXTS, TAGS):
        probabilities[test] = PEER.fit(np.take(TEXTS, train), true[train]).predict_proba(np.take(TEXTS, test))
    are_right = np.take_along_axis(true, np.argsort(-probabilities, axis=1)[:, :2], axis=1)
    assert (result.precision_at(2), result.recall_at(2)) == pytest.approx(
        (are_right.mean(), are_right.sum() / true.sum())
    )
    assert result.to_dict()["precision_at"]["2"] == result.precision_at(2)


def test_a_matrix_of_labels_gives_the_same_as_lists(result):
    for matrix in (indicator(TAGS), csr_array(indicator(TAGS))):
        assert cross_validate(PEER, TEXTS, matrix, **SMALL).scores.tolist() == result.scores.tolist()


def test_a_checkpoint_and_a_report_keep_the_tags(result, tmp_path):
    for _ in range(2):
        again = cross_validate(PEER, TEXTS, TAGS, checkpoint=tmp_path / "run", **SMALL)
        assert json.dumps(again.to_dict(), allow_nan=False) == json.dumps(result.to_dict())
    fastsent.write_report(
        {"a": result, "b": cross_validate(DummyClassifier(), TEXTS, TAGS, **SMALL)},
        tmp_path / "a.html",
        TEXTS,
    )
    assert TEXTS[result.mistakes()[0]] in (tmp_path / "a.html").read_text("utf-8")


def test_one_test_set_is_compared_by_the_jackknife():
    split = {"train": (TEXTS[:100], TAGS[:100]), "test": (TEXTS[100:], TAGS[100:])}
    a, b = evaluate(PEER, **split), evaluate(PEER, **split, min_probability=0.9)

    def without(result, row):
        pair = (np.delete(indicator(tags), row, axis=0) for tags in (result.labels, result.predictions[0]))
        return metrics.f1_score(*pair, average="micro")

    differences = np.array([without(a, row) - without(b, row) for row in range(50)])
    assert compare(a, b).t == pytest.approx((a.mean - b.mean) / np.sqrt(49 * differences.var()))


def test_the_wrong_kind_of_classifier_or_test_set_is_named():
    with pytest.raises(TypeError, match=r"use fastsent\.MultiLabelClassifier"):
        cross_validate(Classifier(), TEXTS, TAGS, **SMALL)
    with pytest.raises(ValueError, match="trained on one label a text, but test has lists"):
        evaluate("default", test=(TEXTS, TAGS))


def test_each_fold_answers_as_a_tagger_would_although_it_lacks_a_rare_tag():
    texts, tags = np.array(TEXTS, object), [["a rare one"], *TAGS[1:]]
    result = cross_validate(MultiLabelClassifier(), texts, tags, **SMALL)
    for train, test in Folds(3).split(texts, tags):
        tagger = MultiLabelClassifier().fit(texts[train], [tags[row] for row in train])
        expected = [tuple(tagger.classes_[row > 0]) for row in tagger.predict(texts[test])]
        assert result.predictions[0, test].tolist() == expected
    assert result.per_class["a rare one"]["recall"] == 0 < 0.6 < result.mean
    for scoring in (metrics.make_scorer(metrics.f1_score, average="micro"), "jaccard_micro"):
        other = cross_validate(MultiLabelClassifier(), texts, tags, scoring=scoring, **SMALL)
        assert other.averages["micro"]["f1"] == pytest.approx(result.averages["micro"]["f1"], abs=0.05)


def test_a_trained_tagger_is_tested_without_the_tags_that_it_never_saw():
    tagger = MultiLabelClassifier().fit(TEXTS[:100], TAGS[:100])
    result = evaluate(tagger.model_, test=(TEXTS[100:], [[*tags, "new"] for tags in TAGS[100:]]))
    assert result.mean == pytest.approx(tagger.score(TEXTS[100:], TAGS[100:]))
    assert result.unseen_labels == ("new",)
    assert evaluate(tagger, test=(TEXTS[100:], indicator(TAGS[100:]))).mean == result.mean
