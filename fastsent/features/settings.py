"""The parameters that `Vectorizer` and `Classifier` share, and how they become checked options."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._checks import one_of
from ..language.detect import detect_language
from ..language.languages import LANGUAGES, Language
from .counts import lengths_of
from .options import TextOptions
from .weighting import WeightingOptions

TEXT_PARAMETERS = (
    "stemmer",
    "keep_diacritics",
    "tokenizer",
    "lowercase",
    "negation",
    "ngram_range",
    "prefixes",
)

# What "auto" stands for, on long texts and on short ones. A short text has few features to go by, so it
# keeps more of them and leans on naive Bayes; and where in it a word stands means less.
AUTOMATIC = {
    "prefixes": ((5,), (3, 4, 5, 6)),
    "second_half": (1.0, 0.5),
    "min_count": ((1, 2), 1),
    "idf": (0.5, 0.5),
    "normalize": ("unit", "unit"),
    "alpha": (1.0, 0.5),
    "beta": (1.0, 0.6),
}
LONG_TEXT = 500  # characters, in the median training text


def are_short(lengths: np.ndarray) -> bool:
    return len(lengths) > 0 and bool(np.median(lengths) < LONG_TEXT)


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


class TextEstimator(BaseEstimator):
    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments as they are, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def _settled(self, names: Iterable[str], is_short: bool, **overrides: Any) -> dict[str, Any]:
        """These parameters, with each "auto" as in `overrides`, or else in AUTOMATIC."""
        automatic = {name: pair[is_short] for name, pair in AUTOMATIC.items()} | overrides
        given = {name: getattr(self, name) for name in names}
        return {
            name: automatic.get(name, value) if is_auto(value) else value for name, value in given.items()
        }

    def text_options(self, texts: Sequence[Any] | None) -> TextOptions:
        """Settled on the training texts; with none to go by, as for long texts in both languages."""
        language = self.language
        if not isinstance(language, Language):
            if one_of("language", language, ["auto", *LANGUAGES], "a fastsent.Language") == "auto":
                language = "both" if texts is None else detect_language(texts)
            language = LANGUAGES[language]
        is_short = texts is not None and is_auto(self.prefixes) and are_short(lengths_of(texts))
        options = self._settled(TEXT_PARAMETERS, is_short)
        return TextOptions.of(language, **options, second_half=bool(self.second_half))

    def weighting_options(self, is_short: bool, **overrides: Any) -> WeightingOptions:
        names = (field.name for field in fields(WeightingOptions))
        return WeightingOptions(**self._settled(names, is_short, **overrides))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
