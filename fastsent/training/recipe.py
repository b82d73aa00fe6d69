"""A classifier's checked settings, from the counted features on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from .._checks import one_of
from ..features.automatic import Parameters, settle_candidates
from ..features.settings import options_from
from ..features.weighting import WeightingOptions
from .linear import LinearOptions

CALIBRATIONS = ("layer", "temperature", None)


class Candidate(NamedTuple):
    """One way from counts to weights."""

    weighting: WeightingOptions
    linear: LinearOptions


@dataclass(frozen=True)
class Recipe:
    """Hashable, so equal settings in a grid are trained once. `Classifier` documents the fields."""

    candidates: tuple[Candidate, ...]  # the one that does best on held-out texts is kept
    calibration: str | None

    @classmethod
    def of(cls, parameters: Parameters, is_short: bool, n_classes: int) -> "Recipe":
        """From a classifier's parameters as the user gave them."""
        candidates = tuple(
            Candidate(options_from(WeightingOptions, settled), options_from(LinearOptions, settled))
            for settled in settle_candidates(parameters, is_short, n_classes)
        )
        return cls(candidates, one_of("calibration", parameters["calibration"], CALIBRATIONS))

    @property
    def seed(self) -> int:
        return self.candidates[0].linear.random_state

    @property
    def least_count(self) -> int:
        """No feature that is rarer than this is kept."""
        return min(min(candidate.weighting.min_count) for candidate in self.candidates)

    @property
    def needs_held_out(self) -> bool:
        return self.calibration is not None

    def for_scores_alone(self) -> "Recipe":
        """Without the work that would change only the probabilities."""
        only_scales = self.calibration == "temperature" and len(self.candidates) == 1
        return replace(self, calibration=None) if only_scales else self
