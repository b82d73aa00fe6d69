"""Compiled tables for one set of text options, and a pool of feature generators that use them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakSet

from .._ext.generator import BEST_LEVEL, Generator
from ..language.alphabet import alphabet_of
from ..language.rules import compile_rules, compile_words
from .options import TextOptions

Result = TypeVar("Result")
MARKS = {"fastsent": rb"""!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~""", "weka": b""".,;:'"()?!"""}


class Extractor:
    """Safe to share between threads. A generator keeps its word cache from one call to the next.

    `cache_bits` and `level` (0 portable, 1 AVX2, 2 AVX-512) change the speed and never the features.
    """

    def __init__(self, options: TextOptions, cache_bits: int | None = None, level: int = BEST_LEVEL) -> None:
        self.options = options
        is_weka = options.tokenizer == "weka"
        alphabet = alphabet_of(options.letters, options.lowercase, not is_weka)
        scope = 1 << 31 if options.negation == "punctuation" else int(options.negation)
        negations = options.negations if scope else ()
        if not options.lowercase:
            negations += (*map(str.capitalize, negations), *map(str.upper, negations))
        self._arguments = (
            alphabet.table,
            MARKS[options.tokenizer],
            is_weka,
            compile_rules(options.stemmer.rules, alphabet) if options.stemmer else None,
            compile_words(negations, alphabet) if negations else None,
            scope,
            options.ngram_range,
            options.prefixes,
            options.second_half,
        )
        self._cache_bits, self._level = cache_bits, level
        self._alive: WeakSet[Generator] = WeakSet()
        self._idle: list[Generator] = []  # pop and append are atomic, so a fork can leave no lock held

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        """Call `kernel(generator, *arguments)` with a generator that no other thread holds."""
        try:
            generator = self._idle.pop()
        except IndexError:
            generator = self._new_generator()
        result = kernel(generator, *arguments)  # after an error the generator is mid-text, and is dropped
        if not generator.is_bloated:
            self._idle.append(generator)
        return result

    def _new_generator(self) -> Generator:
        """The first four word caches take 4 MB each, and later ones 1 MB, so that many threads stay small."""
        generator = Generator(
            *self._arguments, self._cache_bits or (16 if len(self._alive) < 4 else 14), self._level
        )
        self._alive.add(generator)
        return generator

    def __reduce__(self) -> tuple[Any, ...]:
        return Extractor, (self.options,)


extractor_of = lru_cache(maxsize=4)(Extractor)
