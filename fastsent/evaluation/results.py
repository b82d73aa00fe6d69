"""What an evaluation found, and the figures that follow from it."""

import csv
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.stats import binomtest

from .._atomic import atomic_write, write_json
from .measures import AVERAGES, MEASURES, confusion_of, measures, summary
from .search import Outcome
from .tables import Table, describe, show

FORMAT = "fastsent result 1"
MOST_SHOWN_CONFUSED = 12  # classes; more are listed by the pairs most often confused
MOST_SHOWN_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What `cross_validate` or `evaluate` found. A fixed split is one repeat of one fold. Print it for a table.

    Attributes
    ----------
    scores : ndarray of shape (repeats, folds)
        Each test fold's score, by the measure that `scoring` names. `mean` and `std` are over these.
    scoring : str
    chosen : list of list of dict
        The grid's setting that each fold of each repeat chose.
    classes : ndarray of shape (n_classes,)
    labels : ndarray of shape (n_texts,)
        The true labels of the tested texts.
    predictions : ndarray of shape (repeats, n_texts)
        Each text's label from a model that had not seen it.
    margins : ndarray of shape (repeats, n_texts)
        How far each prediction's score, or failing that its probability, was ahead of the next class's.
    folds : ndarray of shape (repeats, n_texts)
        The fold, from 0, in which each text was tested.
    confusion : ndarray of shape (n_classes, n_classes)
        Counts over all repeats, with a row for each true class. The four below are computed from it.
    accuracy : float
    per_class : dict
        For each label: "precision", "recall", "f1", and "texts", the number that have it.
    averages : dict
        "macro", "weighted" and "micro" precision, recall and F1. A class that no tested text has is not in the first.
    baselines : dict
        Accuracy and macro averages for "majority", which answers with the training texts' commonest label,
        and for "random", the expectation of a uniform guess.
    n_seen : int
        In a fixed split, how many test texts are also among the training or development texts.

    Examples
    --------
    >>> import fastsent
    >>> test = ["Superb!", "Awful.", "Great."], ["positive", "negative", "negative"]
    >>> result = fastsent.evaluate("default", test=test)
    >>> result.per_class["positive"]["precision"], result.mistakes().tolist()
    (0.5, [2])
    """

    scores: np.ndarray
    scoring: str
    chosen: list[list[dict[str, Any]]]
    classes: np.ndarray
    folds: np.ndarray
    margins: np.ndarray
    _true: np.ndarray
    _predicted: np.ndarray
    _trained: np.ndarray | None = None  # a fixed split's training labels
    n_seen: int = 0

    @classmethod
    def of(
        cls,
        classes: np.ndarray,
        codes: np.ndarray,
        folds: np.ndarray,
        outcomes: Sequence[Outcome],
        settings: Sequence[dict[str, Any]],
        scoring: str,
        *rest: Any,
    ) -> Self:
        """Gather the outcomes, which come repeat by repeat and fold by fold."""
        scores = np.array([outcome.score for outcome in outcomes]).reshape(len(folds), -1)
        predicted, margins = np.empty(folds.shape, np.int32), np.empty(folds.shape, np.float32)
        chosen: list[list[dict[str, Any]]] = [[] for _ in folds]
        for (repeat, fold), outcome in zip(np.ndindex(scores.shape), outcomes, strict=True):
            places = repeat, folds[repeat] == fold
            predicted[places], margins[places] = outcome.predicted, outcome.margins
            chosen[repeat].append(dict(settings[outcome.choice]))
        return cls(scores, scoring, chosen, classes, folds, margins, codes, predicted, *rest)

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        """The sample standard deviation of `scores`; NaN for a fixed split."""
        return float(self.scores.std(ddof=1)) if self.scores.size > 1 else np.nan

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self._true]

    @property
    def predictions(self) -> np.ndarray:
        return self.classes[self._predicted]

    @cached_property
    def confusion(self) -> np.ndarray:
        return confusion_of(self._true, self._predicted, len(self.classes))

    @property
    def accuracy(self) -> float:
        return summary(self.confusion)["accuracy"]

    @property
    def per_class(self) -> dict[Any, dict[str, float]]:
        columns = {**measures(self.confusion, None), "texts": self._sizes(self._true).tolist()}
        return {
            label: {name: column[code] for name, column in columns.items()}
            for code, label in enumerate(self.classes.tolist())
        }

    @property
    def averages(self) -> dict[str, dict[str, float]]:
        return {average: measures(self.confusion, average) for average in AVERAGES}

    @cached_property
    def baselines(self) -> dict[str, dict[str, float]]:
        majority, sizes = np.zeros_like(self.confusion), self._sizes(self._true)
        for repeat, fold in np.ndindex(self.scores.shape):
            tested = self._sizes(self._true[self.folds[repeat] == fold])
            trained = sizes - tested if self._trained is None else self._sizes(self._trained)
            majority[:, trained.argmax()] += tested
        return {"majority": summary(majority), "random": summary(np.outer(sizes, np.ones(len(sizes))))}

    def mistakes(self, n: int = 20) -> np.ndarray:
        """The rows of the first repeat's `n` most confident mistakes, worst first."""
        wrong = np.flatnonzero(self._predicted[0] != self._true)
        return wrong[np.argsort(-self.margins[0, wrong], kind="stable")][:n]

    def to_dict(self) -> dict[str, Any]:
        """Every attribute as plain Python values. NaN is None, and `per_class` is a list."""
        names = "scoring mean std accuracy averages baselines classes confusion n_seen scores chosen"
        fields = {name: getattr(self, name) for name in f"{names} labels folds predictions margins".split()}
        per_class = [{"label": label, **row} for label, row in self.per_class.items()]
        return plain({"format": FORMAT, **fields, "per_class": per_class})

    def to_json(self, path: str | os.PathLike[str]) -> None:
        """Write `to_dict()` to a file."""
        write_json(self.to_dict(), path)

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `fold_rows()` to a file."""
        rows, text = self.fold_rows(), io.StringIO()
        columns = list({name: None for row in rows for name in row})
        writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        with atomic_write(path) as file:
            file.write(text.getvalue().encode(errors="replace"))

    def fold_rows(self) -> list[dict[str, Any]]:
        """A dict for each fold, numbered from 1: its score, its other measures and its chosen setting."""
        rows = []
        for repeat, fold in np.ndindex(self.scores.shape):
            tested = self.folds[repeat] == fold
            confusion = confusion_of(self._true[tested], self._predicted[repeat, tested], len(self.classes))
            row = {"repeat": repeat + 1, "fold": fold + 1, "texts": int(tested.sum())}
            row |= {"score": float(self.scores[repeat, fold]), **summary(confusion)}
            # No cell begins with a user's text, so a spreadsheet has nothing to run.
            for name, values in measures(confusion, None).items():
                row |= {f"{name} {label}": value for label, value in zip(self.classes, values, strict=True)}
            rows.append({**row, "setting": describe(self.chosen[repeat][fold])})
        return rows

    @property
    def is_fixed_split(self) -> bool:
        return self.scores.size == 1

    @property
    def is_share(self) -> bool:
        """Whether the scores are fractions, which read best as percentages."""
        return self.scoring.startswith(("accuracy", "balanced_accuracy", "f1", "precision", "recall"))

    def format(self, score: float, sign: str = "") -> str:
        return f"{100 * score:{sign}.2f}" if self.is_share else f"{score:{sign}.4f}"

    def headline(self) -> str:
        (repeats, folds), n = self.scores.shape, len(self._true)
        score = f"{self.scoring} {self.format(self.mean)}{'%' * self.is_share}"
        if self.is_fixed_split:
            notes = [f"; {self.n_seen:,} of them also occur in training"] * bool(self.n_seen)
            if self.scoring == "accuracy":
                low, high = binomtest(int(self.confusion.trace()), n).proportion_ci(method="wilson")
                notes.insert(0, f" (95% interval {self.format(low)} to {self.format(high)})")
            return f"{score} on {n:,} test texts{''.join(notes)}"
        low, high = map(self.format, (self.scores.min(), self.scores.max()))
        spread = f"standard deviation {self.format(self.std)}, from {low} to {high}"
        return f"{score} over {repeats} × {folds} folds of {n:,} texts ({spread})"

    def tables(self) -> dict[str, Table]:
        """What printing shows, by title."""

        def percent(values: Any) -> list[str]:
            return [f"{100 * value:.2f}" for value in values]

        systems = {"this classifier": summary(self.confusion)}
        systems |= {f"{name} baseline": row for name, row in self.baselines.items()}
        by_class = [
            [str(c), *percent(row[m] for m in MEASURES), f"{row['texts']:,}"]
            for c, row in self.per_class.items()
        ]
        by_class += [[f"{name} average", *percent(row.values()), ""] for name, row in self.averages.items()]
        tables = {
            "Overall, in %": [
                ["", "accuracy", "macro precision", "macro recall", "macro F1"],
                *([name, *percent(row.values())] for name, row in systems.items()),
            ],
            "By class, in %": [["", "precision", "recall", "F1", "texts"], *by_class],
            "Confusion"
            + f", summed over {len(self.scores)} repeats" * (len(self.scores) > 1): self._confused(),
        }
        settings = [describe(setting) for repeat in self.chosen for setting in repeat]
        if any(settings):
            names, counts = np.unique(settings, return_counts=True)
            top = np.argsort(-counts, kind="stable")[:MOST_SHOWN_ROWS]
            title = "Chosen settings" + f", the commonest {len(top)} of {len(names)}" * (
                len(top) < len(names)
            )
            tables[title] = [["setting", "folds"], *([str(names[i]), str(counts[i])] for i in top)]
        return tables

    def _confused(self) -> Table:
        names = list(map(str, self.classes))
        if len(names) <= MOST_SHOWN_CONFUSED:
            rows = ([name, *(f"{n:,}" for n in row)] for name, row in zip(names, self.confusion, strict=True))
            return [["true \\ predicted", *names], *rows]
        errors = self.confusion * ~np.eye(len(names), dtype=bool)
        pairs = (
            divmod(i, len(names)) for i in np.argsort(-errors, axis=None, kind="stable")[:MOST_SHOWN_ROWS]
        )
        rows = ([f"{names[i]} → {names[j]}", f"{errors[i, j]:,}"] for i, j in pairs if errors[i, j])
        return [["most often, true → predicted", "texts"], *rows]

    def _sizes(self, codes: np.ndarray) -> np.ndarray:
        return np.bincount(codes, minlength=len(self.classes))

    def __str__(self) -> str:
        return f"{self.headline()}\n\n{show(self.tables())}"

    def __repr__(self) -> str:
        return f"<fastsent.Result: {self.headline()}>"


def plain(value: Any) -> Any:
    """As JSON can hold it. An object among a grid's values becomes its repr."""
    if isinstance(value, np.ndarray) and (value.dtype.kind != "f" or np.isfinite(value).all()):
        return value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    return value if isinstance(value, str | int | None) else repr(value)
