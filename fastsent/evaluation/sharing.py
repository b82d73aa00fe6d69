"""Give the trainer a grid of `Classifier` settings at once, on texts that are counted once for all splits."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._grouping import grouped
from ..features.automatic import are_short, is_auto
from ..features.counts import lengths_of
from ..features.extractor import Extractor
from ..features.options import TextOptions
from ..features.weighting import NoFeaturesError
from ..models.classifier import Classifier
from ..training.examples import Corpus, Unseen
from ..training.trainer import Fit, train
from ..training.weights import relative_weights
from .dataset import Dataset
from .scored import FittedOnSplit


class SharedTrainer:
    """Gives what `classifiers[i].fit` on the training rows would answer on the test rows."""

    def __init__(self, classifiers: Sequence[Classifier], data: Dataset) -> None:
        self.classifiers, self.data, self.lengths = classifiers, data, lengths_of(data.texts)
        self.readings = [_reading(classifier) for classifier in classifiers]
        self.recipes = {
            is_short: [classifier.recipe(is_short, data.classes) for classifier in classifiers]
            for is_short in (False, True)
        }
        self.least_count = min(recipe.least_count for some in self.recipes.values() for recipe in some)
        # Counted here, the arrays are shared by all workers. Each split still settles "auto" on its own rows.
        self.corpora: dict[TextOptions, Corpus] = {}
        for classifier in dict(zip(self.readings, classifiers, strict=True)).values():
            self._corpus(classifier, np.arange(len(self.lengths)))
        if not any(is_auto(each.language) or is_auto(each.prefixes) for each in classifiers):
            self.data = data._replace(texts=None)  # so that they need not travel to the workers

    def fits(
        self,
        which: Iterable[int],
        train_rows: np.ndarray,
        test_rows: np.ndarray,
        needs_probabilities: bool = True,
    ) -> Iterator[tuple[int, Any, Any]]:
        """For each of these settings, in any order: its number, a function that fits it, and its test input."""
        recipes = self.recipes[are_short(self.lengths[train_rows])]
        classes, codes = self.data.classes, self.data.codes[train_rows]
        for alike in grouped(which, self.readings.__getitem__).values():
            classifier = self.classifiers[alike[0]]
            weights = relative_weights(None, classifier.class_weight, classes, codes)
            corpus = self._corpus(classifier, train_rows[weights > 0])
            examples = corpus.examples(train_rows, codes, weights, len(classes))
            unseen = Unseen(corpus, test_rows)
            waiting = grouped(
                alike, lambda i: recipes[i] if needs_probabilities else recipes[i].for_scores_alone()
            )
            for recipe, fit in train(list(waiting), corpus, examples):
                fitted = partial(FittedOnSplit, fit.linear.margins(unseen), fit.decision, classes)
                for i in waiting.pop(recipe):
                    yield i, partial(fitted, recipe.calibration == recipes[i].calibration), test_rows
            yield from ((i, _find_no_features, test_rows) for same in waiting.values() for i in same)

    def _corpus(self, classifier: Classifier, rows: np.ndarray) -> Corpus:
        texts = self.data.texts
        options = classifier.text_options(texts and [texts[row] for row in rows.tolist()])
        if options not in self.corpora:
            self.corpora[options] = Corpus(Extractor(options), texts, self.least_count, self.data.sketches)
        return self.corpora[options]


def _reading(classifier: Classifier) -> Hashable:
    """Equal for classifiers that count and weigh every split's texts in the same way."""
    automatic = tuple(map(is_auto, (classifier.language, classifier.prefixes, classifier.stemmer)))
    return classifier.text_options(None), automatic, repr(classifier.class_weight)


def _find_no_features() -> Fit:
    raise NoFeaturesError
