"""Large default fits on long texts lose their least useful n-grams."""

import numpy as np
import pytest

import fastsent
from benchmarks.generated import generate
from fastsent.features.counts import kinds_of
from fastsent.scoring.table import unpack_table
from fastsent.training import pruning


def count_kinds(classifier):
    return np.bincount(kinds_of(unpack_table(classifier.model_.contents.table, 1)[0]).astype(int))


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(pruning, "N_KEPT", 500)


@pytest.mark.usefixtures("low_limits")
def test_only_pairs_go_and_the_scores_keep_their_scale():
    data, unseen = generate(200, 200), generate(100, 200, seed=1)[0]
    pruned = fastsent.Classifier(word_vectors=None).fit(*data)
    whole = fastsent.Classifier(word_vectors=None, min_count=(1, 2)).fit(*data)
    expected = count_kinds(whole)
    assert expected[2] > 1000
    expected[2] = 500
    assert np.array_equal(count_kinds(pruned), expected)
    assert pruned.coef_.shape == whole.coef_.shape
    np.testing.assert_allclose(pruned.decision_function(unseen), whole.decision_function(unseen), rtol=0.2)


@pytest.mark.usefixtures("low_limits")
def test_short_texts_keep_every_pair():
    automatic, chosen = (
        count_kinds(fastsent.Classifier(word_vectors=None, min_count=min_count).fit(*generate(200, 20)))
        for min_count in ("auto", 1)
    )
    assert automatic[2] == chosen[2] > 1000
