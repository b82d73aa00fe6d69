import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import fastsent


@pytest.fixture
def example():
    """The names that the example in the docs defines."""
    page = (Path(__file__).parents[2] / "docs/composition.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names


def test_the_union_holds_ngrams_vectors_and_counts(example):
    texts = ["A great, dull film", "nothing known"]
    rows = example["features"].transform(texts).toarray()
    ngrams = fastsent.Vectorizer(language="english").fit(example["texts"]).transform(texts).toarray()
    np.testing.assert_allclose(rows, np.hstack([ngrams, [[0, 0.2, 1], [0, 0, 0]]]))


def test_vectors_decide_for_words_unseen_in_training(example):
    assert example["pipeline"].predict(["Superb!", "Tedious."]).tolist() == ["pos", "neg"]


def test_the_union_can_be_tuned_and_feed_nbsvm(example):
    vectors = make_pipeline(example["features"]["vectors"], MinMaxScaler(clip=True))
    pipeline = make_pipeline(example["features"].set_params(vectors=vectors), fastsent.NBSVM())
    search = GridSearchCV(pipeline, {"featureunion__ngrams__ngram_range": [(1, 1), (1, 2)]}, cv=2)
    search.fit(example["texts"] * 2, [1, 1, 0, 0] * 2)
    assert search.predict(["great", "dull"]).tolist() == [1, 0]
