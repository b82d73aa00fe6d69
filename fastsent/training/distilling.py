"""From a teacher's probabilities to a table: choose the columns, fit, calibrate, prune and fit again."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array, csr_matrix, vstack

from ..features.counts import SECOND_HALF, WORD, Counts, kinds_of
from ..features.weighting import Weighting, WeightingOptions, fit_weighting
from ..features.word_vectors import KeyedVectors, WordVectors, keyed_vectors
from ..scoring.contents import Contents, Evidence
from ..scoring.decision import Decision
from ..scoring.table import MOST_DENSE_SCORES, build_table
from .compiling import count_texts, table_rows
from .examples import Corpus, Examples
from .fitting import pruned
from .known import known_rule
from .linear_fit import LinearFit
from .softmax import Block, Weights, cross_entropy, fit_softmax

VECTOR_SCALE = 1.0  # the longer the vectors, the more a word's weight comes from the words like it
MOST_VECTOR_WEIGHTS = 400_000  # so with many classes, only the commoner words get a row for a vector alone
NEGATED_SHARE = 0.2  # of those words, the commonest get a row for their negation too
MOST_WEIGHTS = 1 << 25  # the solver holds about 200 bytes for each
HELD_OUT_SHARE, FEWEST_HELD_OUT, MOST_HELD_OUT = 0.1, 30, 10_000
SLOPES = (0.25, 4)


class Lesson(NamedTuple):
    corpus: Corpus
    examples: Examples  # every row, with its most probable class
    probabilities: np.ndarray  # (n_texts, n_classes)


class StudentOptions(NamedTuple):
    weighting: WeightingOptions
    vectors: WordVectors | None
    C: float
    max_rows: int | None
    seed: int


def teach(lesson: Lesson, classes: np.ndarray, options: StudentOptions) -> Contents:
    corpus, examples, targets = lesson
    rows, weights, n_scores = examples.rows, examples.weights, examples.n_scores
    counts, keyed = corpus.counts, options.vectors and keyed_vectors(options.vectors, corpus.text)
    weighting = fit_weighting(options.weighting, counts, rows, examples.codes)
    vector_keys = _vector_keys(keyed if corpus.text.ngram_range[0] == WORD else None, n_scores)
    known = known_rule(corpus, examples, weighting, options.weighting, vector_keys)
    counts, weighting = _with_columns_for(vector_keys, counts, weighting)
    keys = counts.keys[weighting.columns]
    if len(keys) * n_scores > MOST_WEIGHTS:
        raise ValueError(
            f"{len(keys):,} features for {len(classes):,} classes are past the limit of {MOST_WEIGHTS:,} weights; "
            "raise min_count or set max_features."
        )
    matrix, blocks = weighting.matrix(counts, rows), _blocks(keys, keyed)

    is_held_out = _hold_out(examples.groups, options.seed)
    start = Weights.zeros(len(keys), blocks, n_scores)
    first = fit_softmax(matrix, blocks, targets, weights * ~is_held_out, options.C, start)
    scores = matrix[is_held_out] @ first.folded(blocks) + first.intercept
    slope = _best_slope(scores, targets[is_held_out], weights[is_held_out])

    if options.max_rows is not None:
        kept = _weightiest(keys, matrix, first.folded(blocks), options.max_rows)
        weighting, first = _only(weighting, kept), first._replace(own=first.own[kept])
        matrix, blocks = weighting.matrix(counts, rows), _blocks(keys[kept], keyed)
    final = fit_softmax(matrix, blocks, targets, weights, options.C, first)

    coef: np.ndarray | csr_array = final.folded(blocks).T
    if n_scores > MOST_DENSE_SCORES:
        coef = vstack([pruned(row) for row in coef], format="csr")
    table, class_sizes = table_rows(LinearFit(weighting, coef, final.intercept), counts), targets.sum(axis=0)
    settings = vars(options.weighting) | {"algorithm": "distilled", "C": options.C}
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


def _vector_keys(keyed: KeyedVectors | None, n_scores: int) -> np.ndarray:
    """The keys that get a row whether or not the texts have them."""
    if keyed is None:
        return np.empty(0, np.uint64)
    n_words = MOST_VECTOR_WEIGHTS // n_scores
    negated = [] if keyed.negated_keys is None else [keyed.negated_keys[: round(NEGATED_SHARE * n_words)]]
    return np.concatenate([keyed.keys[:n_words], *negated])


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


def _only(weighting: Weighting, kept: np.ndarray) -> Weighting:
    columns, totals, terms = weighting.columns[kept], weighting.totals[kept], weighting.terms[kept]
    return replace(weighting, columns=columns, totals=totals, terms=terms)


def _blocks(keys: np.ndarray, keyed: KeyedVectors | None) -> list[Block]:
    """One for the plain words among these columns' keys, and one for the negated."""
    blocks = []
    for own in () if keyed is None else (keyed.keys, keyed.negated_keys):
        if keyed is not None and own is not None:
            _, columns, rows = np.intersect1d(keys, own, assume_unique=True, return_indices=True)
            blocks.append(Block(columns, VECTOR_SCALE * keyed.vectors(rows)))
    return blocks


def _hold_out(groups: np.ndarray, seed: int) -> np.ndarray:
    """A mask of some texts with their copies, or of none if they would be too few to calibrate on."""
    distinct = np.unique(groups)
    n_drawn = min(round(HELD_OUT_SHARE * len(distinct)), MOST_HELD_OUT)
    drawn = np.random.default_rng(seed).choice(distinct, n_drawn, replace=False)
    return np.isin(groups, drawn) & (n_drawn >= FEWEST_HELD_OUT)


def _best_slope(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    if len(scores) == 0:
        return 1.0
    return float(minimize_scalar(lambda x: cross_entropy(x * scores, targets, weights)[0], bounds=SLOPES).x)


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
