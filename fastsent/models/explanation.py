"""Why a text got its score: its own words and phrases, with their contributions."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._batches import batches
from .._checks import wrong
from .._display import printable
from .._ext.scorer import Scorer
from .._ext.trace import locate_features
from ..features.extractor import Extractor

if TYPE_CHECKING:
    from .model import Model


class Contribution(NamedTuple):
    """`text` is ``explanation.text[start:end]``; `weight` is its part of the score."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Explanation:
    """`bias` and the contributions' weights add up to `score`.

    Attributes
    ----------
    text : str
    predicted
        What `classify` answers.
    label
        The class that a positive weight speaks for.
    probability : float
        The probability of `label`.
    score, bias : float
    contributions : list of Contribution
        One for each word or phrase that the model knows, in the text's order.
    """

    text: str
    predicted: Any
    label: Any
    probability: float
    score: float
    bias: float
    contributions: list[Contribution]

    def top(self, n: int = 10) -> list[Contribution]:
        """The `n` contributions that weigh most, for or against."""
        return sorted(self.contributions, key=lambda part: -abs(part.weight))[:n]

    def highlights(self) -> Iterator[tuple[str, int]]:
        """The whole text in pieces, each with a strength from -3 (against `label`) to 3 (for it)."""
        steps = np.zeros(len(self.text) + 1)
        for _, start, end, weight in self.contributions:
            steps[start] += weight
            steps[end] -= weight
        heat = np.cumsum(steps[:-1])
        levels = np.rint(3 * heat / np.abs(heat).max(initial=1e-9)).astype(int).tolist()
        for level, run in groupby(zip(self.text, levels, strict=True), lambda pair: pair[1]):
            yield "".join(character for character, _ in run), level

    def summary(self) -> str:
        verdict = "too little is known to judge" if self.predicted is None else self.predicted
        return f"{verdict}: score {self.score:+.3f} for {self.label} (probability {self.probability:.3f})"

    def table(self, n: int = 10) -> list[tuple[float, str]]:
        """The `n` heaviest contributions, the rest in one row, and the bias."""
        rows = [(part.weight, " ".join(part.text.split())) for part in self.top(n)]
        if len(self.contributions) > n:
            rest = self.score - self.bias - sum(weight for weight, _ in rows)
            rows.append((rest, f"({len(self.contributions) - n:,} more)"))
        return [*rows, (self.bias, "(bias)")]

    def to_text(self, n: int = 10) -> str:
        lines = [self.summary(), *(f"{weight:+8.3f}  {text}" for weight, text in self.table(n))]
        return "\n".join(map(printable, lines))

    __str__ = to_text

    def _repr_html_(self) -> str:
        # Blue and orange stay apart for colour-blind readers; the classes keep MathJax off dollar signs.
        marked = "".join(
            f'<span style="background:rgba({"30,120,255" if level > 0 else "255,120,0"},{abs(level) * 0.18:.2f})">'
            f"{escape(piece)}</span>"
            for piece, level in self.highlights()
        )
        rows = "".join(
            f"<tr><td>{weight:+.3f}</td><td>{escape(text)}</td></tr>" for weight, text in self.table()
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.summary())}</b></p>'
            f'<p style="white-space:pre-wrap">{marked}</p><table>{rows}</table></div>'
        )


def explain(model: "Model", extractor: Extractor, scorer: Scorer, text: str, label: Any) -> Explanation:
    if not isinstance(text, str):
        raise TypeError(f"text is of type {type(text).__name__}, but explain takes one str.")
    classes = model.classes.tolist()
    (code,), (probabilities,) = model.judge([text])
    if label is not None and label not in classes:
        raise wrong("label", label, "one of " + ", ".join(map(repr, classes)))
    is_binary = len(classes) == 2
    chosen = classes.index(label) if label is not None else 1 if is_binary else int(probabilities.argmax())
    column, sign = (0, 2 * chosen - 1) if is_binary else (chosen, 1)

    occurrences, starts, ends, are_late = extractor.run(locate_features, next(batches([text])), text)
    keys, feature = np.unique(occurrences, return_inverse=True)
    whole, late = np.bincount(feature), np.bincount(feature[are_late], minlength=len(keys))
    whole_terms, length = scorer.weigh(keys, whole.astype(np.uint64), column)
    late_terms = scorer.weigh(keys, (whole | late << 32).astype(np.uint64), column)[0] - whole_terms
    # A feature's term is shared equally among its occurrences, and features with one span are added up.
    shares = (whole_terms / whole)[feature] + (late_terms / np.maximum(late, 1))[feature] * are_late
    spans, span = np.unique(starts * (len(text) + 1) + ends, return_inverse=True)
    weights = sign * np.bincount(span, shares, len(spans)) / length
    contributions = [
        Contribution(text[start:end], start, end, weight)
        for start, end, weight in zip(
            *(x.tolist() for x in (*np.divmod(spans, len(text) + 1), weights)), strict=True
        )
        if weight
    ]
    bias = float(sign * model.contents.intercepts[column])
    predicted = classes[code] if code >= 0 else None
    score = bias + float(weights.sum())
    return Explanation(
        text, predicted, classes[chosen], float(probabilities[chosen]), score, bias, contributions
    )
