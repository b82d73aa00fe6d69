"""A language is data: a letter map, negation words, words of contrast and a stemmer."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from .._checks import wrong
from .alphabet import Letters
from .letters import SERBIAN_DIACRITICS, SERBIAN_LETTERS, checked_letters
from .stemmer import Stemmer


@dataclass(frozen=True, init=False, repr=False)
class Language:
    """What fastsent needs to know about a language. Pass one as `language=`; the model file then carries it.

    Parameters
    ----------
    name : str
        Shown in a model's description.
    negations : iterable of str, default=()
        Words that negate what follows, matched before stemming. One that starts with a hyphen, as "-n't"
        does, is an ending.
    contrasts : iterable of str, default=()
        Words that open a contrasting clause, as "but" does. A negation ends at them.
    letters : dict, default=None
        Respellings of single lower-case letters, such as from one script to another.
    diacritics : dict, default=None
        Further respellings, left out with ``keep_diacritics=True``.
    stemmer : str or Stemmer, default=None
        What ``stemmer="auto"`` stands for.

    Examples
    --------
    >>> import fastsent
    >>> german = fastsent.Language("german", negations=["nicht", "kein", "nie"], diacritics={"ä": "ae"})
    >>> fastsent.Classifier(language=german)
    Classifier(language=<Language german>)
    """

    name: str
    negations: tuple[str, ...]
    letters: Letters
    diacritics: Letters
    stemmer: str | Stemmer | None
    contrasts: tuple[str, ...] = ()  # the default also serves pickles that lack the field

    def __init__(
        self,
        name: str,
        *,
        negations: Iterable[str] = (),
        contrasts: Iterable[str] = (),
        letters: Mapping[str, str] | None = None,
        diacritics: Mapping[str, str] | None = None,
        stemmer: str | Stemmer | None = None,
    ) -> None:
        vars(self).update(
            name=str(name),
            negations=checked_words("negations", negations),
            contrasts=checked_words("contrasts", contrasts),
            letters=checked_letters("letters", letters or {}),
            diacritics=checked_letters("diacritics", diacritics or {}),
            stemmer=stemmer,
        )

    def __repr__(self) -> str:
        return f"<Language {self.name}>"


def checked_words(name: str, given: Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise wrong(name, given, "a list of words")
    words = tuple(given)
    for word in words:
        if not isinstance(word, str) or not re.fullmatch(r"-?[^\s-]{1,30}", word):
            raise wrong(f"A word in {name}", word, "up to 30 letters, with no space or hyphen among them")
    return tuple(sorted(set(words)))


# The basic words. Presets reproduce published figures with them, so they never change.
SERBIAN_NEGATIONS = """
    ne ni niti nisam nisi nije nismo niste nisu neću nećeš neće nećemo nećete necu neces nece necemo necete
    nemam nemaš nemas nema nemamo nemate nemaju nemoj nemojmo nemojte
    """.split()
ENGLISH_NEGATIONS = """
    not no never cannot -n't -n`t aint arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt
    werent wont wouldnt
    """.split()


# Chosen by cross-validation on the texts that have each word; `niko`, `jedva` and `rarely` did not help.
FURTHER_SERBIAN_NEGATIONS = """
    bez nimalo nikad nikada nikako ništa nista nigde nigdje nijedan nijedna nijedno nikakav nikakva nikakvo
    nikakve nikakvog nikakvih
    """.split()
FURTHER_ENGLISH_NEGATIONS = """
    nobody none nothing nowhere neither nor hardly barely without lack lacks less hadnt
    """.split()
SERBIAN_CONTRASTS = ["ali", "al", "nego", "međutim", "medjutim"]
ENGLISH_CONTRASTS = ["but", "however", "although"]


def _built_in(
    serbian: list[str], english: list[str], serbian_contrasts: list[str], english_contrasts: list[str]
) -> dict[str, Language]:
    """The languages that have these negation words and words of contrast."""
    with_serbian = partial(
        Language, letters=SERBIAN_LETTERS, diacritics=SERBIAN_DIACRITICS, stemmer="ljubesic-pandzic"
    )
    languages = [
        with_serbian("serbian", negations=serbian, contrasts=serbian_contrasts),
        Language("english", negations=english, contrasts=english_contrasts),
        with_serbian("both", negations=serbian + english, contrasts=serbian_contrasts + english_contrasts),
        Language("neither"),
    ]
    return {language.name: language for language in languages}


LANGUAGES = _built_in(
    SERBIAN_NEGATIONS + FURTHER_SERBIAN_NEGATIONS,
    ENGLISH_NEGATIONS + FURTHER_ENGLISH_NEGATIONS,
    SERBIAN_CONTRASTS,
    ENGLISH_CONTRASTS,
)
_BASIC_LANGUAGES = _built_in(SERBIAN_NEGATIONS, ENGLISH_NEGATIONS, [], [])


def with_basic_negation(language: Language) -> Language:
    """A built-in language with only its basic negation words, and no contrasts. A user's own is unchanged."""
    return _BASIC_LANGUAGES[language.name] if language == LANGUAGES.get(language.name) else language
