"""Whether one system is really better than another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import stats

from .._checks import flag, one_of, wrong
from .._display import printable
from ..training.measures import ClassCounts
from .dataset import number
from .results import Result
from .scorers import as_indicator, count_answers, measure_of
from .tables import Rows, show

ROUNDING = 1e-9  # equal scores may be this far apart
MOST_CELLS = 1 << 20  # texts times classes, in the jackknife at one time


@dataclass(frozen=True)
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    difference : float
        The first system's mean score less the second's.
    interval : (float, float)
        The confidence interval of the difference, for this pair alone.
    t : float
    df : int
    p_value : float
        Two-sided. From `compare_all`, it has Holm's correction.
    marks : str
        "**" if `p_value` is below 0.01, "*" if below 0.05, else "".
    """

    difference: float
    interval: tuple[float, float]
    confidence: float
    t: float
    df: int
    p_value: float

    @property
    def marks(self) -> str:
        return "**" if self.p_value < 0.01 else "*" if self.p_value < 0.05 else ""

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"difference {self.difference:+.4f} ({100 * self.confidence:g}% interval {low:+.4f} to {high:+.4f}), "
            f"t({self.df}) = {self.t:.2f}, p = {self.p_value:.3g} {self.marks}"
        ).rstrip()


def compare(a: Result, b: Result, *, confidence: float = 0.95, paired: bool = False) -> Comparison:
    """The paired corrected resampled t-test of two cross-validations on the same folds.

    Folds share training texts, so their scores are not independent; the correction (Nadeau and Bengio, 2003;
    Bouckaert and Frank, 2004) widens the variance for that. Two scores on one fixed test set are compared
    by a paired t-test over its texts.

    Parameters
    ----------
    a, b : Result
    confidence : float, default=0.95
    paired : bool, default=False
        Say that the tested texts correspond row by row although their words differ, as in a corrected or
        translated copy of a corpus, or two matrices of one. Case, script and marks may differ without it.

    Raises
    ------
    ValueError
        If the results differ in their texts, labels, folds or scoring.

    Examples
    --------
    >>> import fastsent
    >>> from sklearn.dummy import DummyClassifier
    >>> texts = [f"{word} film {n}" for n in range(10) for word in ("odličan", "dosadan")]
    >>> a, b = (fastsent.cross_validate(estimator, texts, ["pos", "neg"] * 10, folds=5, repeats=1)
    ...         for estimator in (fastsent.Classifier(), DummyClassifier()))
    >>> comparison = fastsent.compare(a, b)
    >>> comparison.difference, comparison.marks
    (0.5, '**')
    """
    if not (isinstance(a, Result) and isinstance(b, Result)):
        raise TypeError("compare takes two results of cross_validate or evaluate.")
    if not 0 < confidence < 1:
        raise wrong("confidence", confidence, "between 0 and 1, such as 0.95")
    _check_paired(a, b, paired)
    if a.scoring != b.scoring:
        raise ValueError(
            f"One result is scored by {a.scoring} and the other by {b.scoring}; use one scoring."
        )
    if not a.is_fixed_split:
        differences, overlap = (a.scores - b.scores).ravel(), 1 / (a.scores.shape[1] - 1)  # n_test / n_train
    elif can_compare(a):
        differences, overlap = _pseudo_values(a) - _pseudo_values(b), 0
    else:
        raise ValueError(
            "A fixed split is compared text by text, which takes several texts, and accuracy, precision, recall "
            "or F1 as the scoring."
        )
    n, mean = len(differences), 0.0 if abs(a.mean - b.mean) < ROUNDING else a.mean - b.mean
    if np.ptp(differences) <= ROUNDING:
        error, t = 0.0, float(np.copysign(np.inf, mean)) if mean else 0.0
    else:
        error = float(np.sqrt((1 / n + overlap) * differences.var(ddof=1)))
        t = mean / error
    reach = float(stats.t.ppf((1 + confidence) / 2, n - 1)) * error
    return Comparison(
        mean, (mean - reach, mean + reach), confidence, t, n - 1, float(2 * stats.t.sf(abs(t), n - 1))
    )


def _check_paired(a: Result, b: Result, paired: bool) -> None:
    same_labels = np.array_equal(number(a.labels.tolist()), number(b.labels.tolist()))
    if not (
        same_labels and np.array_equal(a.folds, b.folds) and np.array_equal(a._measured[1], b._measured[1])
    ):
        raise ValueError(
            "The results are from different folds, so their scores are not paired. Evaluate both with the same "
            "texts, labels, classes, folds, repeats, groups, group_duplicates and random_state."
        )
    # Texts cannot be checked against a matrix, nor can a result that 0.1.0 saved.
    (kind_a, _, digest_a), (kind_b, _, digest_b) = (
        (each._texts_digest or "").partition(" ") for each in (a, b)
    )
    if kind_a == kind_b and digest_a != digest_b and not flag("paired", paired):
        raise ValueError(
            "The results are from different texts, so their scores are not paired. Test both on the same texts; "
            "or pass paired=True if each text is another form of the one in its place, such as a corrected one."
        )


def can_compare(result: Result) -> bool:
    """A fixed split is compared text by text, so its score must follow from the predicted labels."""
    if not result.is_fixed_split:
        return True
    return (
        len(result._measured[1]) > 1
        and measure_of(result.scoring, result.classes, result.is_multi_label) is not None
    )


def _pseudo_values(result: Result) -> np.ndarray:
    """What each text adds to a fixed split's score, by the jackknife. For accuracy it is 0 or 1."""
    measure = measure_of(result.scoring, result.classes, result.is_multi_label)
    assert measure
    (true, rows), n_classes = result._measured, len(result.classes)
    predicted = result._predicted[0][rows]
    totals = count_answers(true, predicted, n_classes)
    # With one label a text, all texts in one cell of the confusion matrix add the same.
    cells = np.arange(len(rows)) if result.is_multi_label else true * n_classes + predicted
    _, distinct, cell_of = np.unique(cells, return_index=True, return_inverse=True)
    without = []
    for some in np.array_split(distinct, len(distinct) * n_classes // MOST_CELLS + 1):
        own_true, own_predicted = (
            as_indicator(codes[some], n_classes).toarray() for codes in (true, predicted)
        )
        own = own_true & own_predicted, own_true, own_predicted
        without.append(measure.of_counts(ClassCounts(*map(np.subtract, totals, own))))
    return len(rows) * result.mean - (len(rows) - 1) * np.concatenate(without)[cell_of]


def compare_all(
    results: Mapping[str, Result],
    *,
    against: str | None = None,
    confidence: float = 0.95,
    paired: bool = False,
) -> dict[tuple[str, str], Comparison]:
    """`compare` several systems, with Holm's correction of the p-values for the number of comparisons.

    Parameters
    ----------
    results : dict from name to Result
    against : str, default=None
        Compare each of the others with this one. By default, every pair is compared.
    confidence : float, default=0.95
    paired : bool, default=False
        As in `compare`.

    Returns
    -------
    dict from (first name, second name) to Comparison

    Examples
    --------
    >>> import fastsent
    >>> texts = [f"{word} film {n}" for n in range(10) for word in ("odličan", "dosadan")]
    >>> results = {name: fastsent.cross_validate(fastsent.Classifier(name), texts, ["pos", "neg"] * 10, repeats=1)
    ...            for name in ("nbsvm", "svm", "mnb")}
    >>> list(fastsent.compare_all(results, against="mnb"))
    [('nbsvm', 'mnb'), ('svm', 'mnb')]
    """
    if not isinstance(results, Mapping):
        raise TypeError("results must be a dict from each system's name to its result.")
    pairs = list(combinations(results, 2))
    if against is not None:
        one_of("against", against, results)
        pairs = [(name, against) for name in results if name != against]
    found = {(a, b): compare(results[a], results[b], confidence=confidence, paired=paired) for a, b in pairs}
    highest = 0.0
    for rank, pair in enumerate(sorted(pairs, key=lambda pair: np.nan_to_num(found[pair].p_value, nan=1))):
        highest = max(min((len(pairs) - rank) * found[pair].p_value, 1.0), highest)
        found[pair] = replace(found[pair], p_value=highest)
    return found


def comparison_tables(results: Mapping[str, Result], paired: bool) -> dict[str, Rows]:
    """Each system's score, and its test against the first."""
    (base, first), *_ = results.items()
    rows = {name: [str(name), result.format(result.mean)] for name, result in results.items()}
    if not can_compare(first):
        return {"Systems": [["", first.scoring], *rows.values()]}
    rows[base] += [""] * 5
    for (name, _), found in compare_all(results, against=base, paired=paired).items():
        difference, low, high = (first.format(value, "+") for value in (found.difference, *found.interval))
        rows[name] += [difference, f"{low} to {high}", f"{found.t:.2f}", f"{found.p_value:.3g}", found.marks]
    correction = ", after Holm's correction" if len(rows) > 2 else ""
    title = f"Systems against the first (* p < 0.05, ** p < 0.01{correction})"
    return {title: [["", first.scoring, "difference", "95% interval", "t", "p", ""], *rows.values()]}


def summarise(results: Mapping[str, Result], *, paired: bool = False) -> str:
    """Several results as text: each one's tables, then each against the first.

    Parameters
    ----------
    results : dict from name to Result
    paired : bool, default=False
        As in `compare`.

    Examples
    --------
    >>> import fastsent
    >>> result = fastsent.evaluate("default", test=(["Superb!", "Awful."], ["positive", "negative"]))
    >>> fastsent.summarise({"bundled": result}).splitlines()[0]
    'bundled: accuracy 100.00% on 2 test texts (95% interval 34.24 to 100.00)'
    """
    parts = [f"{printable(str(name))}: {result}" for name, result in results.items()]
    return "\n\n".join([*parts, show(comparison_tables(results, paired))] if len(parts) > 1 else parts)
