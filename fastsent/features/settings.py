"""The parameters that `Vectorizer` and `Classifier` share, and how they become checked options."""

from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._checks import one_of
from ..language.detect import detect_language
from ..language.languages import LANGUAGES, Language
from .options import TextOptions
from .weighting import WeightingOptions

TEXT_PARAMETERS = (
    "stemmer", "keep_diacritics", "tokenizer", "lowercase", "negation", "ngram_range", "prefixes", "second_half",
)  # fmt: skip


class TextEstimator(BaseEstimator):
    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments as they are, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def text_options(self, texts: Sequence[Any] | None) -> TextOptions:
        """`language="auto"` is settled on the training texts; with none to go by, it is "both"."""
        language = self.language
        if not isinstance(language, Language):
            if one_of("language", language, ["auto", *LANGUAGES], "a fastsent.Language") == "auto":
                language = "both" if texts is None else detect_language(texts)
            language = LANGUAGES[language]
        return TextOptions.of(language, **{name: getattr(self, name) for name in TEXT_PARAMETERS})

    def weighting_options(self, **automatic: Any) -> WeightingOptions:
        """`automatic` overrides what a parameter left at "auto" stands for."""
        automatic = {"min_count": (1, 2), "idf": 0.5, "normalize": "unit", **automatic}
        given = {field.name: getattr(self, field.name) for field in fields(WeightingOptions)}
        given.update({name: value for name, value in automatic.items() if is_auto(given[name])})
        return WeightingOptions(**given)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"
