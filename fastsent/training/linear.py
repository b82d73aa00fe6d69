"""Linear classifiers on a non-negative CSR matrix: NBSVM, SVM, logistic regression and naive Bayes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.utils import check_random_state

from .._checks import flag, fraction, one_of, positive
from .._grouping import grouped
from ..features.automatic import is_auto, settle_cost
from .matrices import column_sums, scaled_by, squared_length
from .ratios import Totals
from .solvers import solve

ALGORITHMS = ("nbsvm", "nblr", "svm", "lr", "mnb")
# Each row's class, where every class from 0 up has a row. Or, with several labels a row, an indicator matrix,
# in which a label may be on every row or on none.
Codes: TypeAlias = np.ndarray | csr_array


@dataclass(frozen=True)
class LinearOptions:
    """`Classifier` documents the fields."""

    algorithm: str
    C: Any
    alpha: float
    beta: float
    ratio: str
    fit_intercept: bool
    tol: float
    random_state: Any  # a seed, once checked

    def __post_init__(self) -> None:
        vars(self).update(
            algorithm=one_of("algorithm", self.algorithm, ALGORITHMS),
            C="auto" if is_auto(self.C) else positive("C", self.C),
            alpha=positive("alpha", self.alpha),
            beta=fraction("beta", self.beta),
            ratio=one_of("ratio", self.ratio, ("plain", "damped")),
            fit_intercept=flag("fit_intercept", self.fit_intercept),
            tol=positive("tol", self.tol),
            random_state=_seed(self.random_state),
        )

    @property
    def uses_ratios(self) -> bool:
        return self.algorithm in ("nbsvm", "nblr")

    @property
    def is_logistic(self) -> bool:
        return self.algorithm in ("lr", "nblr")

    @property
    def is_solver_alone(self) -> bool:
        """Whether naive Bayes has no share in the weights."""
        return self.beta == 1 if self.uses_ratios else self.algorithm != "mnb"

    @property
    def is_damped(self) -> bool:
        return self.ratio == "damped"

    def cost_and_bias(self, mean_squared_length: Callable[[], float]) -> tuple[float, float]:
        """The solver's C, and the value of its constant feature: 0 for none. The length is the scaled rows'."""
        C, bias = self.C, 1.0
        if is_auto(C):
            C, bias = settle_cost(mean_squared_length() or 1.0, self.is_logistic)
        return C, bias if self.fit_intercept else 0.0

    @property
    def scaling(self) -> Hashable:
        """Equal for settings that give the solver the same matrix."""
        return self.algorithm, self.alpha, self.ratio

    @property
    def solving(self) -> Hashable:
        """Equal for those that also get the same result from it."""
        return self.C, self.fit_intercept, self.tol, self.random_state


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class Hyperplane(NamedTuple):
    """One score's weights."""

    coef: np.ndarray
    intercept: float
    columns: np.ndarray | None = None  # those that `coef` is for, in any order, if it is not for all


class Problem(NamedTuple):
    """One class against the rest. Of the settings, it depends on `scaling` alone."""

    target: np.ndarray
    weights: np.ndarray
    sign: int  # -1 where the target is the first of two classes
    scale: np.ndarray  # of each column
    n_seen: int  # features that some training row has

    def solve(self, scaled: csr_matrix, options: LinearOptions) -> Hyperplane:
        """For the scaled matrix."""
        if self.target.all() or not self.target.any():
            return Hyperplane(np.zeros(len(self.scale)), 1.0 if self.target[0] else -1.0)
        C, bias = options.cost_and_bias(lambda: squared_length(scaled) / len(self.target))
        coef, intercept = solve(
            scaled,
            self.target,
            None if (self.weights == 1).all() else self.weights,
            logistic=options.is_logistic,
            C=C,
            bias=bias,
            tol=options.tol,
            seed=options.random_state,
        )
        return Hyperplane(coef, intercept)

    def blend(
        self, solution: Hyperplane, settings: Sequence[LinearOptions]
    ) -> Iterator[tuple[LinearOptions, Hyperplane]]:
        """For each beta, interpolate with naive Bayes, and give the weights for the matrix before scaling."""
        coef, intercept = solution.coef * self.scale, self.sign * solution.intercept
        coef *= self.sign
        mean_size, log_odds = np.abs(solution.coef).sum() / max(1, self.n_seen), self._log_odds()
        for options in settings:
            if options.is_solver_alone:
                yield options, Hyperplane(coef, intercept)
                continue
            # Naive Bayes gives every scaled feature a weight of 1, and its intercept is the log prior odds.
            naive = self.sign * (1 - options.beta) * mean_size
            prior = naive * log_odds if options.fit_intercept else 0.0
            blended = options.beta * coef
            blended += naive * self.scale
            yield options, Hyperplane(blended, prior + options.beta * intercept)

    def _log_odds(self) -> float:
        inside, outside = self.weights[self.target].sum(), self.weights[~self.target].sum()
        return np.log(inside / outside) if inside and outside else 0.0


def members_of(codes: Codes) -> list[np.ndarray]:
    """For each class or label, its rows."""
    if codes.ndim == 2:
        by_label = csr_array(codes).tocsc()
        return np.split(by_label.indices.astype(np.int64), by_label.indptr[1:-1])
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def problems(
    sums_of: Callable[[np.ndarray], np.ndarray], codes: Codes, weights: np.ndarray, options: LinearOptions
) -> Iterator[Problem]:
    """One for each score. `sums_of` gives the weighted sum of some rows, counted as the ratios count."""
    totals = Totals.of(sums_of(np.arange(len(weights))))
    scores = [(rows, 1) for rows in members_of(codes)]
    if codes.ndim == 1 and len(scores) == 2:
        # The solver's result depends a little on which class is positive. Going by the first row, and not by
        # the labels' order, makes swapping two labels change nothing but the sign.
        scores = [(np.flatnonzero(codes == codes[0]), 1 if codes[0] == 1 else -1)]
    for rows, sign in scores:
        if options.uses_ratios:
            scale = totals.scale(sums_of(rows), options.alpha, options.is_damped)
        else:
            scale = np.ones(len(totals.by_column))
        yield Problem(np.bincount(rows, minlength=len(weights)) > 0, weights, sign, scale, totals.n_seen)


def fit_hyperplanes(
    matrix: csr_matrix, codes: Codes, weights: np.ndarray, settings: Sequence[LinearOptions]
) -> Iterator[tuple[LinearOptions, Hyperplane]]:
    """For settings with equal `scaling`. Each gets its scores in order: one for two classes, else one a class."""
    if settings[0].algorithm == "mnb":
        for options in settings:
            yield from ((options, plane) for plane in _naive_bayes(matrix, codes, weights, options))
        return
    first, scaled = settings[0], None
    sums_of = partial(column_sums, matrix, weights=weights, presence=first.is_damped)
    for problem in problems(sums_of, codes, weights, first):
        if first.uses_ratios or scaled is None:
            scaled = scaled_by(matrix, problem.scale)
        for same_solution in grouped(settings, lambda options: options.solving).values():
            yield from problem.blend(problem.solve(scaled, same_solution[0]), same_solution)


def _naive_bayes(
    matrix: csr_matrix, codes: np.ndarray, weights: np.ndarray, options: LinearOptions
) -> Iterator[Hyperplane]:
    """Each class's log likelihood less the first class's, with Weka's add-one priors."""

    def log_likelihood(code: int) -> Hyperplane:
        sums = column_sums(matrix, np.flatnonzero(codes == code), weights) + options.alpha
        prior = np.log(weights[codes == code].sum() + 1) if options.fit_intercept else 0.0
        return Hyperplane(np.log(sums / sums.sum()), prior)

    first, n_classes = log_likelihood(0), codes.max() + 1
    for code in [1] if n_classes == 2 else range(n_classes):
        own = log_likelihood(code)
        yield Hyperplane(own.coef - first.coef, own.intercept - first.intercept)
