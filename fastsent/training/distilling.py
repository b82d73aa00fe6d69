"""From a teacher's probabilities to a table: choose the columns, fit, calibrate, prune and fit again."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array, csr_matrix, vstack

from .._ext.common import WORD
from ..features.counts import SECOND_HALF, Counts, kinds_of
from ..features.weighting import Weighting, WeightingOptions, fit_weighting
from ..features.word_vectors import WordVectors
from ..scoring.contents import Contents, Evidence
from ..scoring.decision import Decision
from ..scoring.table import MOST_DENSE_SCORES, build_table
from .blas import one_blas_thread
from .compiling import count_texts, table_rows
from .examples import Corpus, Examples
from .fitting import pruned
from .known import known_rule
from .linear_fit import LinearFit
from .softmax import Block, Weights, cross_entropy, fit_softmax
from .vector_words import Wordlist, wordlist_of

VECTOR_SCALE = 2.0  # the longer the vectors, the more a word's weight comes from the words like it
MOST_VECTOR_WEIGHTS = 300_000  # so with many classes, only the commoner words have vectors
MOST_WEIGHTS = 1 << 25  # the solver holds about 200 bytes for each
HELD_OUT_SHARE, FEWEST_HELD_OUT, MOST_HELD_OUT = 0.1, 30, 10_000
PRIOR_TEXTS, LEAST_RELEVANCE = 10, 0.15
FIRST_COST, COST_FACTOR, N_COSTS = 2, 4, 4
SLOPES = (0.25, 4)


class Lesson(NamedTuple):
    corpus: Corpus
    examples: Examples  # every row, with its most probable class
    probabilities: np.ndarray  # (n_texts, n_classes)


class StudentOptions(NamedTuple):
    weighting: WeightingOptions
    vectors: WordVectors | str | None
    C: float | None  # None leaves it to the held-out texts
    max_rows: int | None
    seed: int


class Trial(NamedTuple):
    weights: Weights
    C: float
    slope: float


@one_blas_thread()
def teach(lesson: Lesson, classes: np.ndarray, options: StudentOptions) -> Contents:
    corpus, examples, targets = lesson
    rows, weights, n_scores = examples.rows, examples.weights, examples.n_scores
    counts, words = corpus.counts, None
    if options.vectors is not None and corpus.text.ngram_range[0] == WORD:
        words = wordlist_of(options.vectors, corpus.text, n_scores, MOST_VECTOR_WEIGHTS)
    weighting = fit_weighting(options.weighting, counts, rows, examples.codes)
    vector_keys = np.empty(0, np.uint64) if words is None else words.keys
    known = known_rule(corpus, examples, weighting, options.weighting, vector_keys)
    counts, weighting = _with_columns_for(vector_keys, counts, weighting)
    keys = counts.keys[weighting.columns]
    if len(keys) * n_scores > MOST_WEIGHTS:
        raise ValueError(
            f"{len(keys):,} features for {len(classes):,} classes are past the limit of {MOST_WEIGHTS:,} weights; "
            "raise min_count or set max_features."
        )
    is_held_out = _hold_out(examples.groups, options.seed)
    relevance = _relevance(weighting.matrix(counts, rows), targets * (weights * ~is_held_out)[:, None])
    weighting = replace(weighting, terms=weighting.terms * np.column_stack([relevance, relevance**2]))
    matrix, block = weighting.matrix(counts, rows), _block(keys, relevance, words)
    first, C, slope = _best_trial(matrix, block, lesson, is_held_out, options.C)

    if options.max_rows is not None:
        kept = _weightiest(keys, matrix, first.folded(block), options.max_rows)
        weighting, first = _only(weighting, kept), first._replace(own=first.own[kept])
        matrix, block = weighting.matrix(counts, rows), _block(keys[kept], relevance[kept], words)
    final = fit_softmax(matrix, block, targets, weights, C, first)

    coef: np.ndarray | csr_array = final.folded(block).T
    if n_scores > MOST_DENSE_SCORES:
        coef = _without_smallest(coef, matrix, weighting.factors)
    table, class_sizes = table_rows(LinearFit(weighting, coef, final.intercept), counts), targets.sum(axis=0)
    settings = vars(options.weighting) | {"algorithm": "distilled", "C": C}
    return Contents(
        classes=classes,
        text=corpus.text,
        values=weighting.values,
        normalises=weighting.normalises,
        intercepts=final.intercept,
        decision=Decision(slope),
        known=known,
        table=build_table(*table),
        about={"training": {"texts": class_sizes.round().astype(int).tolist(), **settings}},
        evidence=Evidence.of(class_sizes, count_texts(table.keys, counts, rows)),
    )


def _with_columns_for(wanted: np.ndarray, counts: Counts, weighting: Weighting) -> tuple[Counts, Weighting]:
    """With a column for each of these keys. A new one is weighed as the rarest feature is."""
    keys = np.append(counts.keys, np.setdiff1d(wanted, counts.keys, assume_unique=True))
    is_new = np.isin(keys, wanted, assume_unique=True)
    is_new[weighting.columns] = False
    new = np.flatnonzero(is_new).astype(weighting.columns.dtype)
    rarest = weighting.terms[weighting.norms.argmax()]
    return counts._replace(keys=keys), replace(
        weighting,
        columns=np.append(weighting.columns, new),
        totals=np.append(weighting.totals, np.zeros_like(new)),
        terms=np.vstack([weighting.terms, np.tile(rarest, (len(new), 1))]),
    )


def _relevance(matrix: csr_matrix, masses: np.ndarray) -> np.ndarray:
    """How unevenly each column falls among the classes, 1 on average. As in NBSVM, it scales the column.

    `masses` are the rows' weighted probabilities.
    """
    present = csr_matrix((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
    shares = np.maximum(masses.sum(axis=0) / masses.sum(), 1e-9)
    ratios = np.log(present.T @ masses.astype(np.float32) / shares + PRIOR_TEXTS)
    relevance = ratios.std(axis=1) + LEAST_RELEVANCE
    return (relevance / relevance.mean()).astype(np.float32)


def _only(weighting: Weighting, kept: np.ndarray) -> Weighting:
    columns, totals, terms = weighting.columns[kept], weighting.totals[kept], weighting.terms[kept]
    return replace(weighting, columns=columns, totals=totals, terms=terms)


def _block(keys: np.ndarray, relevance: np.ndarray, words: Wordlist | None) -> Block:
    """Of the columns with these keys, those that have a vector. It counts whatever the column's relevance."""
    if words is None:
        return Block(np.empty(0, int), np.empty((0, 0), np.float32))
    found = words.find(keys)
    columns = np.flatnonzero(found >= 0)
    return Block(columns, words.vectors(found[columns]) * (VECTOR_SCALE / relevance[columns, None]))


def _hold_out(groups: np.ndarray, seed: int) -> np.ndarray:
    """A mask of some texts with their copies, or of none if they would be too few to calibrate on."""
    distinct = np.unique(groups)
    n_drawn = min(round(HELD_OUT_SHARE * len(distinct)), MOST_HELD_OUT)
    drawn = np.random.default_rng(seed).choice(distinct, n_drawn, replace=False)
    return np.isin(groups, drawn) & (n_drawn >= FEWEST_HELD_OUT)


def _best_trial(
    matrix: csr_matrix, block: Block, lesson: Lesson, is_held_out: np.ndarray, given_C: float | None
) -> Trial:
    """Fit without the held-out texts, and raise C for as long as they gain by it."""
    targets, weights, n_scores = lesson.probabilities, lesson.examples.weights, lesson.examples.n_scores
    fit = Weights.zeros(matrix.shape[1], block, n_scores)
    costs = (
        [given_C] if given_C else [FIRST_COST * n_scores**0.5 * COST_FACTOR**step for step in range(N_COSTS)]
    )
    best, lowest_loss = Trial(fit, costs[0], 1.0), np.inf
    if not is_held_out.any():
        return best._replace(weights=fit_softmax(matrix, block, targets, weights, best.C, fit))
    for C in costs:
        fit = fit_softmax(matrix, block, targets, weights * ~is_held_out, C, fit)
        scores = matrix[is_held_out] @ fit.folded(block) + fit.intercept
        slope, loss = _best_slope(scores, targets[is_held_out], weights[is_held_out])
        if loss >= lowest_loss:
            break
        best, lowest_loss = Trial(fit, C, slope), loss
    return best


def _best_slope(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The factor on the scores that gives the lowest loss, and that loss."""
    best = minimize_scalar(lambda slope: cross_entropy(slope * scores, targets, weights)[0], bounds=SLOPES)
    return float(best.x), float(best.fun)


def _without_smallest(coef: np.ndarray, matrix: csr_matrix, factors: np.ndarray) -> csr_array:
    """Each class's weights, less those that move the scores least. Every feature is credited one more text."""
    n_texts = np.bincount(matrix.indices, minlength=len(factors)) + 1
    effects = coef * (factors * np.sqrt(n_texts))
    return vstack([pruned(row) != 0 for row in effects], format="csr").multiply(coef).tocsr()


def _weightiest(keys: np.ndarray, matrix: csr_matrix, weights: np.ndarray, n_rows: int) -> np.ndarray:
    """A mask of the columns of the table's best rows: by how far each moves the texts' scores, words first.

    A word that weighs nothing still tells the model that it knows the text's language.
    """
    effects = np.bincount(matrix.indices, matrix.data**2, len(keys)) * (weights**2).sum(axis=1)
    row_keys, row_of = np.unique(keys & ~SECOND_HALF, return_inverse=True)
    order = np.lexsort([-np.bincount(row_of, effects), kinds_of(row_keys) != WORD])
    is_kept = np.zeros(len(row_keys), bool)
    is_kept[order[:n_rows]] = True
    return is_kept[row_of]
