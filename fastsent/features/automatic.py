"""Every rule that turns an "auto" parameter into a value.

`Vectorizer` shares most of them with `Classifier`, which is why they stand here and not with the trainer.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._checks import one_of
from ..language.detect import detect_language
from ..language.languages import LANGUAGES, Language
from .counts import lengths_of
from .word_vectors import BUNDLED_LANGUAGES

Parameters = Mapping[str, Any]


class ByLength(NamedTuple):
    long: Any
    short: Any


# A short text has few features to go by, so it keeps more of them and leans on naive Bayes; and where in
# it a word stands means less.
PREFIXES = ByLength(long=(5,), short=(3, 4, 5, 6))
BY_LENGTH = {
    "second_half": ByLength(long=1.0, short=0.5),
    "min_count": ByLength(long=(1, 2), short=1),
    "idf": ByLength(long=0.5, short=0.5),
    "normalize": ByLength(long="unit", short="unit"),
    "alpha": ByLength(long=1.0, short=0.5),
    "beta": ByLength(long=1.0, short=0.6),
}
# A corpus of long texts with over this many entries has millions of pairs that occur twice, and can spare them.
HUGE_ENTRIES, HUGE_MIN_COUNT = 80_000_000, (1, 3)
LONG_TEXT = 500  # characters, in the median training text
ENOUGH_WITHOUT_PREFIXES = 10_000  # long English texts: they teach each form of a word, and score faster so
FOR_NAIVE_BAYES = {"idf": False, "normalize": None}
FOR_HASHING = {"min_count": 1, "idf": False}  # these would have to be learnt
# Where rare words tell short texts apart, as names do topics, this beats the usual values.
FOR_TOPICS = {"idf": 1.0, "beta": 0.3}
MOST_CLASSES_TO_TRY_TOPICS = 7
FEWEST_TEXTS_TO_TRY_TOPICS = 300  # fewer cannot show which is better
# Past that number, naive Bayes adds little but a weight for every feature, and long texts are sorted by subject.
FOR_MANY_CLASSES = ByLength(long={"idf": 1.0, "second_half": 0.25}, short={"idf": 0.25, "beta": 1.0})
# With several labels a text. Subjects show in rare words. Emotions and the like show in a few common ones and
# are labelled less surely, so they need more smoothing.
FOR_TOPIC_TAGS = {"idf": 1.0, "second_half": False, "alpha": 1.0, "beta": 1.0}
FOR_KEYWORD_TAGS = FOR_TOPIC_TAGS | {"idf": False, "alpha": 10.0, "C": 0.4}


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def are_short(lengths: np.ndarray) -> bool:
    """Of the training texts' lengths in characters."""
    return len(lengths) > 0 and bool(np.median(lengths) < LONG_TEXT)


def settle_language(language: Any, texts: Sequence[Any] | None) -> Language:
    """With no texts to go by, "auto" is both languages."""
    if isinstance(language, Language):
        return language
    if one_of("language", language, ["auto", *LANGUAGES], "a fastsent.Language") == "auto":
        language = "both" if texts is None else detect_language(texts)
    return LANGUAGES[language]


def settle_stemmer(stemmer: Any, language: Language) -> Any:
    return language.stemmer if is_auto(stemmer) else stemmer


def settle_normalize(normalize: Any, start_normalises: bool) -> Any:
    """For a fit that will be added to a starting model: it must normalise if that one does, and only then."""
    if not start_normalises:
        return None
    return "unit" if is_auto(normalize) else normalize


def settle_prefixes(prefixes: Any, language: Language, texts: Sequence[Any] | None) -> Any:
    """With no texts to go by, "auto" is as for a few long ones."""
    if not is_auto(prefixes):
        return prefixes
    if texts is not None and are_short(lengths_of(texts)):
        return PREFIXES.short
    has_enough = language == LANGUAGES["english"] and len(texts or ()) >= ENOUGH_WITHOUT_PREFIXES
    return () if has_enough else PREFIXES.long


def settle(parameters: Parameters, is_short: bool, preferred: Parameters | None = None) -> dict[str, Any]:
    """An estimator's parameters, with a value for each "auto" of `BY_LENGTH`."""
    values = {name: rule.short if is_short else rule.long for name, rule in BY_LENGTH.items()}
    if parameters.get("algorithm") == "mnb":
        values |= FOR_NAIVE_BAYES
    if parameters.get("n_features") is not None:
        values |= FOR_HASHING
    if parameters.get("calibration") is None or parameters["max_features"] is not None:
        values["word_vectors"] = None  # these ask for no extra fits, or for a small model
    values |= preferred or {}
    return {name: values.get(name, value) if is_auto(value) else value for name, value in parameters.items()}


def settle_candidates(
    parameters: Parameters, is_short: bool, n_classes: int, is_multi_label: bool
) -> list[dict[str, Any]]:
    """A classifier's settled parameters, and any others that are worth trying beside them out of fold."""
    if is_multi_label:
        choices = (
            [FOR_TOPIC_TAGS, FOR_KEYWORD_TAGS] if is_short and parameters["calibration"] else [FOR_TOPIC_TAGS]
        )
        return [settle(parameters, is_short, preferred) for preferred in choices]
    if n_classes > MOST_CLASSES_TO_TRY_TOPICS and parameters["algorithm"] != "mnb":
        return [settle(parameters, is_short, FOR_MANY_CLASSES.short if is_short else FOR_MANY_CLASSES.long)]
    tries_topics = (
        is_short
        and parameters["algorithm"] in ("nbsvm", "nblr")
        and parameters["calibration"] is not None
        and all(is_auto(parameters[name]) for name in FOR_TOPICS)
    )
    usual = settle(parameters, is_short)
    return [usual, settle(parameters, is_short, FOR_TOPICS)] if tries_topics else [usual]


def may_prune_ngrams(parameters: Parameters, is_short: bool) -> bool:
    """Long texts have words enough to do without most of their pairs. A chosen `min_count` keeps them all."""
    return is_auto(parameters["min_count"]) and not is_short


def can_help(word_vectors: object, language: str, is_large: bool) -> bool:
    """Whether this choice of vectors is worth trying. "auto" is the bundled ones.

    A large corpus teaches its own words. It is also calibrated on a sample, which would overrate the vectors.
    """
    if word_vectors is None:
        return True
    return not is_large and (language in BUNDLED_LANGUAGES or not is_auto(word_vectors))


def settle_cost(mean_squared_length: float, is_logistic: bool) -> tuple[float, float]:
    """C="auto" and the value of the constant feature, as if the solver's rows had a mean squared length of 1."""
    return (8 if is_logistic else 1) / mean_squared_length, mean_squared_length**0.5
