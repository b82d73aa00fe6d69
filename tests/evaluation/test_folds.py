import numpy as np
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import model_selection
from sklearn.dummy import DummyClassifier

import fastsent

from .reviews import reviews


def folds_of(texts, labels, groups=None, **options):
    fold_of = np.full(len(texts), -1)
    for fold, (train, test) in enumerate(fastsent.Folds(**options).split(texts, labels, groups)):
        assert sorted([*train, *test]) == list(range(len(texts)))
        assert (fold_of[test] == -1).all()
        fold_of[test] = fold
    return fold_of


@settings(max_examples=40)
@given(st.lists(st.integers(5, 40), min_size=2, max_size=5), st.integers(2, 5), st.integers(0, 99))
def test_each_class_and_the_whole_are_spread_evenly(sizes, folds, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    fold_of = folds_of(list(map(str, range(len(labels)))), labels, folds=folds, random_state=seed)
    for rows in [labels >= 0, *(labels == label for label in range(len(sizes)))]:
        assert np.ptp(np.bincount(fold_of[rows], minlength=folds)) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_the_folds_stay_stratified(seed):
    rng = np.random.default_rng(seed)
    labels, groups = (rng.random(2000) < 0.2).astype(int), (rng.random(2000) ** 2 * 150).astype(int)
    fold_of = folds_of(list(map(str, range(2000))), labels, groups, folds=5, random_state=seed)
    assert len(set(zip(groups, fold_of, strict=True))) == len(set(groups))
    for label in (0, 1):
        shares = np.bincount(fold_of[labels == label]) / np.sum(labels == label)
        np.testing.assert_allclose(shares, 0.2, atol=0.02)


def test_copies_share_a_fold_and_join_their_groups():
    texts, labels = reviews(60)
    texts[30:] = [f" {text.upper()}\n" for text in texts[:30]]
    fold_of = folds_of(texts, labels, folds=5)
    assert (fold_of[:30] == fold_of[30:]).all()
    fold_of = folds_of(texts, labels, folds=5, group_duplicates=False)
    assert (fold_of[:30] != fold_of[30:]).any()
    fold_of = folds_of(texts, labels, [f"g{i}" if i < 30 else f"h{i // 2}" for i in range(60)], folds=5)
    assert (fold_of[0:30:2] == fold_of[1:30:2]).all()


def test_repeats_differ_even_where_every_group_has_its_own_size():
    groups = np.repeat(np.arange(12), np.arange(12) * 2 + 10)
    splits = fastsent.Folds(3, repeats=4).split(
        list(map(str, range(len(groups)))), np.arange(len(groups)) % 2, groups
    )
    assert len({tuple(test) for _, test in splits}) > 9


def test_a_class_smaller_than_the_folds_is_named():
    texts, labels = reviews(40)
    with pytest.raises(ValueError, match=r"Class 'rare' has 3 text\(s\), too few for folds=10"):
        fastsent.cross_validate(fastsent.Classifier(), texts, ["rare"] * 3 + labels[3:])
    with pytest.raises(ValueError, match=r"Class 'neg' has 20 text\(s\) in 1 group"):
        fastsent.cross_validate(fastsent.Classifier(), ["good", "bad"] * 20, ["pos", "neg"] * 20)
    with pytest.raises(ValueError, match=r"Class 'rare' .* in a training set, too few for inner_folds=5"):
        fastsent.cross_validate(
            fastsent.Classifier(), texts, ["rare"] * 4 + labels[4:], {"C": [1, 2]}, 2, n_jobs=1
        )


def test_a_group_that_is_missing_is_named():
    texts, labels = reviews(40)
    with pytest.raises(ValueError, match=r"groups\[39\] is missing"):
        folds_of(texts, labels, [*range(39), float("nan")])
    with pytest.raises(ValueError, match="40 texts but 2 groups"):
        folds_of(texts, labels, [1, 2])


def test_copies_in_any_spelling_share_a_fold():
    spellings = [
        "Odličan film, đače!",
        "ОДЛИЧАН ФИЛМ, ЂАЧЕ!",
        "odlican  film , djace!\u200b",
        "Odlic\u030can film, đače!",
    ]
    texts = [f"{text} {n}" for n in range(12) for text in spellings]
    for _, test in fastsent.Folds(3).split(texts, [0] * 24 + [1] * 24):
        assert set(np.bincount(test // 4).tolist()) == {0, 4}


def test_groups_reach_the_folds_under_metadata_routing():
    (texts, labels), groups = reviews(40), np.arange(40) // 4
    with sklearn.config_context(enable_metadata_routing=True):
        found = model_selection.cross_validate(
            DummyClassifier(),
            texts,
            labels,
            cv=fastsent.Folds(5),
            params={"groups": groups},
            return_indices=True,
        )
    expected = [test.tolist() for _, test in fastsent.Folds(5).split(texts, labels, groups)]
    assert [test.tolist() for test in found["indices"]["test"]] == expected
