"""Everything that decides which features a text has, checked and with the language resolved."""

from dataclasses import dataclass
from typing import Any

from .._checks import flag, is_whole, one_of, whole, wrong
from ..language.alphabet import Letters
from ..language.languages import Language, checked_negations
from ..language.letters import checked_letters, in_turn
from ..language.stemmer import Stemmer, as_stemmer

TOKENIZERS = ("fastsent", "weka")
VALUES = ("presence", "counts", "log")  # in the order of fastsent/_ext/values.pxd
LONGEST_NGRAM, MOST_PREFIXES, LONGEST_PREFIX = 5, 4, 16


@dataclass(frozen=True)
class TextOptions:
    """Hashable, so equal options can share their features. `Vectorizer` documents the fields."""

    language: str
    letters: Letters
    negations: tuple[str, ...]
    stemmer: Stemmer | None
    tokenizer: str
    lowercase: bool
    negation: int | str
    ngram_range: tuple[int, int]
    prefixes: tuple[int, ...]
    second_half: bool

    def __post_init__(self) -> None:
        if self.negation != "punctuation":
            vars(self)["negation"] = whole("negation", self.negation, 0, 1 << 30, also="'punctuation'")
        ngrams = _whole_numbers(self.ngram_range, LONGEST_NGRAM)
        if ngrams is None or len(ngrams) != 2 or ngrams[0] > ngrams[1]:
            raise wrong("ngram_range", self.ngram_range, f"(shortest, longest), from 1 to {LONGEST_NGRAM}")
        prefixes = _whole_numbers(() if self.prefixes is None else self.prefixes, LONGEST_PREFIX)
        if prefixes is None or len(prefixes) > MOST_PREFIXES:
            wanted = f"a tuple of up to {MOST_PREFIXES} lengths from 1 to {LONGEST_PREFIX}, such as (3, 4, 6)"
            raise wrong("prefixes", self.prefixes, wanted)
        vars(self).update(
            letters=checked_letters("letters", self.letters),
            negations=checked_negations(self.negations),
            tokenizer=one_of("tokenizer", self.tokenizer, TOKENIZERS),
            lowercase=flag("lowercase", self.lowercase),
            ngram_range=ngrams,
            prefixes=tuple(sorted(set(prefixes))),
            second_half=flag("second_half", self.second_half),
        )

    @classmethod
    def of(cls, language: Language, stemmer: Any, keep_diacritics: bool, **options: Any) -> "TextOptions":
        stemmer = language.stemmer if stemmer == "auto" else stemmer
        letters = language.letters
        if stemmer is not None:
            stemmer = as_stemmer(stemmer, also="'auto', None, ")
            letters = in_turn(letters, stemmer.rules.letters)
        if not flag("keep_diacritics", keep_diacritics):
            letters = in_turn(letters, language.diacritics)
        return cls(language.name, letters, language.negations, stemmer, **options)

    def to_json(self) -> dict[str, Any]:
        stemmer = self.stemmer and {"name": self.stemmer.name, "table": self.stemmer.table}
        return {**vars(self), "letters": dict(self.letters), "stemmer": stemmer}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "TextOptions":
        return cls(
            **{**fields, "stemmer": None if fields["stemmer"] is None else Stemmer(**fields["stemmer"])}
        )


def _whole_numbers(values: Any, highest: int) -> tuple[int, ...] | None:
    if isinstance(values, tuple | list) and all(is_whole(value, 1, highest) for value in values):
        return tuple(map(int, values))
    return None
