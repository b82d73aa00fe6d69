"""All that a model is, whether it has just been trained or read from a file of any version."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._checks import flag, fraction, one_of, whole
from ..features.labels import MOST_CLASSES
from ..features.options import VALUES, TextOptions
from .decision import LARGEST_NUMBER, Decision
from .table import Table, check_table


@dataclass(frozen=True)
class Contents:
    """Making one checks it, so compiled code can trust what it holds. docs/model-format.md has the meanings."""

    classes: np.ndarray
    text: TextOptions
    values: str
    normalises: bool
    intercepts: np.ndarray
    decision: Decision
    known: tuple[float, float]  # a text of n words is declined with fewer known than share*n - slack*sqrt(n)
    table: Table
    about: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        fewest = 1 if self.decision.is_multi_label else 2
        n_classes = whole("the number of classes", len(set(self.classes.tolist())), fewest, MOST_CLASSES)
        n_scores = self.decision.count_scores(n_classes)
        if self.classes.shape != (n_classes,) or self.intercepts.shape != (n_scores,):
            raise ValueError("its intercepts do not fit its classes")
        if self.decision.offsets_for(n_scores).shape != (n_scores,):
            raise ValueError("the offsets of its decision do not fit its classes")
        share, slack = self.known
        if not (np.abs([*self.intercepts, slack]) < LARGEST_NUMBER).all():
            raise ValueError("its intercepts or its slack for declining are out of range")
        if not isinstance(self.about, dict):
            raise ValueError("its description is not a JSON object")
        fraction("the known share", share)
        one_of("values", self.values, VALUES)
        flag("normalises", self.normalises)
        check_table(self.table, n_scores)

    @property
    def has_whole_keys(self) -> bool:
        """Whether the features can be listed. Those of a model from format 1 cannot."""
        return len(self.table.low_keys) > 0
