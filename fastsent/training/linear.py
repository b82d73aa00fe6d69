"""Linear classifiers on a non-negative CSR matrix: NBSVM, SVM, logistic regression and naive Bayes."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.utils import check_random_state

from .._checks import flag, fraction, one_of, positive
from .._ext.sparse import log_count_ratio, scale_columns, sum_columns
from .._grouping import grouped
from ..features.automatic import is_auto, settle_cost
from ..features.weighting import as_matrix
from .solvers import solve

ALGORITHMS = ("nbsvm", "nblr", "svm", "lr", "mnb")
WEAKEST_DAMPED_RATIO = 0.15
# Each row's class, where every class from 0 up has a row. Or, with several labels a row, an indicator matrix,
# in which a label may be on every row or on none.
Codes = np.ndarray | csr_array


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


class Problem(NamedTuple):
    """One class against the rest. Of the settings, it depends on `scaling` alone."""

    matrix: csr_matrix  # scaled
    target: np.ndarray
    weights: np.ndarray | None  # None where all are 1
    log_odds: float
    scale: np.ndarray
    n_seen: int  # features that some training row has
    sign: int  # -1 where the target is the first of two classes

    def solve(self, options: LinearOptions) -> Hyperplane:
        """For the scaled matrix."""
        if self.target.all() or not self.target.any():
            return Hyperplane(np.zeros(len(self.scale)), 1.0 if self.target[0] else -1.0)
        C, bias = options.C, 1.0
        if is_auto(C):
            squared = np.einsum("i,i->", self.matrix.data, self.matrix.data) / len(self.target)
            C, bias = settle_cost(squared or 1.0, options.is_logistic)
        return Hyperplane(
            *solve(
                self.matrix,
                self.target,
                self.weights,
                logistic=options.is_logistic,
                C=C,
                bias=bias if options.fit_intercept else 0.0,
                tol=options.tol,
                seed=options.random_state,
            )
        )

    def blend(self, solution: Hyperplane, options: LinearOptions) -> Hyperplane:
        """Interpolate with naive Bayes, and give the weights for the matrix as it was before scaling."""
        if not options.uses_ratios:
            return Hyperplane(self.sign * solution.coef, self.sign * solution.intercept)
        # Naive Bayes gives every scaled feature a weight of 1, and its intercept is the log prior odds.
        naive = (1 - options.beta) * np.abs(solution.coef).sum() / max(1, self.n_seen)
        coef = self.sign * options.beta * solution.coef
        coef += self.sign * naive
        coef *= self.scale
        prior = naive * self.log_odds if options.fit_intercept else 0.0
        return Hyperplane(coef, self.sign * (prior + options.beta * solution.intercept))


def scaled_by(matrix: csr_matrix, scale: np.ndarray) -> csr_matrix:
    arrays = scale_columns(matrix.indptr.astype(np.int64), matrix.indices, matrix.data, scale)
    return as_matrix(*arrays, matrix.shape[1])


def _class_sums(matrix: csr_matrix, members: np.ndarray, weights: np.ndarray, presence: bool) -> np.ndarray:
    arrays = matrix.indptr.astype(np.int64), matrix.indices, matrix.data
    return sum_columns(*arrays, np.flatnonzero(members), weights[members], matrix.shape[1], presence)


def problems(
    matrix: csr_matrix, codes: Codes, weights: np.ndarray, options: LinearOptions
) -> Iterator[Problem]:
    """One for each score."""
    is_damped, scaled = options.ratio == "damped", None
    total = scale = np.ones(matrix.shape[1])
    if options.uses_ratios:
        total = _class_sums(matrix, np.ones(len(weights), bool), weights, is_damped)
    uneven = None if (weights == 1).all() else weights
    for target, sign in _targets(codes):
        if options.uses_ratios:
            scale = _ratios(_class_sums(matrix, target, weights, is_damped), total, options.alpha, is_damped)
        if options.uses_ratios or scaled is None:
            scaled = scaled_by(matrix, scale)
        inside, outside = weights[target].sum(), weights[~target].sum()
        log_odds = np.log(inside / outside) if inside and outside else 0.0
        yield Problem(scaled, target, uneven, log_odds, scale, int(np.count_nonzero(total)), sign)


def _targets(codes: Codes) -> Iterator[tuple[np.ndarray, int]]:
    """For each score, the rows that are its positive class, and `Problem.sign`."""
    if codes.ndim == 2:
        by_label = codes.tocsc()
        for rows in np.split(by_label.indices, by_label.indptr[1:-1]):
            yield np.bincount(rows, minlength=codes.shape[0]) > 0, 1
    elif codes.max() == 1:
        # The solver's result depends a little on which class is positive. Going by the first row, and not by
        # the labels' order, makes swapping two labels change nothing but the sign.
        yield codes == codes[0], 1 if codes[0] == 1 else -1
    else:
        yield from ((codes == code, 1) for code in range(codes.max() + 1))


def _ratios(inside: np.ndarray, total: np.ndarray, alpha: float, is_damped: bool) -> np.ndarray:
    if not is_damped:
        return log_count_ratio(inside, total, alpha, alpha)
    # Equal smoothing would make every rare feature look typical of a small class.
    share = np.clip(inside.sum() / (total.sum() or 1), 1e-6, 1 - 1e-6)
    ratios = log_count_ratio(inside, total, 2 * alpha * share, 2 * alpha * (1 - share))
    return np.sign(ratios) * np.sqrt(np.abs(ratios)) * (np.abs(ratios) >= WEAKEST_DAMPED_RATIO)


def fit_hyperplanes(
    matrix: csr_matrix, codes: Codes, weights: np.ndarray, settings: Sequence[LinearOptions]
) -> Iterator[tuple[LinearOptions, Hyperplane]]:
    """For settings with equal `scaling`. Each gets its scores in order: one for two classes, else one a class."""
    if settings[0].algorithm == "mnb":
        for options in settings:
            yield from ((options, plane) for plane in _naive_bayes(matrix, codes, weights, options))
        return
    for problem in problems(matrix, codes, weights, settings[0]):
        for same_solution in grouped(settings, lambda options: options.solving).values():
            solution = problem.solve(same_solution[0])
            yield from ((options, problem.blend(solution, options)) for options in same_solution)


def _naive_bayes(
    matrix: csr_matrix, codes: np.ndarray, weights: np.ndarray, options: LinearOptions
) -> Iterator[Hyperplane]:
    """Each class's log likelihood less the first class's, with Weka's add-one priors."""

    def log_likelihood(code: int) -> Hyperplane:
        sums = _class_sums(matrix, codes == code, weights, False) + options.alpha
        prior = np.log(weights[codes == code].sum() + 1) if options.fit_intercept else 0.0
        return Hyperplane(np.log(sums / sums.sum()), prior)

    first, n_classes = log_likelihood(0), codes.max() + 1
    for code in [1] if n_classes == 2 else range(n_classes):
        own = log_likelihood(code)
        yield Hyperplane(own.coef - first.coef, own.intercept - first.intercept)
