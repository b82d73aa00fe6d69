import random
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fastsent import balance
from tests.corpus import pairing_reference as reference


def texts_of(lengths):
    return ["reč, " * length for length in lengths]


def run(*reviews, **options):
    """Balance reviews given as (length, source, score)."""
    lengths, sources, scores = zip(*reviews, strict=True)
    return balance(texts_of(lengths), sources=sources, scores=scores, **{"scale": 10} | options)


def random_reviews(seed, sizes):
    """Coarse lengths make ties and exact limits common; wide ones force many rounds of relaxing."""
    generator = random.Random(seed)
    step, steps = generator.choice([(1, 8), (25, 12), (50, 30), (1, 400), (7, 200)])
    sites = generator.choice([1, 2, 5])
    bands = [(1, 4), (5, 6), (7, 10)]
    scores = [generator.randint(*band) for band, size in zip(bands, sizes, strict=True) for _ in range(size)]
    generator.shuffle(scores)
    return [(step * generator.randint(1, steps), generator.randrange(sites), score) for score in scores]


def by_band(reviews):
    listed = [reference.Review(row, *review) for row, review in enumerate(reviews)]
    return [[r for r in listed if low <= r.score <= high] for low, high in [(1, 4), (5, 6), (7, 10)]]


@pytest.mark.parametrize("sizes", [(20, 0, 25), (20, 22, 45), (12, 60, 60), (15, 15, 15)])
def test_pairing_matches_a_literal_reading_of_the_paper(sizes):
    for seed in range(100):
        reviews = random_reviews(seed, sizes)
        negative, neutral, positive = by_band(reviews)
        expected = reference.groups(negative, positive, neutral)
        result = run(*reviews)
        assert result.groups.tolist() == expected
        assert set(result.unpaired) == {r.row for r in negative} - {group[0] for group in expected}


def test_a_smallest_positive_class_takes_the_negative_ones_place():
    for seed in range(50):
        reviews = random_reviews(seed, (40, 25, 15))
        negative, neutral, positive = by_band(reviews)
        assert run(*reviews).groups[:, ::-1].tolist() == reference.groups(positive, negative, neutral)


def test_a_smallest_neutral_class_gets_as_many_inverse_pairs_as_exist():
    outcomes = set()
    for seed in range(100):
        reviews = random_reviews(seed, (12, 9, 13))
        result = run(*reviews)
        scores = Counter(score for _, _, score in reviews)
        possible = min(9, sum(min(scores[s], scores[11 - s]) for s in range(1, 5)))
        assert (len(set(result.indices)), len(result.unpaired)) == (3 * possible, 9 - possible)
        assert (result.scores[result.groups[:, [0, 2]]].sum(axis=1) == 11).all()
        assert set(result.labels[result.unpaired]) <= {"neutral"}
        outcomes.add(possible == 9)
    assert outcomes == {True, False}


def test_a_smallest_neutral_class_sets_the_source_and_length():
    others = [(length, site, score) for site in "ab" for length in (50, 400) for score in (2, 9)]
    assert run((390, "b", 5), *others).groups.tolist() == [[7, 0, 8]]


def test_without_scores_every_class_is_matched_to_the_smallest():
    for seed in range(50):
        reviews = random_reviews(seed, (30, 10, 20))
        lengths, sources, scores = zip(*reviews, strict=True)
        large, small, medium = by_band(reviews)
        result = balance(texts_of(lengths), [(s > 4) + (s > 6) for s in scores], sources=sources)
        found = dict(zip(result.classes, result.groups.T.tolist(), strict=True))
        for label, others in ((0, large), (2, medium)):
            pairs = reference.pair_up(small, others)
            assert found[label] == [pairs[review].row for review in small]


@pytest.mark.parametrize(
    ("own", "other", "winner"),
    [(599, 500, "own"), (600, 599, "other"), (649, 600, "own"), (650, 649, "other"), (401, 500, "own")],
)
def test_the_source_is_relaxed_first_and_returns_with_each_wider_limit(own, other, winner):
    result = run((500, "a", 3), (own, "a", 8), (other, "b", 8), (500, "a", 7))
    assert result.groups.tolist() == [[0, 1 if winner == "own" else 2]]


def test_the_text_with_fewer_candidates_chooses_first():
    assert run((200, "a", 1), (110, "a", 1), (200, "a", 10), (290, "a", 10)).groups.tolist() == [
        [0, 3],
        [1, 2],
    ]


def test_a_tie_evens_out_the_total_lengths():
    result = run((10, "a", 1), (50, "a", 2), (15, "a", 10), (55, "a", 9), (45, "a", 9))
    assert result.after.tokens == {"negative": 60, "positive": 60}


def test_neutral_partners_alternate_even_when_one_score_is_nearer():
    result = run(*[(10, "a", 1), (10, "a", 10)] * 4, *[(10, "a", 6), (90, "a", 5)] * 4)
    assert result.after.by_score[5]["neutral"] == result.after.by_score[6]["neutral"] == 2


def test_texts_without_an_inverse_are_reported():
    result = run((5, "a", 1), (5, "a", 2), (5, "a", 9), (5, "a", 9), (5, "a", 5), (5, "a", 6))
    assert (result.groups.tolist(), result.unpaired.tolist()) == ([[1, 4, 2]], [0])
    assert "No partner was left for 1 of the smallest class: 1 scored 1." in str(result)


def test_nothing_to_pair_gives_an_empty_result_and_a_report():
    result = run((5, "a", 2), (5, "a", 10))
    assert (result.groups.shape, result.unpaired.tolist()) == ((0, 2), [0])
    assert "Kept 0 of 2 texts" in str(result)


def test_whole_stars_mirror_one_with_five():
    result = run(*[(5, "a", stars) for stars in (1, 2, 4, 4, 5)], scale=5)
    assert result.groups.tolist() == [[0, 4], [1, 2]]


def test_rows_that_lack_a_score_or_a_source_pair_with_their_like():
    labels = ["bad", "bad", "good", "good", "good"]
    result = balance(["x"] * 5, labels, scores=[None, 2, 9, 9, None], sources=["a", None, "a", "", "a"])
    assert result.groups.tolist() == [[0, 4], [1, 3]]


def test_classes_can_be_left_out():
    reviews = [(5, "a", score) for score in (8, 5, 3, 6, 8)]
    polar = run(*reviews, classes=["Positive", "negative"])
    assert (polar.classes, polar.groups.tolist()) == (["negative", "positive"], [[2, 0]])
    assert polar.labels.tolist() == ["positive", None, "negative", None, "positive"]
    assert run(*reviews, classes=["neutral", "positive"]).groups.tolist() == [[1, 0], [3, 4]]


def test_labels_keep_their_type_and_are_ordered_by_score():
    result = balance(["x"] * 5, [True, True, False, True, False], scores=[10, 6, 5, 9, 2])
    assert (result.classes, result.groups.tolist()) == ([False, True], [[2, 1], [4, 3]])
    assert result.labels[0] is True


@pytest.mark.parametrize(
    "make", [iter, np.array, pd.Series, pl.Series, pa.array, lambda v: pa.chunked_array([v])]
)
def test_any_kind_of_column_gives_the_same_result(make):
    lengths, sources, scores = map(list, zip(*random_reviews(0, (10, 15, 30)), strict=True))
    texts = texts_of(lengths)
    result = balance(make(texts), sources=make(sources), scores=make(scores), scale=10)
    assert str(result) == str(balance(texts, sources=sources, scores=scores, scale=10))


def test_random_undersampling_keeps_the_smallest_class_and_follows_its_seed():
    reviews = random_reviews(0, (30, 10, 50))
    first, again, other = (run(*reviews, method="random", random_state=seed) for seed in (1, 1, 2))
    assert first.after.texts == {"negative": 10, "neutral": 10, "positive": 10}
    assert (len(set(first.indices)), len(first.unpaired)) == (30, 0)
    assert first.indices.tolist() == again.indices.tolist() != other.indices.tolist()


def test_the_report_counts_as_the_papers_tables_do():
    texts = ["loš, loš film!", "dobar film", "baš dobar film ...", "sjajno"]
    result = balance(texts, scores=["2/10", 9, 9, 7], sources=["a", "b", "a", "b"])
    before, after = result.before, result.after
    assert before.tokens == {"negative": 3, "positive": 6}
    assert before.mean_length == {"negative": 3, "positive": 2}
    assert (before.vocabulary, before.total_vocabulary) == ({"negative": 2, "positive": 4}, 5)
    assert before.by_source == {"a": {"negative": 1, "positive": 1}, "b": {"negative": 0, "positive": 2}}
    assert after.by_source == {"a": {"negative": 1, "positive": 1}}
    assert after.by_score == {2: {"negative": 1, "positive": 0}, 9: {"negative": 0, "positive": 1}}
    assert ["Tokens", "3", "6", "9"] in [line.split() for line in str(before).splitlines()]


@pytest.mark.parametrize("clue", ["source", "length"])
def test_pairing_removes_a_bias_that_random_undersampling_keeps(clue):
    generator = np.random.default_rng(0)
    labels = np.arange(6000) >= 600
    marked = generator.random(6000) < np.where(
        labels, 0.2, 0.8
    )  # guessing by the mark is right 80% of the time
    sources = marked if clue == "source" else generator.integers(2, size=6000)
    texts = texts_of(generator.integers(1, 20, 6000) + 30 * marked * (clue == "length"))
    paired, drawn = (balance(texts, labels, sources=sources, method=m) for m in ("paired", "random"))
    for report in (paired.before, drawn.after):
        expected = {"source": 0.5, "length": 0.5, clue: 0.8, "source and length": 0.8}
        assert report.predictability == pytest.approx(expected, abs=0.04)
    assert list(paired.after.predictability.values()) == pytest.approx([0.5] * 3, abs=0.01)


def test_a_source_for_every_text_predicts_nothing_and_prints_briefly():
    report = balance(["x"] * 500, [0, 1] * 250, sources=range(500)).before
    assert report.predictability["source"] == 0.5
    assert "480 more sources" in str(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs labels, or scores"),
        ({"labels": ["a"] * 4}, "two classes or more. The classes are: 'a'"),
        ({"labels": ["a", "b"]}, "4 texts but 2 labels"),
        ({"labels": ["a", "b", None, "a"]}, "Text 3 has no label"),
        ({"scores": [1, 10, 9, ""]}, "Text 4 has no score"),
        ({"labels": list("abcd"), "scores": [1, 4, 7, 10]}, "two or three classes"),
        ({"labels": list("abab"), "classes": ["a", "c"]}, "no class 'c'"),
        ({"labels": list("abab"), "scale": 5}, "no scores"),
        ({"labels": list("abab"), "method": "smote"}, "'paired' or 'random'"),
    ],
)
def test_unusable_input_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        balance(["x"] * 4, **options)


def test_ids_in_place_of_labels_are_refused():
    with pytest.raises(ValueError, match="2,000 classes"):
        balance(["x"] * 2000, range(2000))
