"""`Vectorizer.transform` and `Classifier.fit` beside scikit-learn, on the first workload."""

import copy
import multiprocessing
import sys

import pytest
from sklearn.feature_extraction.text import HashingVectorizer

import fastsent
from fastsent.features.extractor import extractor_of

from . import peers
from .scale import kilobytes
from .workloads import names, workload

NAME = names()[0]
ESTIMATORS = {"fastsent": fastsent.Classifier, "TF-IDF + LinearSVC": peers.tfidf_svm}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("n_features", [None, 2**20])
def test_transform(measure, threads, n_features):
    data = workload(NAME)
    vectorizer = fastsent.Vectorizer(n_features=n_features, n_jobs=threads).fit(data.train_texts)

    def cold():
        extractor_of.cache_clear()
        return copy.deepcopy(vectorizer)

    system = f"fastsent, {'hashed' if n_features else 'fitted'}, {threads} thread{'s' * (threads > 1)}"
    measure(
        f"{NAME}, transform",
        system,
        lambda fresh: fresh.transform(data.texts),
        setup=cold,
        megabytes=data.megabytes,
    )


def test_hashing_vectorizer(measure):
    data, peer = workload(NAME), HashingVectorizer(ngram_range=(1, 2))
    measure(
        f"{NAME}, transform",
        "HashingVectorizer",
        lambda: peer.transform(data.texts),
        rounds=3,
        megabytes=data.megabytes,
    )


def peak_megabytes_of_fit(system):
    """Of a new process that loads the corpus and fits."""
    ESTIMATORS[system]().fit(*workload(NAME)[:2])
    return kilobytes("VmHWM") * 1024 / 1e6


@pytest.mark.parametrize("system", ESTIMATORS)
def test_fit(measure, system):
    data = workload(NAME)
    fitted = measure(f"{NAME}, fit", system, lambda: ESTIMATORS[system]().fit(*data[:2]), rounds=3)
    measure.note(accuracy=fitted.score(data.texts, data.labels))
    if sys.platform == "linux":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            measure.note(peak=pool.apply(peak_megabytes_of_fit, [system]))
