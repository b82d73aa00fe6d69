import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from fastsent import NBSVM


def counts(n_classes, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(90) % n_classes)
    return random.poisson(random.gamma(1, 0.5, (n_classes, 40))[y]).astype(float), y


# Only at a tight tolerance do a weighted row and a repeated one lead the solver to the same point.
@parametrize_with_checks(
    [NBSVM(tol=1e-10), NBSVM(tol=1e-10, ratio="damped", beta=1.0, loss="logistic")],
    expected_failed_checks=lambda _: {
        "check_class_weight_classifiers": "It passes negative values despite the tag."
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_follows_the_papers_formulas(n_classes):
    X, y = counts(n_classes)
    alpha, beta = 0.5, 0.25
    model = NBSVM(C=0.1, alpha=alpha, beta=beta, tol=1e-8).fit(X, y)
    for coef, intercept, label in zip(
        model.coef_, model.intercept_, [1] if n_classes == 2 else range(4), strict=True
    ):
        p, q = alpha + X[y == label].sum(axis=0), alpha + X[y != label].sum(axis=0)
        r = np.log(p / p.sum() / (q / q.sum()))
        svm = LinearSVC(C=0.1, tol=1e-10).fit(X * r, y == label)
        naive = (1 - beta) * np.abs(svm.coef_).mean()
        np.testing.assert_allclose(coef, r * (naive + beta * svm.coef_[0]), atol=1e-5)
        odds = np.sum(y == label) / np.sum(y != label)
        assert intercept == pytest.approx(naive * np.log(odds) + beta * svm.intercept_[0], abs=1e-5)


def test_columns_unseen_in_training_change_nothing():
    X, y = counts(3)
    wide = NBSVM().fit(np.hstack([X, np.zeros((90, 5000))]), y)
    np.testing.assert_allclose(wide.coef_[:, :40], NBSVM().fit(X, y).coef_, atol=1e-12)
    assert not wide.coef_[:, 40:].any()


def test_swapping_the_classes_changes_only_the_sign():
    X, y = counts(2)
    assert np.array_equal(NBSVM().fit(X, y).decision_function(X), -NBSVM().fit(X, 1 - y).decision_function(X))


def test_int64_indices_and_repeated_entries_give_the_clean_model_and_are_left_alone():
    X, y = counts(2)
    clean = csr_matrix(X)
    messy = csr_matrix((np.repeat(clean.data / 2, 2), np.repeat(clean.indices, 2), clean.indptr * 2), X.shape)
    messy.indices, messy.indptr = messy.indices.astype(np.int64), messy.indptr.astype(np.int64)
    assert np.array_equal(NBSVM().fit(messy, y).coef_, NBSVM().fit(clean, y).coef_)
    assert (messy.nnz, messy.indices.dtype) == (2 * clean.nnz, np.int64)


def test_a_column_index_out_of_range_is_refused():
    X, y = counts(2)
    broken = csr_matrix(X)
    broken.indices[5] = 10**6
    with pytest.raises(ValueError, match="indices"):
        NBSVM().fit(broken, y)
