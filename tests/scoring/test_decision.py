import numpy as np
import pytest
from scipy.special import expit, softmax

from fastsent.scoring.decision import Decision

SCORES = np.array([[0.2, 0.1, -1.0], [-3.0, 0.0, 0.0], [900.0, -900.0, 0.5]])


def test_probabilities_are_softmax_or_sigmoids():
    assert np.allclose(Decision(2).probabilities(SCORES), softmax(2 * SCORES, axis=1))
    assert np.allclose(Decision(2).probabilities(SCORES[:, :1])[:, 1], expit(2 * SCORES[:, 0]))
    assert np.allclose(Decision(2, is_multi_label=True).probabilities(SCORES), expit(2 * SCORES))


def test_offsets_move_the_label_and_leave_the_probabilities():
    moved = Decision(2, np.array([0, 0, 1.5]))
    assert Decision(2).codes(SCORES).tolist() == [0, 1, 0]
    assert moved.codes(SCORES).tolist() == [2, 2, 0]
    assert np.array_equal(moved.probabilities(SCORES), Decision(2).probabilities(SCORES))
    assert Decision(2, np.array([-0.2])).codes(SCORES[:, :1]).tolist() == [0, 0, 1]


def test_each_of_several_labels_has_its_own_cut():
    decision = Decision(1, np.array([0, -0.5]), is_multi_label=True)
    assert decision.codes(SCORES[:, [0, 2]]).tolist() == [[True, False], [False, False], [True, False]]
    assert (decision.count_scores(2), Decision(1).count_scores(2)) == (2, 1)


def test_sureness_is_that_of_the_chosen_label():
    decision = Decision(2, np.array([0, 0, 1.5]), min_probability=0.4)
    sure = decision.are_sure(decision.codes(SCORES), decision.probabilities(SCORES))
    assert sure.tolist() == [False, True, True]


@pytest.mark.parametrize("arguments", [(0,), (np.nan,), (1, [np.inf]), (1, None, 1.5), (1, None, 0, "no")])
def test_impossible_decisions_are_refused(arguments):
    with pytest.raises((ValueError, TypeError)):
        Decision(*arguments)
