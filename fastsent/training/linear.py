"""Linear classifiers on a non-negative CSR matrix: NBSVM, SVM, logistic regression and naive Bayes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils import check_random_state

from .._checks import flag, fraction, one_of, positive
from .._ext.sparse import log_count_ratio, scale_columns, sum_columns
from ..features.settings import is_auto
from ..features.weighting import as_matrix
from .solvers import solve

ALGORITHMS = ("nbsvm", "nblr", "svm", "lr", "mnb")
WEAKEST_DAMPED_RATIO = 0.15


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


def _seed(random_state: Any) -> int:
    is_seed = type(random_state) is int and 0 <= random_state < 2**32
    return random_state if is_seed else int(check_random_state(random_state).randint(2**31 - 1))


class Problem(NamedTuple):
    """One class against the rest. It depends on the algorithm, `alpha` and `ratio` alone."""

    matrix: csr_matrix  # scaled
    target: np.ndarray
    weights: np.ndarray | None  # None where all are 1
    log_odds: float
    scale: np.ndarray
    n_seen: int  # features that some training row has
    sign: int  # -1 where the target is the first of two classes

    def solve(self, options: LinearOptions) -> tuple[np.ndarray, float]:
        """The solver's weights and intercept, which `beta` does not affect."""
        C, bias = options.C, 1.0
        if C == "auto":  # as if the rows had a mean squared length of 1
            squared = np.einsum("i,i->", self.matrix.data, self.matrix.data) / len(self.target) or 1.0
            C, bias = (8 if options.is_logistic else 1) / squared, squared**0.5
        return solve(
            self.matrix,
            self.target,
            self.weights,
            logistic=options.is_logistic,
            C=C,
            bias=bias * options.fit_intercept,
            tol=options.tol,
            seed=options.random_state,
        )

    def blend(self, solution: tuple[np.ndarray, float], options: LinearOptions) -> tuple[float, float, float]:
        """Interpolate with naive Bayes: a scaled feature weighs first + second * w, and third is the intercept."""
        w, intercept = solution
        if not options.uses_ratios:
            return 0.0, self.sign, self.sign * intercept
        # Naive Bayes gives every scaled feature a weight of 1, and its intercept is the log prior odds.
        naive = (1 - options.beta) * np.abs(w).sum() / max(1, self.n_seen)
        intercept = naive * self.log_odds * options.fit_intercept + options.beta * intercept
        return self.sign * naive, self.sign * options.beta, self.sign * intercept

    def unscale(self, solution: tuple[np.ndarray, float], options: LinearOptions) -> tuple[np.ndarray, float]:
        """The weights and intercept for the matrix as it was before scaling."""
        naive, share, intercept = self.blend(solution, options)
        return (naive + share * solution[0]) * self.scale, intercept


def scaled_by(matrix: csr_matrix, scale: np.ndarray) -> csr_matrix:
    arrays = scale_columns(matrix.indptr.astype(np.int64), matrix.indices, matrix.data, scale)
    return as_matrix(*arrays, matrix.shape[1])


def _class_sums(matrix: csr_matrix, members: np.ndarray, weights: np.ndarray, presence: bool) -> np.ndarray:
    arrays = matrix.indptr.astype(np.int64), matrix.indices, matrix.data
    return sum_columns(*arrays, np.flatnonzero(members), weights[members], matrix.shape[1], presence)


def problems(
    matrix: csr_matrix, codes: np.ndarray, weights: np.ndarray, options: LinearOptions
) -> Iterator[Problem]:
    """One problem for two classes, else one for each. Every class from 0 to codes.max() has a row."""
    n_classes, n_columns = codes.max() + 1, matrix.shape[1]
    is_damped = options.ratio == "damped"
    total = _class_sums(matrix, codes >= 0, weights, is_damped) if options.uses_ratios else np.ones(n_columns)
    scale, scaled, uneven = total, None, None if (weights == 1).all() else weights
    # The solver's result depends a little on which class is positive. Going by the first row, and not by
    # the labels' order, makes swapping two labels change nothing but the sign.
    for code in [codes[0]] if n_classes == 2 else range(n_classes):
        target = codes == code
        if options.uses_ratios:
            scale = _ratios(_class_sums(matrix, target, weights, is_damped), total, options.alpha, is_damped)
        if options.uses_ratios or scaled is None:
            scaled = scaled_by(matrix, scale)
        if n_classes == 2:
            del matrix  # the solver is about to copy the scaled one, at the peak of a fit's memory
        sign = -1 if n_classes == 2 and code == 0 else 1
        log_odds = np.log(weights[target].sum() / weights[~target].sum())
        yield Problem(scaled, target, uneven, log_odds, scale, int(np.count_nonzero(total)), sign)


def _ratios(inside: np.ndarray, total: np.ndarray, alpha: float, is_damped: bool) -> np.ndarray:
    if not is_damped:
        return log_count_ratio(inside, total, alpha, alpha)
    # Equal smoothing would make every rare feature look typical of a small class.
    share = np.clip(inside.sum() / (total.sum() or 1), 1e-6, 1 - 1e-6)
    ratios = log_count_ratio(inside, total, 2 * alpha * share, 2 * alpha * (1 - share))
    return np.sign(ratios) * np.sqrt(np.abs(ratios)) * (np.abs(ratios) >= WEAKEST_DAMPED_RATIO)


def fit_rows(
    matrix: csr_matrix, codes: np.ndarray, weights: np.ndarray, options: LinearOptions
) -> Iterator[tuple[np.ndarray, float]]:
    """Each score's weights and intercept: one score for two classes, else one for each."""
    if options.algorithm == "mnb":
        return _naive_bayes(matrix, codes, weights, options)
    return (
        problem.unscale(problem.solve(options), options)
        for problem in problems(matrix, codes, weights, options)
    )


def _naive_bayes(
    matrix: csr_matrix, codes: np.ndarray, weights: np.ndarray, options: LinearOptions
) -> Iterator[tuple[np.ndarray, float]]:
    """Each class's log likelihood less the first class's, with Weka's add-one priors."""
    for code in range(codes.max() + 1):
        sums = _class_sums(matrix, codes == code, weights, False) + options.alpha
        own = np.log(sums / sums.sum()), np.log(weights[codes == code].sum() + 1) * options.fit_intercept
        if code == 0:
            first = own
        if code > 0 or codes.max() > 1:
            yield own[0] - first[0], own[1] - first[1]
