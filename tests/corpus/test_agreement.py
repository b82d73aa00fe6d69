from math import isnan

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import cohen_kappa_score

from fastsent import agreement
from fastsent.corpus.annotation import PairAgreement


def from_confusions(matrix):
    cells = [(i, j) for (i, j), count in np.ndenumerate(matrix) for _ in range(count)]
    return agreement(np.array(cells))


def test_kappa_and_its_variance_match_fleiss_cohen_and_everitt():
    # Their 1969 example: kappa .429, with variance .002885.
    pair = from_confusions([[106, 10, 4], [22, 28, 10], [2, 12, 6]]).pairs[1, 2]
    low, high = pair.interval
    assert (pair.items, pair.observed, round(pair.kappa, 3), pair.band) == (200, 0.7, 0.429, "moderate")
    assert ((high - low) / 2 / 1.959964) ** 2 == pytest.approx(0.002885, abs=5e-7)


def test_alpha_matches_krippendorffs_example_with_missing_values():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units, nominal alpha .743.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    result = agreement(*map(list, observers), missing=["."])
    assert (round(result.alpha, 3), result.missing) == (0.743, 7)
    assert "Krippendorff's alpha (nominal): 0.743" in str(result)


@pytest.mark.parametrize("seed", range(5))
def test_each_pair_is_scored_on_the_items_both_labelled(seed):
    generator = np.random.default_rng(seed)
    truth = generator.integers(4, size=(200, 1))
    table = np.where(generator.random((200, 3)) < 0.6, truth, generator.integers(4, size=(200, 3))) * 1.0
    table[generator.random(table.shape) < 0.2] = np.nan
    result = agreement(table)
    assert list(result.pairs) == [(1, 2), (1, 3), (2, 3)]
    for (a, b), pair in result.pairs.items():
        both = pd.DataFrame(table)[[a - 1, b - 1]].dropna().to_numpy()
        assert pair.items == len(both)
        assert pair.kappa == pytest.approx(cohen_kappa_score(*both.T))


@pytest.mark.parametrize(("annotators", "labels"), [(3, 2), (5, 7), (30, 40)])
def test_alpha_matches_nltk(annotators, labels):
    task = pytest.importorskip("nltk.metrics.agreement").AnnotationTask
    generator = np.random.default_rng(annotators)
    shape = (150, annotators)
    truth, noise = generator.integers(labels, size=(150, 1)), generator.integers(labels, size=shape)
    table = np.where(generator.random(shape) < 0.6, truth, noise) * 1.0
    table[generator.random(shape) < 0.4] = np.nan
    given = [(who, item, label) for (item, who), label in np.ndenumerate(table) if not isnan(label)]
    assert agreement(table).alpha == pytest.approx(task(given).alpha(), abs=1e-12)


def test_the_interval_covers_the_true_kappa_as_often_as_it_says():
    generator = np.random.default_rng(0)
    covered = 0
    for _ in range(400):
        first, other = generator.choice(3, (2, 300), p=[0.6, 0.3, 0.1])
        second = np.where(generator.random(300) < 0.5, first, other)  # copying half the time: kappa is 0.5
        low, high = agreement(first, second, confidence=0.9).pairs[1, 2].interval
        covered += low < 0.5 < high
    assert covered / 400 == pytest.approx(0.9, abs=0.04)


def test_disagreements_are_directed_within_a_pair_and_pooled_over_all():
    result = agreement({"x": list("aabbcc"), "y": list("bbabca"), "z": list("aabbcc")})
    assert result.pairs["x", "y"].disagreements == [("a", "b", 2), ("b", "a", 1), ("c", "a", 1)]
    assert result.disagreements == [("a", "b", 6), ("a", "c", 2)]


def test_bands_follow_the_printed_kappa():
    kappas = [-0.5, 0.199, 0.2, 0.39999999, 0.6, 0.799, 0.8, 1]
    bands = ["poor", "poor", "fair", "moderate", "good", "good", "very good", "very good"]
    assert [PairAgreement(1, 1, kappa, (0, 1), []).band for kappa in kappas] == bands


@pytest.mark.parametrize(
    "make", [pd.DataFrame, lambda d: pd.DataFrame(d, dtype="string"), pl.DataFrame, pa.table]
)
def test_tables_give_the_same_result_as_a_dict(make):
    table = {"a": ["x", "y", None, "x"], "b": ["x", "y", "y", "y"]}
    assert agreement(make(table)) == agreement(table)


def test_spellings_of_a_label_agree():
    result = agreement(["Pos", "+1", "-1", "2", ""], [" pos", "\ufeff1", -1, "2.0", "pos"])
    assert (result.pairs[1, 2].kappa, result.labels, result.missing) == (1, ["Pos", "+1", "-1", "2"], 1)


def test_one_label_throughout_is_undefined_rather_than_perfect():
    result = agreement(["a", "a", "b"], ["a", "a", None], ["a", "a", None])
    assert isnan(result.alpha)
    assert isnan(result.pairs[1, 2].kappa)
    assert "undefined" in str(result)


def test_annotators_who_share_no_item_form_no_pair():
    result = agreement(["a", "b", None, None], [None, None, "a", "b"], ["a", "b", "a", "b"])
    assert (list(result.pairs), result.alpha) == ([(1, 3), (2, 3)], 1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ([[["a", "b"], ["a", "a"]]], TypeError, "which labels are whose"),
        (["ab", "ab"], TypeError, "single str"),
        ([{"a": [1]}], ValueError, "2 to 200 annotators"),
        ([np.zeros((2, 5000))], ValueError, "not 5000"),
        ([[1, 2], [1]], ValueError, "from 1 to 2 labels"),
        ([[1, None], [None, 1]], ValueError, "No item has labels from two"),
        ([[], []], ValueError, "No item has labels from two"),
        ([{"a": [1] * 2000, "id": range(2000)}], ValueError, "column 'id' hold texts or ids"),
        ([pd.DataFrame([[1, 1]], columns=["a", "a"])], ValueError, "a name of their own"),
    ],
)
def test_unusable_input_is_explained(arguments, error, message):
    with pytest.raises(error, match=message):
        agreement(*arguments)
