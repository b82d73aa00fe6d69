import numpy as np
import pytest

from fastsent.corpus.ratings import convert_ratings

OUT_OF_TEN = {7: 7, "7+": 7, "7-": 7, 7.5: 7, "7,5": 7, " 7.5 ": 7, "7½": 7, 0: 1, "0,5": 1, "10.0": 10}
OUT_OF_FIVE = {4: 8, "4+": 9, "4-": 7, "4 −": 7, "3,5": 7, "3½": 7, "½": 1, "5+": 10, "1-": 1, 0: 1, "0+": 1}
STATED = {"7/10": 7, "7,5 / 10": 7, "4/10": 4, "4/5": 8, "4+/5": 9, "3 od 5": 6, "8 Out Of 10": 8, "0/5": 1}


@pytest.mark.parametrize(
    ("scale", "expected"), [(10, OUT_OF_TEN), (5, OUT_OF_FIVE), (None, STATED), (5, STATED), (10, STATED)]
)
def test_ratings_convert_as_in_the_paper(scale, expected):
    assert convert_ratings(list(expected), scale).tolist() == list(expected.values())


def test_absent_ratings_are_zero():
    assert convert_ratings([None, np.nan, " ", 8]).tolist() == [0, 0, 0, 8]


def test_each_source_has_its_own_scale():
    scores = convert_ratings([4, 4, "4+", 4], {"YC.rs": 5}, ["yc.rs", "popboks.com", "yc.rs ", None])
    assert scores.tolist() == [8, 4, 9, 4]


def test_a_source_that_never_passes_five_is_not_guessed():
    with pytest.raises(ValueError, match=r"No rating from 'yc\.rs' is above 5.*scale=\{'yc\.rs': 5\}"):
        convert_ratings([4, 5, 4, 9], sources=["yc.rs", "yc.rs", "popboks.com", "popboks.com"])
    with pytest.raises(ValueError, match="No rating is above 5"):
        convert_ratings([1, 5, "9/10"])


@pytest.mark.parametrize("rating", ["good", -1, "7/100", "7-8", "2016-07-10", True, float("inf"), "4++"])
def test_an_unknown_form_is_named(rating):
    with pytest.raises(ValueError, match=r"\(text 2\) is not understood"):
        convert_ratings([8, rating], 10)


@pytest.mark.parametrize(
    ("ratings", "scale", "message"),
    [
        ([11], 10, "above its scale of 10"),
        ([6], 5, "above its scale of 5"),
        (["6/5"], None, "above its scale of 5"),
        ([3], 4, "must be 5 or 10"),
        ([3], {"nowhere": 5}, "no text has that source"),
    ],
)
def test_impossible_scales_are_refused(ratings, scale, message):
    with pytest.raises(ValueError, match=message):
        convert_ratings(ratings, scale)


def test_ratings_as_spreadsheets_and_other_keyboards_write_them():
    assert convert_ratings(["2E+00", "1.00e1", "７"]).tolist() == [2, 10, 7]
