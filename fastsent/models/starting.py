"""Whether a model can be continued with a classifier's settings and labels, and on what terms."""

from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from .._grouping import grouped
from .._wording import argument, listed
from ..features.automatic import settle_normalize
from ..features.labels import label_array
from ..language.languages import LANGUAGES, Language
from ..scoring.contents import Contents
from ..scoring.rating import sentiment_of
from ..training.continuing import JoinedClasses
from .loading import as_model

if TYPE_CHECKING:
    from .classifier import Classifier

# The parameters that are fields of `TextOptions` as they stand.
TEXT_FIELDS = ("tokenizer", "markup", "lowercase", "negation", "ngram_range", "prefixes", "second_half")


def open_start(classifier: "Classifier") -> Contents:
    """The model that `start_from` names, if it can be continued with the classifier's other parameters."""
    name = argument("start_from")
    try:
        start = as_model(classifier.start_from).contents
    except (TypeError, ValueError, FileNotFoundError) as error:
        raise type(error)(f"{name} cannot be used: {error}") from None
    if not start.has_whole_keys:
        raise ValueError(
            f"{name} is a model in format 1, from fastsent 0.1, which keeps too little of each feature's key to be "
            "continued. Train it again with this version."
        )
    if start.decision.is_multi_label:
        raise ValueError(
            f"{name} gives several labels a text, and only a model that gives one can be continued."
        )
    if start.evidence is None:
        raise ValueError(f"{name} keeps no count of the texts that it has seen, so it cannot be continued.")
    defaults = signature(type(classifier)).parameters
    for parameter, agrees in _agreements(classifier, start).items():
        value = getattr(classifier, parameter)
        if value != defaults[parameter].default and not agrees:
            raise ValueError(
                f"{argument(parameter)} is {value!r}, but the model in {name} reads texts in another way, which its "
                f"weights depend on. Leave {argument(parameter)} out, or train without {name}."
            )
    return start


def _agreements(classifier: "Classifier", start: Contents) -> dict[str, bool]:
    """For each parameter that the start settles, whether its value is the start's."""
    text, wanted = start.text, classifier.text_options(None)
    if isinstance(classifier.language, Language):
        same_language = (wanted.language, wanted.negations) == (text.language, text.negations)
    else:
        same_language = text.language == wanted.language or (
            text.language == "both" and wanted.language != "neither"
        )
    diacritics = dict(LANGUAGES[text.language].diacritics) if text.language in LANGUAGES else {}
    return {
        **{field: getattr(wanted, field) == getattr(text, field) for field in TEXT_FIELDS},
        "language": same_language,
        "stemmer": wanted.stemmer == text.stemmer,
        "keep_diacritics": diacritics.keys().isdisjoint(dict(text.letters)),
        "negation_words": not text.contrasts,
        "values": classifier.values == start.values,
        "normalize": (classifier.normalize is not None) == start.normalises,
    }


def settled_by(start: Contents, normalize: str | None) -> dict[str, Any]:
    """The parameters under which a fresh fit's weights can be added to the start's."""
    return {"values": start.values, "normalize": settle_normalize(normalize, start.normalises)}


def join_classes(old: np.ndarray, new: np.ndarray, keeps_absent: bool) -> JoinedClasses:
    """The classes of both, or of the new texts alone, spelt as the new texts spell them.

    But a class that they lack keeps its name, so beside it labels of another type take the start's.
    """
    old_labels, new_labels = old.tolist(), new.tolist()
    twins = twins_of(old_labels, new_labels)
    if not twins:
        raise ValueError(
            f"None of the labels ({listed(new_labels)}) is a class of the model in {argument('start_from')} "
            f"({listed(old_labels)}). Use its names for the classes that it has, or train without it."
        )
    is_any_kept = keeps_absent and len(twins) < len(old_labels)
    if is_any_kept and type(new_labels[0]) is not type(old_labels[0]):
        new_labels = [twins.get(label, label) for label in new_labels]
    else:
        renamed = {twin: label for label, twin in twins.items()}
        old_labels = [renamed.get(label, label if keeps_absent else None) for label in old_labels]
    if any(isinstance(label, str) for label in old_labels + new_labels):  # a file's labels are always text
        old_labels = [None if label is None else str(label) for label in old_labels]
        new_labels = list(map(str, new_labels))
    labels = {*old_labels, *new_labels} - {None}
    if len(set(map(type, labels))) > 1:
        raise TypeError(
            f"The labels ({listed(new.tolist())}) are not of the same type as the classes of the model in "
            f"{argument('start_from')} ({listed(old.tolist())}); convert them."
        )
    code_of = {label: code for code, label in enumerate(sorted(labels))}
    return JoinedClasses(
        label_array(sorted(labels)),
        np.array([code_of.get(label, -1) for label in old_labels]),
        np.array([code_of[label] for label in new_labels]),
    )


def twins_of(old_labels: list[Any], new_labels: list[Any]) -> dict[Any, Any]:
    """Each new label's old one: the same, or else the only one that means the same, as "POS" and "positive" do."""
    twins = {label: old_labels[old_labels.index(label)] for label in set(new_labels) & set(old_labels)}
    spare_old = grouped((label for label in old_labels if label not in twins), _meaning)
    spare_new = grouped((label for label in new_labels if label not in twins), _meaning)
    for meaning, labels in spare_new.items():
        if len(labels) == len(spare_old.get(meaning, ())) == 1:
            twins[labels[0]] = spare_old[meaning][0]
    return twins


def _meaning(label: Any) -> tuple[str, Any]:
    sentiment = sentiment_of(str(label))
    return ("name", str(label).strip().casefold()) if sentiment is None else ("sentiment", sentiment)
