"""Read a stemmer's table of rules (docs/stemmers.md) and compile it for the suffix engine."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from .._ext.suffixes import SuffixTable
from .alphabet import Alphabet, Letters
from .letters import SERBIAN_LETTERS, checked_letters

# The limits and reserved bytes of fastsent/_ext/suffixes.pxd and .pyx.
MOST_STAGES, MOST_BYTES = 8, 250
WORD_START = b"\xff"
CODE_BYTES = bytes.maketrans(b"^~", b"\xfa\xfb")

MOST_RULES = 1_000_000
LONGEST_ITEM = 40
SETTINGS = ("shortest-stem", "shortest-word", "before-context", "needs-vowel")
CONTEXT = re.compile(r"(?:\{([a-z]{1,26})\})?([^{}]*)")


class Line(NamedTuple):
    """Take one of `endings` off a word, after one of `contexts`; or, with no contexts, a whole word."""

    contexts: list[tuple[str, str]] | None  # the letters barred before each, and its own letters
    endings: list[str]
    replacement: str | None  # None keeps a whole word as it is


class Stage(NamedTuple):
    longest_wins: bool
    settings: dict[str, int]
    lines: list[Line]


class Coding:
    """A table's `code` lines, applied as the engine does: from left to right, the first that matches."""

    def __init__(self, codes: list[tuple[str, str]]) -> None:
        self.apply = _replacer(codes)
        self.undo = _replacer([(code, plain) for plain, code in codes])


def _replacer(pairs: list[tuple[str, str]]) -> Callable[[str], str]:
    if not pairs:
        return str
    new = dict(reversed(pairs))
    return partial(re.compile("|".join(re.escape(old) for old, _ in pairs)).sub, lambda old: new[old[0]])


class Rules:
    """A parsed table."""

    def __init__(self, text: str, source: str) -> None:
        self.accuracy: float | None = None
        self.vowels = ""
        self.codes: list[tuple[str, str]] = []
        self.stages: list[Stage] = []
        self._letters: dict[str, str] = {}
        self._n_rules = 0
        for number, items in _logical_lines(text):
            try:
                self._read(items)
            except ValueError as error:
                raise ValueError(f"{source}, line {number}: {error}") from None
        if not self.stages:
            raise ValueError(
                f"{source} holds no rules: a table needs a line 'stage longest' or 'stage first'."
            )
        self.letters: Letters = checked_letters("letters", self._letters)

    def _read(self, items: list[str]) -> None:
        if max(map(len, items)) > LONGEST_ITEM:
            raise ValueError(f"an item is longer than {LONGEST_ITEM} characters.")
        if ":" in items or items[0] in ("keep", "word"):
            if not self.stages:
                raise ValueError("a rule comes before the first 'stage' line.")
            line = _rule(items)
            self._n_rules += len(line.contexts or [0]) * len(line.endings)
            if self._n_rules > MOST_RULES:
                raise ValueError(f"the table has more than {MOST_RULES:,} rules.")
            self.stages[-1].lines.append(line)
            return
        match items:
            case ["stage", "longest" | "first" as order, *settings]:
                if len(self.stages) == MOST_STAGES:
                    raise ValueError(f"the table has more than {MOST_STAGES} stages.")
                self.stages.append(Stage(order == "longest", dict(map(_setting, settings)), []))
            case ["letters", "serbian"]:
                self._letters.update(SERBIAN_LETTERS)
            case ["letter", old, new]:
                self._letters.update(checked_letters("letters", {old: new}))
            case ["accuracy", share] if re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", share):
                self.accuracy = float(share)
            case ["vowels", vowels] if re.fullmatch("[a-z]+", vowels):
                self.vowels = vowels
            case ["code", plain, code] if re.fullmatch(r"[^^~]{1,2} [a-z][\^~]", f"{plain} {code}"):
                if len(plain.encode()) > 4 or len(self.codes) >= 64:
                    raise ValueError("a table has at most 64 codes, each for up to 4 bytes of UTF-8.")
                self.codes.append((plain, code))
            case _:
                raise ValueError(
                    f"{' '.join(items)!r} is none of 'stage longest', 'stage first', 'CONTEXTS : ENDINGS', "
                    "'keep WORDS', 'word WORDS > STEM', 'letters serbian', 'letter OLD NEW', 'vowels aeiou' "
                    "and 'code č c^'."
                )


def _logical_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and items. An indented line continues the one before."""
    first = 0
    items: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (more := line.partition("#")[0].split()):
            continue
        if items and line[0].isspace() and ":" not in more:
            items += more
            continue
        if items:
            yield first, items
        first, items = number, more
    if items:
        yield first, items


def _setting(item: str) -> tuple[str, int]:
    name, _, value = item.partition("=")
    if name not in SETTINGS or not re.fullmatch("[0-9]{1,2}", value):
        raise ValueError(f"{item!r} is not NAME=0 to 99, with a name from {', '.join(SETTINGS)}.")
    return name, int(value)


def _rule(items: list[str]) -> Line:
    replacement = None
    if len(items) > 2 and items[-2] == ">":
        *items, _, replacement = items
    colon = items.index(":") if ":" in items else 0
    endings = items[colon + 1 :]
    if not endings or ":" in endings or ">" in items:
        raise ValueError("a rule is 'CONTEXTS : ENDINGS', with '> REPLACEMENT' at its end if it has one.")
    if ":" not in items:
        if (items[0] == "word") == (replacement is None):
            raise ValueError("write 'keep WORDS' or 'word WORDS > STEM'.")
        return Line(None, endings, replacement)
    contexts = []
    for context in items[:colon] or [""]:
        if not (found := CONTEXT.fullmatch(context)):
            raise ValueError(f"in {context!r}, braces must come first and hold letters from a to z.")
        contexts.append((found[1] or "", found[2]))
    return Line(contexts, ["" if ending == "-" else ending for ending in endings], replacement or "")


@lru_cache(maxsize=16)
def compile_rules(rules: Rules, alphabet: Alphabet) -> SuffixTable:
    """The rules are respelled in the alphabet, so that they match words without diacritics too."""
    codes = [(plain, code) for plain, code in rules.codes if alphabet.fold(plain) == plain]

    def encode(text: str, lowercase: bool = True) -> bytes:
        text = alphabet.fold(text, lowercase)
        for plain, code in codes:
            text = text.replace(plain, code)
        return _bounded(text.encode().translate(CODE_BYTES if rules.codes else None))

    encode = lru_cache(maxsize=None)(encode)
    stages = []
    for longest_wins, settings, lines in rules.stages:
        shortest, shortest_word, before, needs_vowel = (settings.get(name, 0) for name in SETTINGS)
        groups = []
        for contexts, endings, replacement in lines:
            added = encode(replacement or "", False)
            if contexts is None and replacement is None:
                groups.append(
                    ([(WORD_START + encode(word), b"", 0) for word in endings], [b""], b"", 0, 0, 1)
                )
            elif contexts is None:
                groups.append(([(WORD_START, b"", 0)], list(map(encode, endings)), added, 0, 0, 1))
            else:
                places = []
                for barred, context in contexts:
                    needed = len(encode(context).decode(errors="replace")) + bool(barred) + before
                    needed *= bool(barred or before)
                    places.append((encode(context), barred.encode(), min(255, max(shortest, needed))))
                cuts = sorted(map(encode, endings), key=len)
                groups.append((places, cuts, added, shortest_word, bool(needs_vowel), 0))
        stages.append((longest_wins, groups))
    pairs = [(plain.encode(), code.encode().translate(CODE_BYTES)) for plain, code in codes]
    return SuffixTable(stages, rules.vowels.encode(), pairs)


def compile_words(words: Iterable[str], alphabet: Alphabet) -> SuffixTable:
    """A table that matches these words; one that starts with a hyphen matches any word that ends so."""
    spelled = [(word[0] == "-", _bounded(alphabet.spell(word.removeprefix("-")).strip())) for word in words]
    places = [(word if is_ending else WORD_START + word, b"", 0) for is_ending, word in spelled if word]
    return SuffixTable([(True, [(places, [b""], b"", 0, 0, 1)])])


def _bounded(item: bytes) -> bytes:
    if 2 * len(item) > MOST_BYTES:
        raise ValueError(f"{item.decode(errors='replace')!r} is longer than {MOST_BYTES // 2} bytes.")
    return item
