import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from fastsent.training.measures import AVERAGES, MEASURES, ClassCounts, Measure, confusion_of


@pytest.mark.parametrize("average", [*AVERAGES, None])
def test_stacked_measures_equal_those_of_scikit_learn(average):
    rng = np.random.default_rng(0)
    true, answers, weights = rng.integers(4, size=60), rng.integers(3, size=(5, 60)), rng.random(60)
    stack = np.array([confusion_of(true, predicted, 4, weights) for predicted in answers])
    for place, predicted in enumerate(answers):
        options = {"average": average, "sample_weight": weights, "zero_division": 0}
        expected = precision_recall_fscore_support(true, predicted, **options)
        counts = ClassCounts.of_codes(true, predicted, 4, weights)
        for name, value in zip(MEASURES, expected, strict=False):
            np.testing.assert_allclose(Measure(name, average).of_confusion(stack)[place], value)
            np.testing.assert_allclose(Measure(name, average).of_counts(counts), value)
