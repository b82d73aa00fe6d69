"""Induce suffix rules from (word form, lemma) pairs, after Kešelj and Šipka (2008)."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Any

import numpy as np

from .._checks import fraction, one_of, whole, wrong
from .endings import rule_lines
from .rules import Coding, Rules

Pairs = Iterable[tuple[str, str]] | Mapping[str, str]
Paradigm = tuple[str, list[str]]  # a lemma's stem and its forms, coded

SHORTEST_STEM, LONGEST_ENDING = 2, 20
_WORD = re.compile(r"[^\s\0#:>{}^~]{0,199}[^\s\0#:>{}^~-]")  # a single word that a table can spell
_LAST = "\U0010ffff"


class Forms:
    """Word forms, sorted backwards so that those with the same ending are one slice."""

    def __init__(self, paradigms: list[Paradigm], shortest_word: int) -> None:
        forms = sorted(
            (form[::-1], len(form) - len(stem))
            for stem, forms in paradigms
            for form in forms
            if len(form) >= shortest_word
        )
        self.backwards = [form for form, _ in forms]
        self.suffix_lengths = np.array([length for _, length in forms], np.int32)

    def end_of(self, backwards: str, start: int) -> int:
        return bisect_left(self.backwards, backwards + _LAST, start)


def greedy(forms: Forms, min_gain: int) -> dict[str, int]:
    """From the most frequent suffix down, keep each whose removal puts `min_gain` more forms right."""
    right = forms.suffix_lengths
    suffixes = Counter(form[:length] for form, length in zip(forms.backwards, right.tolist(), strict=True))
    room = np.array([len(form) - SHORTEST_STEM for form in forms.backwards])
    so_far = np.zeros_like(right)
    cuts = {}
    for suffix, count in suffixes.most_common():
        if count < min_gain or not 0 < (cut := len(suffix)) <= LONGEST_ENDING:
            continue
        start = bisect_left(forms.backwards, suffix)
        part = slice(start, forms.end_of(suffix, start))
        taken = (so_far[part] < cut) & (room[part] >= cut)
        if np.sum(right[part][taken] == cut) - np.sum((right[part] == so_far[part])[taken]) >= min_gain:
            so_far[part][taken] = cuts[suffix[::-1]] = cut
    return cuts


def optimal(forms: Forms, min_gain: int) -> dict[str, int]:
    """Give each ending the cut most often right, if that beats a shorter ending's by `min_gain` forms."""
    cuts = {}
    pending = [(0, len(forms.backwards), "", 0)]
    while pending:
        start, end, ending, cut = pending.pop()
        counts = np.bincount(forms.suffix_lengths[start:end], minlength=len(ending) + 1)
        best = int(counts[: len(ending) + 1].argmax())
        if counts[best] - counts[cut] >= min_gain:
            cut = cuts[ending[::-1]] = best
        if end - start - counts[cut] < min_gain or len(ending) == LONGEST_ENDING:
            continue
        start = bisect_left(forms.backwards, ending + "\0", start)  # past the words that are this ending
        while start < end:
            longer = forms.backwards[start][: len(ending) + 1]
            stop = max(forms.end_of(longer, start), start + 1)
            if stop - start >= min_gain:
                pending.append((start, stop, longer, cut))
            start = stop
    return cuts


METHODS = {"optimal": optimal, "greedy": greedy}


def _columns(pairs: Any) -> tuple[list[str], list[str]]:
    if isinstance(pairs, Mapping):
        pairs = pairs.items()
    elif hasattr(pairs, "columns"):  # a data frame would iterate over its columns or their names
        pairs = np.asarray(pairs).tolist()
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise TypeError(f"pairs is of type {type(pairs).__name__}, but (word form, lemma) pairs are needed.")
    forms, lemmas = [], []
    for position, pair in enumerate(pairs):
        match pair.tolist() if isinstance(pair, np.ndarray) else pair:
            case [str(form), str(lemma)]:
                forms.append(form.strip())
                lemmas.append(lemma.strip())
            case _:
                raise TypeError(f"pairs[{position}] is {pair!r}, but must be two str: a form and its lemma.")
    return forms, lemmas


def _paradigms(forms: list[str], lemmas: list[str], coding: Coding) -> list[Paradigm]:
    """A lemma's stem is the common prefix of its regular forms: those that begin with half of it.

    No suffix rule takes `najbolji` to `dobar`, and counting it would leave `dobar` with no stem at all.
    """
    by_lemma = defaultdict(set)
    for form, lemma in zip(forms, lemmas, strict=True):
        if _WORD.fullmatch(form):
            by_lemma[lemma].add(form)
    paradigms = []
    for lemma in sorted(filter(_WORD.fullmatch, by_lemma)):
        words = coding.apply(" ".join([lemma, *by_lemma[lemma]])).split()
        start = words[0][: max(SHORTEST_STEM, len(words[0]) // 2)]
        regular = sorted({word for word in words if word.startswith(start)})
        if len(regular) > 1 and len(start) >= SHORTEST_STEM:
            stem = regular[0]
            while not regular[-1].startswith(stem):
                stem = stem[:-1]
            paradigms.append((stem, regular))
    return paradigms


def induce_table(
    pairs: Pairs,
    stem: Callable[[list[str], str], list[str]],
    method: str,
    min_gain: int,
    shortest_word: int,
    held_out: float,
    header: str,
    random_state: int,
) -> str:
    """The text of a table. `stem(words, table)` runs one; `Stemmer.induce` documents the rest."""
    learn = METHODS[one_of("method", method, METHODS)]
    gain = whole("min_gain", min_gain, 1)
    shortest_word = whole("shortest_word", shortest_word, 0, 99)
    random = Random(whole("random_state", random_state, 0))
    if fraction("held_out", held_out) == 1:
        raise wrong("held_out", held_out, "below 1, so that some lemmas are left to learn from")
    stage = f"\nstage longest shortest-stem={SHORTEST_STEM} shortest-word={shortest_word}\n"
    empty = Rules(f"{header}\n{stage}", "header") if isinstance(header, str) else None
    if empty is None or len(empty.stages) > 1:
        raise wrong("header", header, "a str of comments and 'letters', 'letter' and 'code' lines")
    header = header.strip() and header.strip() + "\n"
    coding = Coding(empty.codes)
    forms, lemmas = (stem(column, header + stage) for column in _columns(pairs))
    paradigms = _paradigms(forms, lemmas, coding)
    if len(paradigms) < 2:
        raise ValueError(
            f"pairs has {len(paradigms)} lemmas with a form that differs from them by a suffix, but at least "
            "2 are needed, and thousands for a good stemmer."
        )

    def rules_from(paradigms: list[Paradigm]) -> str:
        return stage + rule_lines(learn(Forms(paradigms, shortest_word), gain), coding)

    if not (rules := rules_from(paradigms)).removeprefix(stage):
        raise ValueError(f"No rule puts min_gain={gain} forms right; give more pairs, or lower min_gain.")
    if held_out:
        random.shuffle(paradigms)
        n_held = min(max(1, round(held_out * len(paradigms))), len(paradigms) - 1)
        words = [coding.undo(form) for _, forms in paradigms[:n_held] for form in forms]
        wanted = [coding.undo(stem) for stem, forms in paradigms[:n_held] for _ in forms]
        found = stem(words, header + rules_from(paradigms[n_held:]))
        header += f"accuracy {sum(map(str.__eq__, found, wanted)) / len(words):.4f}\n"
    return (header + rules).lstrip()
