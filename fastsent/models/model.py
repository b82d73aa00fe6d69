"""A trained model: texts in, labels or probabilities out. It needs NumPy alone."""

import io
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._atomic import atomic_write
from .._batches import Texts, count_workers, map_batches
from .._ext.batch import Batch, next_batch
from .._ext.scorer import Scorer
from .._memory import GrowingArray
from ..features.extractor import Extractor
from ..features.options import VALUES
from ..scoring import format

if TYPE_CHECKING:
    from .explanation import Explanation


class Model:
    """A trained classifier with all of its preprocessing, from `fastsent.load` or `Classifier.model_`.

    It never changes, threads may share it, and it can be pickled. In every method, `texts` is an iterable
    of str, a NumPy array, or a pandas, polars or Arrow column, in which a missing value counts as an
    empty text; `n_jobs` is the number of threads, -1 for all usable cores, and does not affect the result.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The labels, sorted, in the type that they were trained with.
    """

    def __init__(self, contents: format.Contents) -> None:
        self.contents = contents
        self.classes = contents.classes
        self.classes.flags.writeable = False
        self._extractor = Extractor(contents.text)
        self._scorer = Scorer(
            contents.table,
            contents.intercepts,
            contents.decision.offsets_for(len(contents.intercepts)),
            VALUES.index(contents.values),
            contents.normalises,
            contents.text.ngram_range[0],
            contents.known,
        )
        # The scorer's code for a declined text is negative, and so finds a None from the end.
        self._answers = np.array(self.classes.tolist() + [None] * len(self.classes), object)

    def classify(self, texts: Texts, *, n_jobs: int | None = -1) -> np.ndarray:
        """Each text's label, or None where the model knows too little of it to judge.

        Returns
        -------
        ndarray of shape (n_texts,), dtype object

        Examples
        --------
        >>> import fastsent
        >>> fastsent.load("default").classify(["Odličan film!", "qqzx"])
        array(['positive', None], dtype=object)
        """
        if (
            type(texts) is list and len(texts) < 16
        ):  # a call for one text takes as long as setting up a stream
            if n_jobs != -1:
                count_workers(n_jobs)
            batch, is_full = next_batch(iter(texts), 0)
            if not is_full:
                return self._answers.take(self._codes(batch))
        return _collect(map(self._answers.take, map_batches(self._codes, texts, n_jobs)), texts)

    def predict(self, texts: Texts, *, n_jobs: int | None = -1) -> np.ndarray:
        """Each text's most probable label, however little of it the model knows; shape (n_texts,)."""
        labels = np.concatenate([self.classes, self.classes[::-1]])
        return _collect(map(labels.take, map_batches(self._codes, texts, n_jobs)), texts)

    def scores(self, texts: Texts, *, n_jobs: int | None = -1) -> np.ndarray:
        """The linear scores: shape (n_texts, n_classes), or for two classes (n_texts,) for the second."""
        return self._map(lambda _, scores: scores[:, 0] if len(self.classes) == 2 else scores, texts, n_jobs)

    def probabilities(self, texts: Texts, *, n_jobs: int | None = -1) -> np.ndarray:
        """Shape (n_texts, n_classes), in the order of `classes`. Every text gets an answer."""
        return self._map(lambda _, scores: self.contents.decision.probabilities(scores), texts, n_jobs)

    def judge(self, texts: Texts, *, n_jobs: int | None = -1) -> tuple[np.ndarray, np.ndarray]:
        """`classify` and `probabilities` in one pass.

        Returns
        -------
        codes : ndarray of shape (n_texts,), dtype int32
            Indices into `classes`, and -1 where `classify` gives None.
        probabilities : ndarray of shape (n_texts, n_classes)
        """

        def both(codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
            return np.column_stack([np.maximum(codes, -1), self.contents.decision.probabilities(scores)])

        table = self._map(both, texts, n_jobs)
        return table[:, 0].astype(np.int32), table[:, 1:]

    def explain(self, text: str, label: Any = None) -> "Explanation":
        """The text's words and phrases with their contributions, which with the bias add up to the score.

        Parameters
        ----------
        text : str
        label : default=None
            The class whose score to explain. By default, as in `scores`: the second of two classes,
            or the most probable of more.

        Examples
        --------
        >>> import fastsent
        >>> explanation = fastsent.load("default").explain("The plot is awful.")
        >>> explanation.predicted, explanation.top(1)[0].text
        ('negative', 'awful')
        """
        from .explanation import explain

        return explain(self, self._extractor, self._scorer, text, label)

    def info(self) -> dict[str, Any]:
        """What the model is: its classes, settings and size, and the card that it was saved with."""
        text = self.contents.text.to_json()
        text["stemmer"] = text["stemmer"] and text["stemmer"]["name"]
        size = sum(map(len, format.encode(self.contents)))
        facts = {"classes": self.classes.tolist(), "text": text, "values": self.contents.values}
        return {**self.contents.about, **facts, "format": format.VERSION, "bytes": size}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which appears whole or not at all."""
        pieces = format.encode(self.contents)
        with atomic_write(path) as file:
            file.writelines(pieces)

    def _codes(self, batch: Batch, scores: np.ndarray | None = None) -> np.ndarray:
        codes = np.empty(batch.size, np.int32)
        self._extractor.run(self._scorer.judge, batch, codes, scores)
        return codes

    def _map(self, finish: Callable[..., np.ndarray], texts: Texts, n_jobs: int | None) -> np.ndarray:
        def work(batch: Batch) -> np.ndarray:
            scores = np.empty((batch.size, len(self.contents.intercepts)))
            return finish(self._codes(batch, scores), scores)

        return _collect(map_batches(work, texts, n_jobs), texts)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (b"".join(format.encode(self.contents)),)

    def __repr__(self) -> str:
        return f"<fastsent.Model: {len(self.classes)} classes, language {self.contents.text.language}>"


def _from_bytes(data: bytes) -> Model:
    return Model(format.read(io.BytesIO(data), "The pickled model"))


def _collect(parts: Iterable[np.ndarray], texts: Any) -> np.ndarray:
    result = GrowingArray(len(texts) if hasattr(texts, "__len__") else 0)
    for part in parts:
        result.append(part)
    return result.finish()
