import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

from fastsent.features.tags import as_labels, encode_tags, has_several_labels, tuples_of

MATRIX = [[1, 1, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([["b", "a", "b"], ("c",), set()], ["a", "b", "c"]),
        (pd.Series([np.array([5, 2]), [9], []]), [2, 5, 9]),
        (MATRIX, [0, 1, 2]),
        (np.array(MATRIX, bool), [0, 1, 2]),
        (csr_matrix(MATRIX), [0, 1, 2]),
        (pd.DataFrame(MATRIX, columns=["z", "x", "y"]), ["z", "x", "y"]),
    ],
)
def test_every_form_gives_the_same_indicator(labels, classes):
    assert has_several_labels(as_labels(labels))
    found, indicator = encode_tags(labels, 3)
    assert (found.tolist(), indicator.toarray().tolist()) == (classes, MATRIX)
    assert tuples_of(indicator, found).tolist() == [tuple(classes[:2]), (classes[2],), ()]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (MATRIX, ["x", "y", "z"]),
        (csr_matrix(MATRIX), ["x", "y", "z"]),
        (pd.DataFrame(MATRIX, columns=["z", "x", "y"]), ["z", "x", "y"]),
        ([[0, 1], [2], []], [0, 1, 2]),
    ],
)
def test_only_a_matrix_without_names_takes_the_trained_ones(labels, classes):
    assert encode_tags(labels, 3, np.array(["x", "y", "z"], object))[0].tolist() == classes


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([["a"], "b", []], r"labels\[1\] is 'b'"),
        ([["a", "b"], [], [None]], r"labels\[2\] is missing"),
        ([["a"], ["b"]], "3 texts but labels for 2"),
        (np.full((3, 2), 0.5), "only 0 and 1"),
    ],
)
def test_wrong_labels_are_named(labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        encode_tags(labels, 3)
