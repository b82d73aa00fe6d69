"""From a list of str to labels, beside the peers. Every round starts with an empty word cache."""

import subprocess
import sys
import timeit
from functools import cache

import numpy as np
import pytest

import fastsent
from fastsent._ext.generator import BEST_LEVEL
from fastsent.features.extractor import Extractor

from . import baseline, peers
from .workloads import many_class_names, names, workload

each_workload = pytest.mark.parametrize("name", names())
INSTRUCTION_SETS = ["portable", "AVX2", "AVX-512"]


@cache
def trained(name):
    return fastsent.Classifier().fit(*workload(name)[:2]).model_


def cold(which, name, level=BEST_LEVEL):
    """The same weights with new word caches."""
    model = fastsent.Model((fastsent.load() if which == "bundled" else trained(name)).contents)
    model._extractor = Extractor(model.contents.text, level=level)
    return model


@pytest.fixture(scope="module")
def fasttext(tmp_path_factory):
    pytest.importorskip("fasttext")
    return cache(lambda name: peers.FastText(*workload(name)[:2], tmp_path_factory.mktemp("fasttext")))


@pytest.fixture
def run(measure, name):
    data = workload(name)

    def timed(system, work, labels=np.asarray, **options):
        result = measure(name, system, work, megabytes=data.megabytes, **options)
        if labels is not None:
            measure.note(
                accuracy=float(np.mean(np.array(labels(result), object) == np.array(data.labels, object)))
            )

    return timed


@each_workload
class TestBatch:
    @pytest.mark.parametrize("threads", [1, 2])
    @pytest.mark.parametrize("which", ["trained", "bundled"])
    def test_fastsent(self, run, name, which, threads):
        run(
            f"fastsent, {which}, {threads} thread{'s' * (threads > 1)}",
            lambda model: fastsent.classify(workload(name).texts, model, n_jobs=threads),
            labels=np.asarray if which == "trained" else None,  # the bundled model has other classes
            setup=lambda: cold(which, name),
            rounds=15,
        )

    @pytest.mark.parametrize("level", range(BEST_LEVEL))
    def test_fastsent_on_an_older_processor(self, run, name, level):
        run(
            f"fastsent, trained, {INSTRUCTION_SETS[level]}",
            lambda model: model.classify(workload(name).texts, n_jobs=1),
            setup=lambda: cold("trained", name, level),
        )

    def test_fasttext(self, run, name, fasttext):
        peer, tokenised = fasttext(name), peers.tokenise(workload(name).texts)
        run("fastText", lambda: peer.model.predict(tokenised), peer.labels, rounds=7)

    def test_vowpal_wabbit(self, run, name, tmp_path):
        pytest.importorskip("vowpalwabbit")
        peer = peers.VowpalWabbit(*workload(name)[:2], tmp_path)
        peer.write([])
        loading = min(timeit.repeat(peer.predict, number=1, repeat=5))
        peer.write(workload(name).texts)
        run("Vowpal Wabbit, 2 threads", peer.predict, peer.labels, rounds=7, overhead=loading)

    def test_scikit_learn(self, run, name):
        peer = peers.tfidf_svm().fit(*workload(name)[:2])
        run("scikit-learn", lambda: peer.predict(workload(name).texts), rounds=1)

    def test_plain_python(self, run, name):
        # The baseline builds its dict of weights as it goes; that is loading, so it is done beforehand.
        scorer = baseline.Scorer(trained(name))
        scorer.predict(workload(name).texts)
        scorer.features.analyse.cache_clear()
        run("plain Python", lambda: scorer.predict(workload(name).texts), rounds=1)


@pytest.mark.parametrize("name", many_class_names())
class TestManyClasses:
    def test_fastsent(self, run, name):
        run(
            "fastsent, trained, 1 thread",
            lambda model: model.classify(workload(name).texts, n_jobs=1),
            setup=lambda: cold("trained", name),
        )

    def test_fasttext(self, run, name, tmp_path):
        pytest.importorskip("fasttext")
        peer = peers.FastText(*workload(name)[:2], tmp_path, epoch=1)  # more would not change its speed
        tokenised = peers.tokenise(workload(name).texts)
        run("fastText", lambda: peer.model.predict(tokenised), labels=None)


@pytest.mark.parametrize("name", [name for name in names() if name.endswith(("comments", "short", "file"))])
class TestOneTextAtATime:
    @pytest.mark.parametrize("which", ["trained", "bundled"])
    def test_fastsent(self, measure, name, which):
        texts = workload(name).texts

        def loop(model):
            return [fastsent.classify([text], model) for text in texts]

        measure(
            f"{name}, one call a text",
            f"fastsent, {which}",
            loop,
            setup=lambda: cold(which, name),
            calls=len(texts),
        )

    def test_fasttext(self, measure, name, fasttext):
        predict, texts = fasttext(name).model.predict, peers.tokenise(workload(name).texts)
        measure(
            f"{name}, one call a text",
            "fastText",
            lambda: [predict(text) for text in texts],
            calls=len(texts),
        )


@pytest.mark.parametrize("code", ["import fastsent; fastsent.classify(['Odličan film!'])", "import numpy"])
def test_new_process(measure, code):
    system = "import numpy" if code == "import numpy" else "fastsent, first answer"
    measure(
        "new process", system, lambda: subprocess.run([sys.executable, "-c", code], check=True), rounds=25
    )
