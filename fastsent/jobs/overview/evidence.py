"""From a sample of each label's texts: the phrases that drive the label, and its typical texts."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from ..._ext.common import PREFIX
from ...data._arrays import to_numpy
from ...features.counts import are_in_second_half, count_features, kinds_of
from ...features.extractor import extractor_of
from ...features.phrases import written_phrases
from ...language.function_words import are_function_words
from ...models.model import Model
from .tally import ANY, DECLINED, LONGEST_SAMPLED, Tally

_PHRASES, _TYPICAL_TEXTS = 10, 3  # for each label
_MOST_CANDIDATES, _ALL_CANDIDATES = 300, 6_000  # for one label, and for all
_LEAST_LIFT = 1.5  # how many times as frequent a phrase must be in its label's texts as in the others
_MOSTLY = (
    0.6  # a phrase stands for a word if it has this much of its texts, and a word for a phrase, of its pull
)
_SHORT_QUOTE, _LONG_QUOTE = 60, 200  # characters; a text outside these must be all the more typical
_MOST_OVERLAP = 0.3  # of the features of two typical texts


class Phrase(NamedTuple):
    """`share` of the label's texts have it, and `share_elsewhere` of the other texts."""

    text: str
    share: float
    share_elsewhere: float
    weight: float


class Example(NamedTuple):
    text: str
    probability: float
    row: int


class _Usage(NamedTuple):
    """Some features, and the share of the texts that have each, within a label and outside it."""

    columns: np.ndarray
    shares: np.ndarray
    shares_elsewhere: np.ndarray


class Evidence:
    """The features of a tally's sample. Results are by the label's index, for the labels that have texts."""

    def __init__(self, model: Model, tally: Tally) -> None:
        self._model, self._totals, self._sample = model, tally.totals, tally.sample.kept()
        self._texts = self._sample["text"].to_pylist()
        self._extractor = extractor_of(model.contents.text)
        counts = count_features(self._extractor, self._texts)
        self._indptr, self._columns, self._keys = counts.indptr, counts.columns, counts.keys
        self._is_phrase = ~are_in_second_half(self._keys) & (kinds_of(self._keys) != PREFIX)

        labels = to_numpy(self._sample["label"])
        bounds = np.searchsorted(labels, np.arange(len(model.classes) + 1)).tolist()
        self._rows = {label: range(*ends) for label, ends in enumerate(pairwise(bounds)) if ends[0] < ends[1]}
        # A sampled text stands for more texts if its label is common. One with two labels had two chances.
        stands_for = self._totals[labels] / np.bincount(labels)[labels] / to_numpy(self._sample["n_labels"])
        self._texts_with = np.bincount(
            self._columns, np.repeat(stands_for, np.diff(self._indptr)), len(self._keys)
        )
        self._n_answered = int(self._totals[ANY] - self._totals[DECLINED])

    def phrases(self) -> dict[int, list[Phrase]]:
        """Each label's, heaviest first: those that the model takes for it, and that set its texts apart."""
        candidates = {label: self._candidates(label, rows) for label, rows in self._rows.items()}
        if not candidates:
            return {}
        columns = np.unique(np.concatenate([usage.columns for usage in candidates.values()]))
        spellings = written_phrases(self._extractor, self._texts, self._keys[columns])
        written = dict(zip(columns.tolist(), spellings, strict=True))
        return {label: _distinct(self._weighed(label, usage, written)) for label, usage in candidates.items()}

    def typical(self) -> dict[int, list[Example]]:
        """The texts that are most like their label's others, from the half that the model is surer of."""
        probabilities, positions = to_numpy(self._sample["probability"]), to_numpy(self._sample["row"])
        lengths = np.array(list(map(len, self._texts)))
        handiness = np.minimum(lengths / _SHORT_QUOTE, 1) / np.sqrt(np.maximum(lengths / _LONG_QUOTE, 1))
        found = {}
        for label, rows in self._rows.items():
            merit = self._likeness(rows) * handiness[rows]
            order = np.lexsort([-merit, probabilities[rows] < np.median(probabilities[rows])]) + rows.start
            found[label] = [
                Example(_shortened(self._texts[row]), float(probabilities[row]), int(positions[row]))
                for row in islice(self._unlike_each_other(order[:200].tolist()), _TYPICAL_TEXTS)
            ]
        return found

    def _entries(self, start: int, stop: int) -> np.ndarray:
        return self._columns[self._indptr[start] : self._indptr[stop]]

    def _candidates(self, label: int, rows: range) -> _Usage:
        columns, within = np.unique(self._entries(rows.start, rows.stop), return_counts=True)
        shares = within / len(rows)
        outside = self._texts_with[columns] - shares * self._totals[label]
        elsewhere = np.clip(outside.round(6) / max(self._n_answered - self._totals[label], 1), 0, 1)
        is_repeated = within >= (2 if len(rows) >= 20 else 1)
        fitting = np.flatnonzero(self._is_phrase[columns] & is_repeated & (shares >= _LEAST_LIFT * elsewhere))
        most = np.clip(_ALL_CANDIDATES // len(self._rows), 3 * _PHRASES, _MOST_CANDIDATES)
        best = fitting[np.argsort((elsewhere - shares)[fitting], kind="stable")[:most]]
        return _Usage(columns[best], shares[best], elsewhere[best])

    def _weighed(self, label: int, usage: _Usage, written: dict[int, str | None]) -> list[Phrase]:
        """A phrase weighs its pull towards the label, times how much more often the label's texts have it."""
        texts = [written[column] or "" for column in usage.columns.tolist()]
        cores = [_core(text, self._model.contents.text.language) for text in texts]
        pulls, core_pulls = np.split(_pull(self._model, texts + cores, label), 2)
        # "Love the" says no more than "love", but "too small" says more than "small".
        is_padded = np.not_equal(np.array(texts, object), cores) & (core_pulls >= _MOSTLY * pulls)
        weights = np.where(is_padded, 0, pulls * (usage.shares - usage.shares_elsewhere))
        phrases = map(Phrase, texts, usage.shares.tolist(), usage.shares_elsewhere.tolist(), weights.tolist())
        return sorted((phrase for phrase in phrases if phrase.weight > 0), key=lambda phrase: -phrase.weight)

    def _likeness(self, rows: range) -> np.ndarray:
        """Each text's cosine with the sum of the others, but for a common factor. Rare features count more."""
        entries = self._entries(rows.start, rows.stop)
        row = np.repeat(np.arange(len(rows)), np.diff(self._indptr[rows.start : rows.stop + 1]))
        _, feature, within = np.unique(entries, return_inverse=True, return_counts=True)
        squares = np.log1p(self._n_answered / self._texts_with[entries]) ** 2 * self._is_phrase[entries]
        lengths = np.sqrt(np.bincount(row, squares, len(rows)))
        return np.bincount(row, squares * (within[feature] - 1), len(rows)) / np.maximum(lengths, 1e-9)

    def _unlike_each_other(self, rows: list[int]) -> Iterator[int]:
        earlier: list[set[int]] = []
        for row in rows:
            features = set(self._entries(row, row + 1).tolist())
            if all(len(features & other) < _MOST_OVERLAP * len(features | other) for other in earlier):
                earlier.append(features)
                yield row


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SAMPLED else text[:LONGEST_SAMPLED] + "…"


def _core(phrase: str, language: str) -> str:
    """Without the function words at its ends."""
    words = phrase.split(" ")
    telling = [i for i, word in enumerate(words) if not are_function_words(word.lower(), language)]
    return " ".join(words[telling[0] : telling[-1] + 1]) if telling else phrase


def _pull(model: Model, phrases: list[str], label: int) -> np.ndarray:
    """How much more each phrase, read alone, adds to this label's score than to any rival's."""
    scores = model.scores(["", *phrases], n_jobs=1)
    added = scores[1:] - scores[0]
    if added.ndim == 1:
        return added if label else -added
    if model.contents.decision.is_multi_label:
        return added[:, label]
    return added[:, label] - np.delete(added, label, axis=1).max(axis=1)


def _distinct(phrases: list[Phrase]) -> list[Phrase]:
    """The first few, of which none is part of another. "Highly" gives way to "highly recommend"."""
    chosen: list[Phrase] = []
    for phrase in phrases:
        related = [other for other in chosen if _holds(phrase, other) or _holds(other, phrase)]
        if not related and len(chosen) < _PHRASES:
            chosen.append(phrase)
        elif len(related) == 1 and _stands_for(phrase, part := related[0]):
            chosen[chosen.index(part)] = phrase._replace(weight=part.weight)
    return chosen


def _holds(whole: Phrase, part: Phrase) -> bool:
    return f" {part.text.casefold()} " in f" {whole.text.casefold()} "


def _stands_for(whole: Phrase, part: Phrase) -> bool:
    return len(whole.text) > len(part.text) and whole.share >= _MOSTLY * part.share
