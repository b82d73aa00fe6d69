"""A language is data: a letter map, negation words and a stemmer."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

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
    negations : iterable of str, default=()
        Words that negate what follows. One that starts with a hyphen, as "-n't" does, is an ending.
    letters : dict, default=None
        Respellings of single lower-case letters, such as from one script to another.
    diacritics : dict, default=None
        Further respellings, left out with ``keep_diacritics=True``.
    stemmer : str or Stemmer, default=None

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

    def __init__(
        self,
        name: str,
        *,
        negations: Iterable[str] = (),
        letters: Mapping[str, str] | None = None,
        diacritics: Mapping[str, str] | None = None,
        stemmer: str | Stemmer | None = None,
    ) -> None:
        vars(self).update(
            name=str(name),
            negations=checked_negations(negations),
            letters=checked_letters("letters", letters or {}),
            diacritics=checked_letters("diacritics", diacritics or {}),
            stemmer=stemmer,
        )

    def __repr__(self) -> str:
        return f"<Language {self.name}>"


def checked_negations(negations: Iterable[str]) -> tuple[str, ...]:
    if isinstance(negations, str) or not isinstance(negations, Iterable):
        raise wrong("negations", negations, "a list of words")
    words = tuple(negations)
    for word in words:
        if not isinstance(word, str) or not re.fullmatch(r"-?[^\s-]{1,30}", word):
            raise wrong("A word in negations", word, "up to 30 letters, with no space or hyphen among them")
    return tuple(sorted(set(words)))


SERBIAN_NEGATIONS = """
    ne ni niti nisam nisi nije nismo niste nisu neću nećeš neće nećemo nećete necu neces nece necemo necete
    nemam nemaš nemas nema nemamo nemate nemaju nemoj nemojmo nemojte
    """.split()
ENGLISH_NEGATIONS = """
    not no never cannot -n't -n`t aint arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt
    werent wont wouldnt
    """.split()


def _with_serbian(name: str, negations: list[str]) -> Language:
    return Language(
        name,
        negations=SERBIAN_NEGATIONS + negations,
        letters=SERBIAN_LETTERS,
        diacritics=SERBIAN_DIACRITICS,
        stemmer="ljubesic-pandzic",
    )


LANGUAGES = {
    "serbian": _with_serbian("serbian", []),
    "english": Language("english", negations=ENGLISH_NEGATIONS),
    "both": _with_serbian("both", ENGLISH_NEGATIONS),
    "neither": Language("neither"),
}
