"""The short cuts for many classes and for huge corpora, against the whole solve."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import fastsent
from benchmarks.generated import generate
from fastsent.features.counts import count_features, without_rare
from fastsent.features.extractor import Extractor
from fastsent.training import blocks, neighbours, recipe
from fastsent.training.linear import LinearOptions, fit_hyperplanes


def options(**changes):
    usual = {"algorithm": "nbsvm", "C": "auto", "alpha": 0.5, "beta": 1.0, "ratio": "damped"}
    return LinearOptions(**usual | {"fit_intercept": True, "tol": 1e-4, "random_state": 0} | changes)


def problem(n_texts, n_classes):
    texts, _ = generate(n_texts, 12, n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 1.5, n_texts)
    return fastsent.Vectorizer().fit_transform(texts), np.arange(n_texts) % n_classes, weights


def margins(matrix, planes):
    return np.column_stack(
        [
            (matrix if plane.columns is None else matrix[:, plane.columns]) @ plane.coef + plane.intercept
            for _, plane in planes
        ]
    )


@pytest.mark.parametrize("changes", [{}, {"algorithm": "svm"}, {"C": 0.5}, {"fit_intercept": False}])
def test_classes_solved_together_get_their_own_solutions_when_every_row_is_near(changes):
    matrix, codes, weights = problem(90, 9)
    near = neighbours.fit_among_neighbours(matrix, codes, weights, [options(**changes)], 1)
    whole = fit_hyperplanes(matrix, codes, weights, [options(**changes)])
    np.testing.assert_allclose(margins(matrix, near), margins(matrix, whole), atol=1e-3)


def test_a_class_s_neighbours_give_nearly_the_weights_that_all_rows_do():
    matrix, codes, weights = problem(1200, 30)
    near = list(neighbours.fit_among_neighbours(matrix, codes, weights, [options()], 1))
    assert max(len(plane.columns) for _, plane in near) < matrix.shape[1] / 2
    whole = margins(matrix, fit_hyperplanes(matrix, codes, weights, [options()]))
    assert np.abs(margins(matrix, near) - whole).mean() < 0.05


def test_a_label_on_every_row_or_on_none_has_a_constant_score():
    matrix, codes, weights = problem(40, 2)
    indicator = csr_array(np.column_stack([np.ones(40), np.zeros(40), codes]))
    found = margins(matrix, neighbours.fit_among_neighbours(matrix, indicator, weights, [options()], 1))
    np.testing.assert_array_equal(found > 0, indicator.toarray())


def test_two_threads_give_the_bytes_that_one_does(monkeypatch, tmp_path):
    monkeypatch.setattr(neighbours, "BATCH_ENTRIES", 5000)
    for n_jobs in 1, 2:
        classifier = fastsent.Classifier(n_jobs=n_jobs, word_vectors=None)
        classifier.fit(*generate(400, 12, 20)).save(tmp_path / str(n_jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize("changes", [{}, {"algorithm": "svm"}, {"beta": 0.5}, {"fit_intercept": False}])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_one_block_is_the_whole_solve(monkeypatch, changes, n_classes):
    texts, labels = generate(60, 12, n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 60)
    classifier = fastsent.Classifier(calibration=None, tol=1e-4, **changes)
    whole = classifier.fit(texts, labels, weights).decision_function(texts)
    monkeypatch.setattr(blocks, "MOST_WHOLE_ENTRIES", 0)
    np.testing.assert_allclose(
        classifier.fit(texts, labels, weights).decision_function(texts), whole, atol=1e-3
    )


def test_a_huge_corpus_of_long_texts_needs_three_of_a_pair(monkeypatch):
    monkeypatch.setattr(recipe, "HUGE_ENTRIES", 1000)
    for asked, used in ("auto", (1, 3)), ((1, 2), (1, 2)):
        classifier = fastsent.Classifier(min_count=asked, calibration=None).fit(*generate(20, 200))
        assert tuple(classifier.settings_["min_count"][:2]) == used


def test_a_corpus_sorted_by_label_is_learnt_as_well_in_blocks(monkeypatch):
    texts, labels = generate(1000, 12)
    seen, unseen = (texts[::2] + texts[1::2], sorted(labels)), generate(1000, 12, seed=1)
    whole = fastsent.Classifier(calibration=None).fit(*seen)
    monkeypatch.setattr(blocks, "MOST_WHOLE_ENTRIES", 0)
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 5000)
    in_blocks = fastsent.Classifier(calibration=None).fit(*seen)
    assert 0.9 < np.corrcoef(in_blocks.coef_, whole.coef_)[0, 1] < 0.9999
    assert in_blocks.score(*unseen) > whole.score(*unseen) - 0.015


def test_counts_widen_when_a_later_batch_needs_it():
    extractor = Extractor(fastsent.Classifier(prefixes=(), second_half=False).text_options(None))
    counts = count_features(extractor, ["dobar film " * 100] * 2000 + ["loš " * 70_000])
    assert (counts.counts[0], counts.counts.max()) == (100, 70_000)
    assert count_features(extractor, ["dobar film"]).counts.dtype == np.uint8


def test_only_rare_longer_ngrams_are_dropped_early():
    extractor = Extractor(fastsent.Classifier(prefixes=(), second_half=False).text_options(None))
    counts = without_rare(count_features(extractor, ["a b c", "", "a b d"]), 2)
    assert (counts.indptr.tolist(), len(counts.keys)) == ([0, 4, 4, 8], 5)
