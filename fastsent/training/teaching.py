"""Teach a model a few words and phrases, and leave the rest of it as it is.

So few texts say nothing of how good the model is, or how common each class is. Only the weights of their own
features change, and mostly those of the rarest, which fewest other texts have.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from .._ext.common import PREFIX, WORD
from ..features.counts import kinds_of
from .correcting import correction
from .examples import Examples
from .logits import Features, Logits, interleave, squared

FEWEST_SAMPLED = 8  # texts; fewer may well lack a class by chance
FEWEST_MERGED = 20  # fewer are too few to hold out, and are taught even if they are a sample
PHRASE_WORDS = 4  # a longer text is a sentence
STRAY_SHARE = 0.05  # of a list's entries may be sentences
MOST_LISTED_WORDS = 200  # in a list of phrases; more are a sample, as of search queries
SENTENCE_WORDS = 8  # a word is taught so that it decides a sentence this long
RARE_SHARE = 1e-4  # of the model's texts; a weight's variance falls as its feature gets commoner than this
PREFIX_VARIANCE = 0.1  # other words begin in the same way
VARIANCE = 60.0  # of the change to a taught text's logit
NEW_CLASS_HANDICAP = 2.0  # below the mean logit, so that a new class takes no other texts


def count_words(texts: Sequence[Any]) -> np.ndarray:
    """Each text's, as far as `is_sample` needs to know."""
    return np.array(
        [len(text.split(maxsplit=MOST_LISTED_WORDS)) if isinstance(text, str) else 0 for text in texts]
    )


def is_sample(n_words: np.ndarray, n_classes: int) -> bool:
    """Of each text's number of words: whether they were drawn from a subject, and are no list of things to learn.

    However short a subject's texts are, some are sentences. A list has hardly any.
    """
    if n_classes == 1 or len(n_words) < FEWEST_SAMPLED:
        return False
    sentence_share = np.mean(n_words > PHRASE_WORDS)
    if len(n_words) < FEWEST_MERGED:
        return bool(sentence_share >= 0.5)
    return bool(
        sentence_share > STRAY_SHARE or (n_words.sum() >= MOST_LISTED_WORDS and np.median(n_words) > 1)
    )


def taught(
    start: Logits, offsets: np.ndarray, features: Features, examples: Examples, new_keys: np.ndarray
) -> Logits:
    """`offsets` are the start's decision's, as logits. Only the `new_keys` may be added to its features."""
    is_new_class = start.class_sizes == 0
    handicapped = start.intercepts[~is_new_class].mean() - NEW_CLASS_HANDICAP
    start = replace(start, intercepts=np.where(is_new_class, handicapped, start.intercepts))
    keys, old = np.union1d(start.keys, new_keys), start.on(features.keys)

    matrix = _in_sentences(old, features, _sentence_squared_length(start))
    variances = 1 / (1 + old.frequencies / (RARE_SHARE * start.class_sizes.sum()))
    variances *= np.where(kinds_of(old.keys) == PREFIX, PREFIX_VARIANCE, 1) * np.isin(old.keys, keys)
    variances = interleave(variances, np.zeros_like(variances))
    # A common word must be learnt as well as a rare one, so its text weighs more.
    reach = squared(matrix) @ variances
    codes, weights = (
        np.tile(array, matrix.shape[0] // len(array)) for array in (examples.codes, examples.weights)
    )
    weights = weights * VARIANCE / np.where(reach > 0, reach, np.inf)
    change = correction(matrix, old.scores(matrix) + offsets, codes, weights, variances)

    model = start.on(keys)
    return replace(
        model,
        weights=model.weights + replace(old, weights=change).on(keys).weights,
        class_sizes=start.class_sizes + np.bincount(examples.codes, minlength=start.n_classes),
    )


def _sentence_squared_length(model: Logits) -> float:
    n_words = model.frequencies[kinds_of(model.keys) == WORD].sum(dtype=np.float64)
    return SENTENCE_WORDS * float((model.norms * model.frequencies).sum(dtype=np.float64)) / max(1, n_words)


def _in_sentences(model: Logits, features: Features, squared_length: float) -> csr_array:
    """Every text as it stands; then as part of a sentence, in its first half; then in its second."""
    everything = np.arange(features.values.shape[0])
    is_whole = interleave(np.ones(len(model.keys), np.float32), np.zeros(len(model.keys), np.float32))
    first = features.matrix(model.norms, everything, squared_length) @ diags_array(is_whole)
    second = first + csr_array((first.data, first.indices + 1, first.indptr), first.shape)
    return vstack([features.matrix(model.norms, everything), first, second], format="csr")
