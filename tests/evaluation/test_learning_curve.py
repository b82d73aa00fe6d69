import numpy as np
import pytest

import fastsent
from fastsent import Classifier
from fastsent.evaluation.dataset import dataset_of
from fastsent.evaluation.learning import LearningCurve, smaller_training_sets

from .reviews import reviews

QUICK = Classifier(calibration=None)
SMALL = {"folds": 5, "repeats": 2, "n_jobs": 1}


@pytest.mark.parametrize(("signal", "helps", "answer"), [(0.1, True, "Yes."), (0.9, False, "Probably not.")])
def test_the_curve_says_whether_more_labels_would_help(signal, helps, answer):
    texts, labels = reviews(500, 4, signal=signal)
    result = fastsent.cross_validate(QUICK, texts, labels, learning_curve=True, **SMALL)
    curve = result.learning_curve
    assert curve.sizes.tolist() == [25, 50, 100, 200, 400]
    assert (
        curve.scores[-1].tolist()
        == fastsent.cross_validate(QUICK, texts, labels, **SMALL).scores.ravel().tolist()
    )
    assert curve.more_labels_help is helps
    assert f"Would more labels help? {answer}" in str(result)
    assert result.to_dict()["learning_curve"]["more_labels_help"] is helps


def test_more_random_labels_are_not_promised_to_help():
    for seed in range(3):
        result = fastsent.cross_validate(
            QUICK, *reviews(200, seed=seed, signal=0), learning_curve=True, **SMALL
        )
        assert not result.learning_curve.more_labels_help


def test_smaller_sets_nest_and_keep_groups_whole_and_every_class():
    texts, labels = reviews(200)
    labels[:2] = ["rare"] * 2
    data, rows = dataset_of(texts, labels, np.arange(200) // 2, True), np.arange(160)
    for smaller in smaller_training_sets(data, rows, 4, seed=0):
        assert set(smaller) < set(rows)
        assert set(np.bincount(smaller // 2)) <= {0, 2}
        assert set(data.labels(smaller)) == {"c0", "c1", "rare"}
        rows = smaller


def test_a_fixed_split_has_a_curve_too():
    split = {"train": reviews(400, 4), "test": reviews(400, 4, seed=1)}
    curve = fastsent.evaluate(QUICK, **split, learning_curve=True).learning_curve
    assert curve.means[-1] == fastsent.evaluate(QUICK, **split).mean
    assert curve.interval[0] < curve.means[-1] - curve.means[-3] < curve.interval[1]
    assert curve.more_labels_help


def test_a_checkpoint_keeps_the_curve(tmp_path):
    options = {"learning_curve": True, "checkpoint": tmp_path / "run", **SMALL}
    first, second = (fastsent.cross_validate(QUICK, *reviews(80), **options).to_dict() for _ in range(2))
    assert first == second
    with pytest.raises(ValueError, match="differs in: learning_curve"):
        fastsent.cross_validate(QUICK, *reviews(80), **options | {"learning_curve": False})


def test_one_flat_doubling_within_the_noise_does_not_put_users_off_labelling():
    sizes, scores = np.array([35, 70, 140]), np.array([[0.35], [0.45], [0.45]])
    assert LearningCurve(sizes, scores, (-0.01, 0.2)).more_labels_help is None
    assert LearningCurve(sizes, scores, (0.09, 0.11)).more_labels_help is False


@pytest.mark.filterwarnings("error")
def test_the_curve_s_small_fits_do_not_warn_that_they_would_decline_everything():
    careful = Classifier(min_precision=0.97, word_vectors=None)
    settings = {"folds": 2, "repeats": 1, "n_jobs": 1, "learning_curve": True}
    result = fastsent.cross_validate(careful, *reviews(240, 4, signal=0.9), **settings)
    assert result.learning_curve.sizes[0] <= 30  # too few to support that precision
