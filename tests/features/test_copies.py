import random

import numpy as np
import pytest

from fastsent.features.copies import group_copies, sketch

WORDS = [f"{a}{b}{c}" for a in "bdgklmnprstvz" for b in "aeiou" for c in ("la", "no", "mi", "š", "te", "ru")]


def sentences(n, shortest, longest, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(shortest, longest))) for _ in range(n)]


def groups_of(texts):
    return group_copies(sketch(texts)).tolist()


def with_word(text, place, word):
    words = text.split()
    words[place % len(words)] = word
    return " ".join(words)


def test_spelling_does_not_tell_texts_apart():
    spellings = [
        "Odličan film, đače!",
        "ОДЛИЧАН ФИЛМ, ЂАЧЕ",
        "odlican  film djace?\u200b",
        "Odlic\u030can film đače 😀",
    ]
    assert groups_of([*spellings, "film odličan, đače!"]) == [0, 0, 0, 0, 4]


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda text, row: f"{text}.",
        lambda text, row: f'"{text.upper()}"!!',
        lambda text, row: f"{text} https://t.co/a{row}?b=c",
        lambda text, row: f"www.site{row}.rs/vest {text}",
        lambda text, row: f"RT {text}",
        lambda text, row: f"RT @ana_{row}: {text}",
        lambda text, row: f"{text} via @ana{row}",
        lambda text, row: f"{text}\n--\nSent from my phone, so please forgive any mistakes that I have made",
        lambda text, row: f"Forwarded message: {text}",
    ],
)
def test_marks_links_and_signatures_make_copies_of_texts_of_any_length(copy_of):
    texts = sentences(200, 3, 20)
    assert groups_of(texts + list(map(copy_of, texts, range(200)))) == [*range(200)] * 2


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda text, row: with_word(text, row, "zebra"),
        lambda text, row: with_word(text, row, ""),
        lambda text, row: with_word(text, row, "two words"),
        lambda text, row: f"{text} - user{row} #tag{row}",
    ],
)
def test_a_small_edit_to_a_long_text_makes_a_copy(copy_of):
    texts = sentences(200, 9, 200)
    assert groups_of(texts + list(map(copy_of, texts, range(200)))) == [*range(200)] * 2


@pytest.mark.parametrize("end", ["…", "... https://t.co/x", ""])
def test_a_text_that_was_cut_short_is_a_copy(end):
    texts = sentences(200, 30, 300)
    assert groups_of(texts + [text[:77] + end for text in texts]) == [*range(200)] * 2


def test_texts_that_only_open_alike_are_distinct():
    (opening,), endings = sentences(1, 8, 8), [*sentences(1, 4, 4, seed=1), *sentences(1, 40, 40, seed=2)]
    assert groups_of([f"{opening} {ending}" for ending in endings]) == [0, 1]


def test_short_texts_that_differ_in_a_word_are_distinct():
    texts = [
        "good",
        "not good",
        "very good",
        "good film",
        "not a good film",
        "a good film",
        "😀",
        "😡",
        ":)",
        ":(",
    ]
    assert groups_of(texts) == [*range(len(texts))]
    assert groups_of(["", None, " ", "😀", "😀!"]) == [0, 0, 0, 3, 3]
    assert groups_of([]) == []


def test_texts_on_one_template_are_distinct_and_their_own_copies_are_still_found():
    texts = [
        f"Dear team, my order number {n} came today and it was just as I had expected" for n in range(60)
    ]
    assert groups_of(texts + [f"{text}!" for text in texts]) == [*range(60)] * 2
    notice = " ".join(WORDS[:80])
    texts = sentences(60, 5, 8)
    assert groups_of(texts + [f"{text} {notice}" for text in texts]) == [*range(60)] * 2


def test_a_stock_phrase_does_not_join_the_texts_that_end_with_it():
    phrase = "thank you for your help"
    texts = [phrase, *(f"{text} {phrase}" for text in sentences(12, 4, 5)), *sentences(500, 5, 9, seed=1)]
    assert groups_of(texts) == [*range(len(texts))]


def test_some_rows_are_grouped_as_if_they_were_the_whole_corpus():
    texts = sentences(100, 1, 30)
    texts += [f"{text} best wishes" for text in texts] + [with_word(text, 3, "zebra") for text in texts]
    sketches = sketch(texts)
    for seed in range(5):
        rows = np.random.default_rng(seed).permutation(300)[: 20 + 60 * seed]
        assert group_copies(sketches, rows).tolist() == groups_of([texts[row] for row in rows])


def test_characters_that_spell_several_words_are_all_read():
    assert groups_of(["a…b…" * 5000, "a b " * 5000, "日本" * 9000]) == [0, 0, 2]


def test_html_does_not_hide_a_short_copy():
    texts = [
        "fish & chips",
        '<p class="a">Fish &amp; chips</p>',
        "fish<br />chips",
        "fish < no > chips",
        "a <b",
    ]
    assert group_copies(sketch(texts)).tolist() == [0, 0, 0, 3, 4]
