"""From counts to each class's weights, for many candidates at once.

A matrix is built once for each weighting, scaled once for each algorithm, and solved once for each C, bias and
tolerance; beta needs no solver.
"""

from collections.abc import Iterable, Iterator
from functools import cache, partial

import numpy as np
from scipy.sparse import csr_array

from .._grouping import grouped
from ..features.weighting import NoFeaturesError, Survey, Weighting, fit_weighting
from ..scoring.format import MOST_BYTES
from ..scoring.table import MOST_DENSE_SCORES
from .blocks import fit_in_blocks, needs_blocks
from .examples import Corpus, Examples
from .linear import Hyperplane, LinearOptions, fit_hyperplanes
from .linear_fit import LinearFit
from .neighbours import can_use_neighbours, fit_among_neighbours
from .recipe import Candidate
from .vector_fitting import VectorFit, fit_vectors
from .vector_words import wordlist_of

PRUNED_SHARE = 0.01
MOST_WEIGHTS = 1 << 24  # held at once while classes wait for the last one; more candidates are taken in parts


def fit_candidates(
    candidates: Iterable[Candidate], corpus: Corpus, examples: Examples
) -> Iterator[tuple[Candidate, LinearFit]]:
    """Each distinct candidate with its fit, in any order. One that finds no features is left out."""
    candidates = list(dict.fromkeys(candidates))
    vector_fits: dict[object, VectorFit | None] = {
        choice: fit_vectors(corpus.words(wordlist_of(choice, corpus.text, examples.n_scores)), examples)
        for choice in {candidate.word_vectors for candidate in candidates}
        if choice is not None
    }
    by_weighting = grouped(candidates, lambda each: each.weighting)
    # A large corpus has one weighting, and should not hold its survey while it is solved.
    survey = Survey.of(corpus.counts, examples.rows) if len(by_weighting) > 1 else None
    for options, alike in by_weighting.items():
        try:
            weighting = fit_weighting(options, corpus.counts, examples.rows, examples.codes, survey)
        except NoFeaturesError:
            continue
        sharing = grouped(alike, lambda each: each.linear)
        for linear, fit in _fit_ngrams(weighting, list(sharing), corpus, examples):
            for candidate in sharing[linear]:
                vectors = vector_fits.get(candidate.word_vectors)
                yield candidate, fit if vectors is None else fit.with_vectors(vectors, len(examples.rows))


def _fit_ngrams(
    weighting: Weighting, settings: list[LinearOptions], corpus: Corpus, examples: Examples
) -> Iterator[tuple[LinearOptions, LinearFit]]:
    whole_matrix = cache(partial(weighting.matrix, corpus.counts, examples.rows))
    n_entries = int(corpus.n_features[examples.rows].sum())
    codes, weights = examples.codes, examples.weights

    def method_for(linear: LinearOptions) -> str:
        if examples.n_classes > MOST_DENSE_SCORES and can_use_neighbours(linear):
            return "neighbours"
        return "blocks" if needs_blocks(linear, n_entries) else "whole"

    for method, chosen in grouped(settings, method_for).items():
        for alike in _parts(chosen, len(weighting.columns), examples.n_scores):
            if method == "neighbours":
                planes = fit_among_neighbours(whole_matrix(), codes, weights, alike, corpus.n_threads)
            elif method == "blocks":
                planes = fit_in_blocks(weighting, corpus.counts, examples, alike)
            else:
                planes = fit_hyperplanes(whole_matrix(), codes, weights, alike)
            yield from _gather(planes, alike, weighting, examples)


def _parts(settings: list[LinearOptions], n_columns: int, n_scores: int) -> Iterator[list[LinearOptions]]:
    """Lists of settings that scale the matrix in the same way."""
    size = max(1, MOST_WEIGHTS // max(1, n_columns * (n_scores - 1)))
    for alike in grouped(settings, lambda options: options.scaling).values():
        in_order = [
            each for same in grouped(alike, lambda options: options.solving).values() for each in same
        ]
        for start in range(0, len(in_order), size):
            yield in_order[start : start + size]


def _gather(
    planes: Iterator[tuple[LinearOptions, Hyperplane]],
    settings: list[LinearOptions],
    weighting: Weighting,
    examples: Examples,
) -> Iterator[tuple[LinearOptions, LinearFit]]:
    """A fit is handed on as soon as its last score is solved, so two classes hold one at a time."""
    is_pruned = _is_pruned(settings[0], examples)
    solved: dict[LinearOptions, list[Hyperplane]] = {options: [] for options in settings}
    for options, plane in planes:
        solved[options].append(_without_smallest(plane) if is_pruned else plane)
        if len(solved[options]) == examples.n_scores:
            whole = solved.pop(options)
            coef = (
                _stacked(whole, len(weighting.columns))
                if is_pruned
                else np.array([each.coef for each in whole])
            )
            yield options, LinearFit(weighting, coef, np.array([each.intercept for each in whole]))


def _is_pruned(options: LinearOptions, examples: Examples) -> bool:
    return examples.n_classes > MOST_DENSE_SCORES and options.algorithm != "mnb"


def check_sizes(candidates: Iterable[Candidate], corpus: Corpus, examples: Examples) -> None:
    """Refuse a model past the limit before any fit. Only naive Bayes on very many classes comes near it."""
    row_bytes = 8 * (examples.n_scores + 1)
    if row_bytes * len(corpus.counts.keys) <= MOST_BYTES:
        return
    for options in {each.weighting for each in candidates if not _is_pruned(each.linear, examples)}:
        n_features = np.count_nonzero(
            fit_weighting(options, corpus.counts, examples.rows, examples.codes).norms
        )
        if (size := row_bytes * int(n_features)) > MOST_BYTES:
            raise ValueError(
                f"A model of {n_features:,} features and {examples.n_classes:,} classes would take {size >> 30} GiB, "
                f"past the limit of {MOST_BYTES >> 30} GiB; lower max_features, or use an algorithm other than 'mnb'."
            )


def pruned(coef: np.ndarray) -> csr_array:
    """As one sparse row, without the smallest weights."""
    return _stacked([_without_smallest(Hyperplane(coef, 0.0))], len(coef))


def _without_smallest(plane: Hyperplane) -> Hyperplane:
    """Without the weights that together hold PRUNED_SHARE of the sum of squares."""
    squares = plane.coef**2
    ascending = np.sort(squares[squares > 0])
    sums = np.cumsum(ascending)
    least = ascending[np.searchsorted(sums, PRUNED_SHARE * sums[-1])] if len(sums) else np.inf
    kept = np.flatnonzero(squares >= least)
    return Hyperplane(
        plane.coef[kept], plane.intercept, kept if plane.columns is None else plane.columns[kept]
    )


def _stacked(planes: list[Hyperplane], n_columns: int) -> csr_array:
    """Of planes that list their columns."""
    coefs, _, columns = zip(*planes, strict=True)
    indptr = np.cumsum([0, *map(len, coefs)])
    listed = csr_array((np.concatenate(coefs), np.concatenate(columns), indptr), (len(planes), n_columns))
    return listed.tocsc().tocsr()  # the quickest way to put each row's columns in order
