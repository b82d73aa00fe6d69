"""How far annotators agree: Cohen's kappa for each pair, and Krippendorff's alpha for all."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, combinations
from math import isnan, nan, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from .._batches import as_list
from ..evaluation.tables import show
from ._categories import ABSENT, LabelMap, categorise, mapped

MAX_ANNOTATORS = 200
MAX_LABELS = 1000
_BANDS = {"very good": 0.8, "good": 0.6, "moderate": 0.4, "fair": 0.2, "poor": -np.inf}
_DISAGREEMENTS_SHOWN = 10


@dataclass(frozen=True)
class PairAgreement:
    """Two annotators, on the items that both labelled.

    Attributes
    ----------
    items : int
    observed : float
        The share of the items with equal labels.
    kappa : float
        Cohen's kappa; NaN if both gave one and the same label throughout.
    interval : tuple of float
        Kappa's large-sample confidence interval.
    disagreements : list of (label, label, int)
        The first annotator's label, the second's, and the number of items, commonest first.
    """

    items: int
    observed: float
    kappa: float
    interval: tuple[float, float]
    disagreements: list[tuple[Any, Any, int]]

    @property
    def band(self) -> str:
        """Kappa in words: "poor" below 0.2, then "fair", "moderate", "good" and, from 0.8, "very good"."""
        return next((band for band, floor in _BANDS.items() if round(self.kappa, 3) >= floor), "undefined")


@dataclass(frozen=True)
class AgreementResult:
    """What `agreement` found. ``print`` lays it out as tables.

    Attributes
    ----------
    annotators, labels : list
    items, missing : int
        The number of items, and of labels that were not given.
    pairs : dict from (annotator, annotator) to PairAgreement
        Every two annotators who share an item, in the order of `annotators`.
    alpha : float or None
        Krippendorff's alpha for nominal labels; None for two annotators, NaN if only one label was used.
    disagreements : list of (label, label, int)
        How often two labels were confused, either way round and over all pairs, commonest first.
    confidence : float
    """

    annotators: list[Any]
    labels: list[Any]
    items: int
    missing: int
    pairs: dict[tuple[Any, Any], PairAgreement]
    alpha: float | None
    disagreements: list[tuple[Any, Any, int]]
    confidence: float

    def __str__(self) -> str:
        rows = [["", "Items", "Observed", "Kappa", f"{100 * self.confidence:g}% interval", "Band"]]
        for (first, second), pair in self.pairs.items():
            interval = "-" if isnan(pair.kappa) else "{:.3f} to {:.3f}".format(*pair.interval)
            figures = [_figure(pair.observed), _figure(pair.kappa), interval]
            rows.append([f"{first} / {second}", f"{pair.items:,}", *figures, pair.band])
        parts = [
            f"Items: {self.items:,}; annotators: {len(self.annotators)}; "
            f"distinct labels: {len(self.labels)}; missing labels: {self.missing:,}",
            show({"Pairs of annotators": rows}),
        ]
        if self.alpha is not None:
            parts.append(f"Krippendorff's alpha (nominal): {_figure(self.alpha)}")
        if total := sum(count for _, _, count in self.disagreements):
            commonest = [[f"{a} / {b}", f"{n:,}", f"{n / total:.1%}"] for a, b, n in self.disagreements]
            table = [["", "Count", "Share"], *commonest[:_DISAGREEMENTS_SHOWN]]
            parts.append(show({"Commonest disagreements": table}))
        return "\n\n".join(parts)


def _figure(value: float) -> str:
    return "-" if isnan(value) else f"{value:.3f}"


def agreement(
    *annotations: Any, missing: Iterable[Any] = (), label_map: LabelMap = None, confidence: float = 0.95
) -> AgreementResult:
    """Measure how far annotators agree on the same items.

    Parameters
    ----------
    *annotations
        One sequence of labels for each annotator, or one table with a column for each: a dict, a 2-D array,
        or a pandas, polars or Arrow table. Annotators without names are numbered from 1. None, NaN and blank
        strings are missing labels. Letter case and surrounding spaces do not tell labels apart.
    missing : iterable, optional
        Further values that stand for a missing label, such as ``["NA"]``.
    label_map : str or dict, optional
        Merges labels before they are compared, such as "1..2=low,3=,4..5=high", as in `fastsent.read_labelled`.
        A label that it leaves out counts as missing.
    confidence : float, default=0.95
        The level of kappa's confidence interval.

    Returns
    -------
    AgreementResult

    Examples
    --------
    >>> result = agreement(["pos", "pos", "neg", "neg", None], ["pos", "neg", "neg", "neg", "pos"])
    >>> pair = result.pairs[1, 2]
    >>> pair.items, pair.observed, pair.kappa, pair.band
    (4, 0.75, 0.5, 'moderate')
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, like 0.95, but it is {confidence}.")
    names, columns = _columns(annotations)
    labels, codes = categorise(list(chain.from_iterable(columns)), as_list(missing, "missing values"))
    labels, codes = mapped(labels, codes, label_map)
    codes = codes.reshape(len(names), -1)
    if len(labels) > MAX_LABELS:
        widest = max(zip(names, codes, strict=True), key=lambda column: len(np.unique(column[1])))[0]
        raise ValueError(
            f"There are {len(labels):,} distinct labels, and {MAX_LABELS:,} is the most. "
            f"Does column {widest!r} hold texts or ids? Give only the annotators' columns."
        )
    given = codes != ABSENT
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    pairs = {}
    for a, b in combinations(range(len(names)), 2):
        if (both := given[a] & given[b]).any():
            pairs[names[a], names[b]] = _compare(codes[a, both], codes[b, both], labels, z)
    if not pairs:
        raise ValueError("No item has labels from two annotators, so there is nothing to compare.")

    confusions: Counter[tuple[Any, ...]] = Counter()
    for pair in pairs.values():
        for first, second, count in pair.disagreements:
            confusions[tuple(sorted((first, second), key=str))] += count
    return AgreementResult(
        annotators=names,
        labels=labels,
        items=codes.shape[1],
        missing=int((~given).sum()),
        pairs=pairs,
        alpha=_alpha(codes) if len(names) > 2 else None,
        disagreements=[(first, second, count) for (first, second), count in confusions.most_common()],
        confidence=confidence,
    )


def _columns(annotations: tuple[Any, ...]) -> tuple[list[Any], list[list[Any]]]:
    """The annotators' names and their labels, checked for number and length."""
    table = annotations[0] if len(annotations) == 1 else None
    if table is None:
        named = list(enumerate(annotations, 1))
    elif isinstance(table, np.ndarray) and table.ndim == 2:
        named = list(enumerate(table.T, 1))
    elif isinstance(table, Mapping) or hasattr(table, "columns"):
        headers = table if isinstance(table, Mapping) else getattr(table, "column_names", table.columns)
        if len(set(headers)) < len(headers):
            raise ValueError(
                f"Each annotator needs a name of their own, but the columns are {list(headers)}."
            )
        named = [(name, table[name]) for name in headers]
    else:
        raise TypeError(
            f"A single {type(table).__name__} does not say which labels are whose. Pass an argument for each "
            "annotator, as in agreement(a, b), or a dict, 2-D array or data frame with a column for each."
        )
    if not 2 <= len(named) <= MAX_ANNOTATORS:
        raise ValueError(
            f"Agreement needs 2 to {MAX_ANNOTATORS} annotators, a column each, not {len(named)}."
        )
    columns = [as_list(column, "labels") for _, column in named]
    if len(sizes := {len(column) for column in columns}) > 1:
        raise ValueError(
            f"The annotators have from {min(sizes)} to {max(sizes)} labels. Use None for a missing one."
        )
    return [name for name, _ in named], columns


def _compare(first: np.ndarray, second: np.ndarray, labels: list[Any], z: float) -> PairAgreement:
    n, k = len(first), len(labels)
    same = first == second
    shares_first, shares_second = np.bincount(first, minlength=k) / n, np.bincount(second, minlength=k) / n
    observed, chance = float(same.mean()), float(shares_first @ shares_second)
    kappa, interval = nan, (nan, nan)
    if chance < 1:
        kappa = (observed - chance) / (1 - chance)
        # The variance of Fleiss, Cohen and Everitt (1969), written as that of each item's influence on kappa.
        influence = (same - (1 - kappa) * (shares_second[first] + shares_first[second])) / (1 - chance)
        margin = z * sqrt(influence.var() / n)
        interval = (max(kappa - margin, -1.0), min(kappa + margin, 1.0))
    cells, counts = np.unique((first * k + second)[~same], return_counts=True)
    commonest = Counter(dict(zip(cells.tolist(), counts.tolist(), strict=True))).most_common()
    disagreements = [(labels[cell // k], labels[cell % k], count) for cell, count in commonest]
    return PairAgreement(n, observed, kappa, interval, disagreements)


def _alpha(codes: np.ndarray) -> float:
    """One less the ratio of observed to expected disagreement, among the items that have two labels or more."""
    given = codes != ABSENT
    labels_an_item = given.sum(axis=0)
    annotators, items = np.nonzero(given & (labels_an_item > 1))
    labels = codes[annotators, items]
    _, vote, votes = np.unique(items * MAX_LABELS + labels, return_inverse=True, return_counts=True)
    # For each label that was given: the share that differ from it, of its item's other labels and of all others.
    observed = (labels_an_item[items] - votes[vote]) / (labels_an_item[items] - 1)
    expected = (len(labels) - np.bincount(labels)[labels]) / (len(labels) - 1)
    return float(1 - observed.sum() / expected.sum()) if expected.any() else nan
