"""Stemmers: a table of suffix rules each, all run by one compiled engine."""

import os
from functools import cache, lru_cache
from typing import Any

from .._atomic import atomic_write
from .._batches import Texts, batches
from .._checks import one_of
from .alphabet import alphabet_of
from .rules import Rules, compile_rules

STEMMERS = ("ljubesic-pandzic", "milosevic", "keselj-sipka-greedy", "keselj-sipka-optimal")
_parse = lru_cache(maxsize=16)(Rules)


class Stemmer:
    """A suffix-stripping stemmer, given by the text of its table of rules.

    Parameters
    ----------
    table : str
        Rules in the format of docs/stemmers.md.
    name : str, default="custom"
        Shown in descriptions and errors.

    Examples
    --------
    >>> import fastsent
    >>> stemmer = fastsent.Stemmer("stage longest shortest-stem=3\\n: s ed ing")
    >>> fastsent.stem(["Walking", "walks", "is"], stemmer)
    ['walk', 'walk', 'is']
    """

    def __init__(self, table: str, name: str = "custom") -> None:
        self.table = table
        self.name = name
        self.rules = _parse(table, name)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Stemmer":
        """Read a table from a UTF-8 text file. A wrong rule raises a ValueError that names its line."""
        with open(path, encoding="utf-8-sig") as file:
            return cls(file.read(), os.path.basename(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as UTF-8 text."""
        with atomic_write(path) as file:
            file.write(self.table.encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stemmer) and other.table == self.table

    def __hash__(self) -> int:
        return hash(self.table)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stemmer, (self.table, self.name)

    def __repr__(self) -> str:
        return f"<Stemmer {self.name}>"


@cache
def _built_in(name: str) -> Stemmer:
    with open(os.path.join(os.path.dirname(__file__), "tables", f"{name}.txt"), encoding="utf-8") as file:
        return Stemmer(file.read(), name)


def as_stemmer(stemmer: "str | Stemmer", also: str = "") -> Stemmer:
    if isinstance(stemmer, Stemmer):
        return stemmer
    return _built_in(one_of("stemmer", stemmer, STEMMERS, also + "a fastsent.Stemmer"))


def stem(words: Texts, stemmer: str | Stemmer = "ljubesic-pandzic") -> list[str]:
    """Stem each word.

    Parameters
    ----------
    words : iterable of str, or a NumPy, pandas, polars or Arrow column
        In any case; for the built-in stemmers, in either script. A missing word gives "".
    stemmer : str or Stemmer, default="ljubesic-pandzic"
        Also "milosevic", "keselj-sipka-greedy" or "keselj-sipka-optimal".

    Returns
    -------
    list of str
        Lower-case stems, with their diacritics; Serbian ones in Latin script.

    Examples
    --------
    >>> import fastsent
    >>> fastsent.stem(["Odličnog", "ФИЛМОВИМА"])
    ['odličn', 'film']
    """
    from .._ext.stem import stem_batches

    rules = as_stemmer(stemmer).rules
    alphabet = alphabet_of(rules.letters, True, False)
    return stem_batches(batches(words), alphabet.table, compile_rules(rules, alphabet))
