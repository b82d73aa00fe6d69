"""Time one cell of the paper's Table 10 against nested GridSearchCV, on all cores.

    python -m benchmarks.cross_validation_speed

The cell is SerbMR-2C with the preset "serbmr-2c", PAPER_GRID, 10 folds and 5 inner folds. fastsent starts from
raw text and from no workers. The peers find the workers running, and are timed on a sample.
"""

import argparse
import os
import resource
import sys
import time
from itertools import islice

import joblib
import numpy as np
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, ParameterGrid, ParameterSampler
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

import fastsent
from benchmarks.corpora import load

N_SETTINGS = len(ParameterGrid(fastsent.PAPER_GRID))


class PlainNBSVM(ClassifierMixin, BaseEstimator):
    """Two-class NBSVM as a scikit-learn user would write it, on the same dual solver."""

    def __init__(self, C=1.0, fit_intercept=True, tol=0.1, min_max=False, beta=0.25):
        self.C, self.fit_intercept, self.tol, self.min_max, self.beta = C, fit_intercept, tol, min_max, beta

    def fit(self, X, y):
        self.classes_, y = np.unique(y, return_inverse=True)
        scale = 1 / MaxAbsScaler().fit(X).scale_ if self.min_max else 1
        p, q = (1 + scale * (X.T @ (y == code)) for code in (1, 0))
        scale = scale * np.log(p / p.sum() / (q / q.sum()))
        scaled = X.copy()
        scaled.data *= scale[X.indices]
        svm = LinearSVC(C=self.C, fit_intercept=self.fit_intercept, tol=self.tol, dual=True, random_state=0)
        w = svm.fit(scaled, y).coef_[0]
        self.coef_ = scale * ((1 - self.beta) * np.abs(w).mean() + self.beta * w)
        self.intercept_ = self.beta * svm.intercept_
        return self

    def predict(self, X):
        return self.classes_[(X @ self.coef_ + self.intercept_ > 0).astype(int)]


def peak_megabytes():
    time.sleep(0.2)  # so that every worker gets a turn
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repeats", type=int, default=10, help="for fastsent (default: 10)")
    parser.add_argument("--peer-folds", type=int, default=1, help="outer folds on the matrix (default: 1)")
    parser.add_argument("--peer-settings", type=int, default=2, help="settings of the Pipeline (default: 2)")
    args = parser.parse_args()
    texts, labels = (np.array(part, object) for part in load("serbmr-2c"))
    classifier = fastsent.Classifier.preset("serbmr-2c")
    print(f"{os.cpu_count()} cores, scikit-learn {sklearn.__version__}, Python {sys.version.split()[0]}")

    start = time.perf_counter()
    result = fastsent.cross_validate(classifier, texts, labels, fastsent.PAPER_GRID, repeats=args.repeats)
    total = time.perf_counter() - start
    ours = total / result.scores.size
    peak = max(joblib.Parallel(-1)(joblib.delayed(peak_megabytes)() for _ in range(2 * os.cpu_count())))
    print(f"fastsent: {ours:.2f} s a fold, {total:.0f} s in all, {peak:.0f} MB a worker; {result.headline()}")

    def inner(rows):
        return list(fastsent.Folds(5).split(texts[rows], labels[rows]))

    shared = fastsent.Vectorizer().get_params().keys()
    vectorizer = fastsent.Vectorizer(**{k: v for k, v in classifier.get_params().items() if k in shared})
    matrix = vectorizer.fit_transform(texts, labels).astype(np.float64)
    times, scores = [], []
    for train, test in islice(fastsent.Folds().split(texts, labels), args.peer_folds):
        search = GridSearchCV(PlainNBSVM(), fastsent.PAPER_GRID, cv=inner(train), n_jobs=-1)
        start = time.perf_counter()
        scores.append(search.fit(matrix[train], labels[train].astype(str)).score(matrix[test], labels[test]))
        times.append(time.perf_counter() - start)
    print(
        f"GridSearchCV on a matrix: {np.mean(times):.1f} s a fold, {np.mean(times) / ours:.1f} times as long; "
        f"accuracy {np.mean(scores):.2%} on {len(times)} fold(s), where ours is "
        f"{result.scores[0, : len(times)].mean():.2%}"
    )

    # It is spared stemming and negation, which scikit-learn does not have.
    counter = CountVectorizer(
        ngram_range=(1, 3), binary=True, min_df=3, max_features=100_000, dtype=np.float64
    )
    sample = ParameterSampler(fastsent.PAPER_GRID, args.peer_settings, random_state=0)
    grid = [{f"nbsvm__{name}": [value] for name, value in setting.items()} for setting in sample]
    search = GridSearchCV(
        Pipeline([("counts", counter), ("nbsvm", PlainNBSVM())]),
        grid,
        cv=inner(train),
        n_jobs=-1,
        refit=False,
    )
    start = time.perf_counter()
    search.fit(texts[train], labels[train])
    whole = (time.perf_counter() - start) * N_SETTINGS / len(grid)
    print(
        f"GridSearchCV on a text Pipeline: {whole:.0f} s a fold, {whole / ours:.0f} times as long; "
        f"extrapolated from {len(grid)} of the {N_SETTINGS} settings on one fold"
    )


if __name__ == "__main__":
    main()
