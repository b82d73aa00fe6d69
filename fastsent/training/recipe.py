"""A classifier's checked settings, from the counted features on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._checks import fraction, one_of, wrong
from ..features.automatic import (
    FEWEST_TEXTS_TO_TRY_TOPICS,
    HUGE_ENTRIES,
    HUGE_MIN_COUNT,
    Parameters,
    can_help,
    is_auto,
    may_prune_ngrams,
    settle_candidates,
)
from ..features.settings import options_from
from ..features.weighting import WeightingOptions
from ..features.word_vectors import WordVectors
from .deciding import measure_to_serve, tag_measure_to_serve
from .linear import LinearOptions
from .measures import Measure

CALIBRATIONS = ("layer", "temperature", None)


class Candidate(NamedTuple):
    """One way from counts to weights."""

    weighting: WeightingOptions
    linear: LinearOptions
    word_vectors: WordVectors | str | None  # "auto" is the bundled ones


@dataclass(frozen=True)
class Recipe:
    """Hashable, so equal settings in a grid are trained once. `Classifier` documents the fields."""

    candidates: tuple[Candidate, ...]  # the one that does best on held-out texts is kept
    calibration: str | None
    measure: Measure | None  # what the decision serves, if not accuracy
    min_precision: float | None
    is_multi_label: bool
    prunes_ngrams: bool = False

    @classmethod
    def of(
        cls, parameters: Parameters, is_short: bool, classes: np.ndarray, is_multi_label: bool = False
    ) -> "Recipe":
        """From a classifier's parameters as the user gave them."""
        candidates = tuple(
            Candidate(options_from(WeightingOptions, settled), options_from(LinearOptions, settled), vectors)
            for settled in settle_candidates(parameters, is_short, len(classes), is_multi_label)
            for vectors in dict.fromkeys([_checked_vectors(settled["word_vectors"]), None])
        )
        min_precision = parameters["min_precision"]
        return cls(
            candidates,
            one_of("calibration", parameters["calibration"], CALIBRATIONS),
            (tag_measure_to_serve if is_multi_label else measure_to_serve)(parameters["scoring"], classes),
            None if min_precision is None else fraction("min_precision", min_precision),
            is_multi_label,
            may_prune_ngrams(parameters, is_short),
        )

    @property
    def seed(self) -> int:
        return self.candidates[0].linear.random_state

    @property
    def least_count(self) -> int:
        """No n-gram of two or more words that is rarer than this is kept."""
        return min(min(each.weighting.min_count[1:]) for each in self.candidates)

    @property
    def needs_held_out(self) -> bool:
        return len(self.candidates) > 1 or (self.calibration, self.measure, self.min_precision) != (
            None,
            None,
            None,
        )

    def suited_to(self, language: str, is_large: bool, n_texts: int) -> "Recipe":
        """Without the candidates whose word vectors could not help, or that so few texts could not choose."""
        suited = [each for each in self.candidates if can_help(each.word_vectors, language, is_large)]
        if n_texts < FEWEST_TEXTS_TO_TRY_TOPICS and not self.is_multi_label:
            suited = [each for each in suited if each.weighting == suited[0].weighting]
        return replace(self, candidates=tuple(suited))

    def for_entries(self, n_entries: int) -> "Recipe":
        """With the `min_count` that "auto" means for training texts with this many features in all."""
        if not self.prunes_ngrams or n_entries <= HUGE_ENTRIES:
            return self
        sparing = (
            each._replace(weighting=replace(each.weighting, min_count=HUGE_MIN_COUNT))
            for each in self.candidates
        )
        return replace(self, candidates=tuple(sparing))

    def for_scores_alone(self) -> "Recipe":
        """Without the work that would change only the probabilities, or when to decline."""
        plain = replace(self, min_precision=None)
        only_scales = self.calibration == "temperature" and len(self.candidates) == 1 and self.measure is None
        return replace(plain, calibration=None) if only_scales else plain


def _checked_vectors(vectors: object) -> WordVectors | str | None:
    if vectors is None or isinstance(vectors, WordVectors):
        return vectors
    if is_auto(vectors):
        return "auto"
    raise wrong("word_vectors", vectors, "'auto', None, or such as fastsent.WordVectors.load('words.vec')")
