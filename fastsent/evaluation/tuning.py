"""The paper's incremental search for text options and features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._batches import Texts
from .._checks import whole, wrong
from ..language.stemmer import STEMMERS
from ..models.classifier import Classifier
from .fixed import Part, checked_part, evaluate
from .folds import Dataset, Folds, checked_seed, dataset_of, splits_of
from .measures import Scoring, check_scoring
from .results import Result, plain
from .search import Grid, Search, Workers, best, configured, settings_of
from .tables import Table, describe, show

# The paper's steps. The values that it starts from are here too, for a search that starts elsewhere.
STEPS: dict[str, list[Any]] = {
    "negation": [0, "punctuation", 1, 2, 3, 5, 10],
    "max_features": [10_000, 100_000],
    "min_count": [1, 2, 3, 4, 5],
    "per_class": [True, False],
    "lowercase": [False, True],
    "values": ["presence", "counts", "log"],
    "idf": [False, True],
    "normalize": [None, "mean"],
    "stemmer": [None, *reversed(STEMMERS)],
    "ngram_range": [(1, 1), (1, 2), (1, 3)],
}
UNTUNED = "untuned Classifier()"
LEAST_GAIN = 1e-12  # equal means may be rounded apart


class Step(NamedTuple):
    """A row of the trail: `change`, made on top of those accepted before it, and each algorithm's score."""

    change: dict[str, Any]
    scores: dict[str, float]
    mean: float
    accepted: bool

    @property
    def title(self) -> str:
        return describe(self.change) or "start"


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `tune` found. Print it for the trail and the estimate.

    Attributes
    ----------
    trail : list of Step
        Each has `change`, `scores` by algorithm, their `mean`, and `accepted`. The first is the start.
        These scores made the choices, so they are a little too high; NaN means that no features were left.
    settings : dict
        The accepted changes.
    finalists : dict
        The search's score of each classifier in the last round.
    winner : str
        The key of the best of those.
    best : Classifier
        The winner, trained on all the texts.
    estimate : Result
        The winner, trained on the search's texts and tested on `test_texts`, which the search never saw.
    test_texts : list of str
    """

    trail: list[Step]
    settings: dict[str, Any]
    finalists: dict[str, float]
    winner: str
    best: Classifier
    estimate: Result
    test_texts: list[Any]

    def tables(self) -> dict[str, Table]:
        """What printing shows of the search, by title."""

        def row(title: str, scores: list[float], mark: str) -> list[str]:
            return [title, *("no features" if np.isnan(s) else self.estimate.format(s) for s in scores), mark]

        steps = [row(s.title, [*s.scores.values(), s.mean], "accepted" * s.accepted) for s in self.trail]
        finalists = [
            row(name, [score], "best" * (name == self.winner)) for name, score in self.finalists.items()
        ]
        return {
            f"The search, by {self.estimate.scoring}": [
                ["change", *self.trail[0].scores, "mean", ""],
                *steps,
            ],
            "Finalists": [["classifier", "score", ""], *finalists],
        }

    def headline(self) -> str:
        defaults = Classifier().get_params()
        changed = {name: value for name, value in self.best.get_params().items() if value != defaults[name]}
        return f"Best: Classifier({describe(changed)})"

    def to_dict(self) -> dict[str, Any]:
        """Plain Python values, with the parameters of `best` and without the texts."""
        found = {name: getattr(self, name) for name in ("settings", "finalists", "winner")}
        found |= {"trail": [step._asdict() for step in self.trail], "best": self.best.get_params()}
        return {"format": "fastsent tuning 1"} | plain(found) | {"estimate": self.estimate.to_dict()}

    def __str__(self) -> str:
        return f"{show(self.tables())}\n\n{self.headline()}\n\nUnseen by the search: {self.estimate}"

    def __repr__(self) -> str:
        return f"<fastsent.Tuning: {self.winner}, {self.estimate.headline()}>"


def tune(
    texts: Texts,
    labels: Any,
    start: Classifier | None = None,
    *,
    steps: Mapping[str, Sequence[Any]] | None = None,
    algorithms: Sequence[str] = ("mnb", "lr", "svm"),
    grid: Grid = None,
    folds: int = 5,
    repeats: int = 1,
    holdout: int = 5,
    test: Part | None = None,
    groups: Any = None,
    scoring: Scoring = "accuracy",
    random_state: int = 0,
    n_jobs: int | None = -1,
    group_duplicates: bool = True,
    progress: bool = True,
    **settings: Any,
) -> Tuning:
    """Search for good settings one parameter at a time, as Batanović, Nikolić and Milosavljević (2016) do.

    Each step tries its values on the same folds, and accepts the best one if it raises the algorithms' mean
    score. Then those algorithms and NBSVM compete with the accepted settings. Unless `start` is given, so does
    an untuned `Classifier()`, whose features the paper lacks.

    Parameters
    ----------
    texts : iterable of str, or a NumPy, pandas, polars or Arrow column
    labels : array-like of shape (n_texts,)
    start : Classifier, default=None
        By default the paper's start, the "weka" preset, with C="auto".
    steps : dict from parameter to values, default=None
        Taken in order. By default: negation scope, feature count, letter case, feature values, stemmer and
        n-gram order. The Serbian stemmers are tried only on Serbian.
    algorithms : sequence of str, default=("mnb", "lr", "svm")
    grid : dict of lists, or list of such dicts, default=None
        Each algorithm's score at each step is its best over this grid.
    folds : int, default=5
    repeats : int, default=1
    holdout : int, default=5
        One text in this many is kept from the search, for the estimate.
    test : (texts, labels), default=None
        Texts for the estimate, in place of a holdout. `best` is not trained on them.
    groups, scoring, random_state, n_jobs, group_duplicates, progress
        As in `cross_validate`. Groups and copies are not split by the holdout either.
    **settings
        Parameters of `Classifier` that hold for every candidate and are not searched, such as `language`.

    Returns
    -------
    Tuning

    Examples
    --------
    >>> import fastsent
    >>> texts = [f"{words} {n}" for n in range(15) for words in ("dobar, nije loš", "loš, nije dobar")]
    >>> tuning = fastsent.tune(texts, ["pos", "neg"] * 15, steps={"negation": [1]})
    >>> tuning.settings, tuning.estimate.mean
    ({'negation': 1}, 1.0)
    """
    seed, holdout = checked_seed(random_state), whole("holdout", holdout, 2)
    if not isinstance(start, Classifier | None):
        raise TypeError(
            f"start is a {type(start).__name__}, but tune searches a fastsent.Classifier's settings."
        )
    if isinstance(algorithms, str) or not algorithms:
        raise wrong("algorithms", algorithms, "a list of names, such as ['mnb', 'svm']")
    base = configured(Classifier.preset("weka", C="auto") if start is None else start, settings, seed)
    everything = data = dataset_of(texts, labels, groups, group_duplicates)
    check_scoring(scoring, data.classes)
    if test is None:
        is_held = data.deal(np.arange(len(data.codes)), holdout, seed, option="holdout") == 0
        data, test = everything.subset(~is_held), everything.subset(is_held).part()
    else:
        test_texts, codes = checked_part("test", test, data.classes)
        test = test_texts, data.classes[codes]
    variants = settings_of(grid)
    taken = [*settings, *{name for variant in variants for name in variant}]
    if steps is None:
        steps = {name: values for name, values in _usual_steps(base, data).items() if name not in taken}
    steps = _checked_steps(steps, base, taken)
    splits = list(splits_of(Folds(folds, repeats, seed).deal(data)))

    def compete(title: str, entries: list[list[Classifier]]) -> list[tuple[float, Classifier]]:
        """Each entry's best score, and the classifier that reached it."""
        search = Search([candidate for entry in entries for candidate in entry], data, scoring)
        scores = search.mean_scores(splits, Workers(n_jobs, progress, title))
        parts = np.split(scores, np.cumsum([len(entry) for entry in entries])[:-1])
        return [
            (float(part[best(part)]), entry[best(part)]) for part, entry in zip(parts, entries, strict=True)
        ]

    def entry(algorithm: str, change: dict[str, Any]) -> list[Classifier]:
        return [configured(base, {**change, "algorithm": algorithm, **variant}, seed) for variant in variants]

    accepted: dict[str, Any] = {}
    trail, reached = [], -np.inf
    for number, (name, values) in enumerate({"start": [], **steps}.items()):
        current = (base.get_params() | accepted).get(name)
        changes = [{name: value} for value in values if value != current] if number else [{}]
        if not changes:
            continue
        entries = [entry(algorithm, accepted | change) for change in changes for algorithm in algorithms]
        found = compete(f"{name} (step {number} of {len(steps)})", entries)
        table = np.reshape([score for score, _ in found], (len(changes), -1))
        means = table.mean(axis=1)
        top = best(means)
        if helps := bool(means[top] > reached + LEAST_GAIN):
            accepted, reached = accepted | changes[top], means[top]
        for i, change in enumerate(changes):
            scores = dict(zip(algorithms, table[i].tolist(), strict=True))
            trail.append(Step(change, scores, float(means[i]), helps and i == top))

    finalists = {UNTUNED: [configured(Classifier(), settings, seed)]} if start is None else {}
    finalists |= {algorithm: entry(algorithm, accepted) for algorithm in [*algorithms, "nbsvm"]}
    final_scores, chosen = zip(*compete("finalists", list(finalists.values())), strict=True)
    top = best(np.array(final_scores))
    estimate = evaluate(chosen[top], train=data.part(), test=test, scoring=scoring)
    fitted = chosen[top].fit(*everything.part())
    scores = dict(zip(finalists, final_scores, strict=True))
    return Tuning(trail, accepted, scores, list(finalists)[top], fitted, estimate, list(test[0]))


def _usual_steps(base: Classifier, data: Dataset) -> dict[str, list[Any]]:
    text = configured(base, {"stemmer": "auto"}, 0).text_options(data.texts)
    if text.language in ("serbian", "both"):
        return STEPS
    return {**STEPS, "stemmer": [None, "auto"] if text.stemmer else []}


def _checked_steps(
    steps: Mapping[str, Sequence[Any]], base: Classifier, taken: list[str]
) -> dict[str, Sequence[Any]]:
    """A wrong value is found now, and not when its turn comes. `taken` are fixed, or in the grid."""
    if not isinstance(steps, Mapping) or "algorithm" in [*steps, *taken]:
        raise ValueError(
            "steps must be a dict from parameter to values; name algorithms in `algorithms` alone."
        )
    if twice := [name for name in taken if [*steps, *taken].count(name) > 1]:
        raise ValueError(f"{twice[0]} may be fixed, in a step or in the grid, but in only one of these.")
    for name, values in steps.items():
        for change in settings_of({name: values}) if not isinstance(values, list) or values else []:
            candidate = configured(base, change, 0)
            candidate.check_parameters()
    return {name: values for name, values in steps.items() if len(values)}
