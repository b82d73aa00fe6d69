"""Results as one HTML page that loads nothing and runs nothing."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from .._batches import Texts, as_list
from .page import quote, table, tag, write_page
from .plots import Row, dot_plot, heat_map
from .results import Result
from .significance import comparison_tables
from .tuning import Tuning

MOST_MAPPED_CLASSES = 40


def write_report(
    results: Result | Mapping[str, Result] | Tuning,
    path: str | os.PathLike[str],
    texts: Texts | None = None,
    *,
    title: str = "Evaluation",
) -> None:
    """Write one self-contained page of tables and plots.

    Parameters
    ----------
    results : Result, dict from name to Result, or Tuning
        Several results must be from the same folds. Each is compared with the first.
    path : str or path
    texts : iterable of str, default=None
        The tested texts, from which the page quotes the most confident mistakes. A `Tuning` has its own.
    title : str, default="Evaluation"

    Examples
    --------
    >>> import fastsent, pathlib, tempfile
    >>> texts = ["Superb!", "Awful.", "Great."]
    >>> result = fastsent.evaluate("default", test=(texts, ["positive", "negative", "negative"]))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fastsent.write_report(result, path := pathlib.Path(folder, "report.html"), texts)
    ...     "Great." in path.read_text("utf-8")
    True
    """
    parts: list[str] = []
    if isinstance(results, Tuning):
        parts += _search(results)
        texts, results = results.test_texts, {"On texts that the search did not see": results.estimate}
    else:
        results = {"Results": results} if isinstance(results, Result) else results
        if not isinstance(results, Mapping) or {type(result) for result in results.values()} != {Result}:
            raise TypeError("results must be a Result, a dict from name to Result, or a Tuning.")
        parts += _overview(results)
    quotable = None if texts is None else as_list(texts)
    for name, result in results.items():
        parts += [tag("h2", name), *_details(result, quotable)]
    write_page(path, title, parts)


def _overview(results: Mapping[str, Result]) -> Iterator[str]:
    first = next(iter(results.values()))
    if len(results) > 1:
        yield from (table(*item) for item in comparison_tables(results).items())
    if not first.is_fixed_split:
        title = f"Each fold's {first.scoring}; the bar is the mean"
        rows = [Row(str(name), result.scores.ravel().tolist()) for name, result in results.items()]
        yield tag("h3", title) + dot_plot(title, rows, first.format)


def _search(tuning: Tuning) -> Iterator[str]:
    yield tag("p", tuning.headline())
    title = "The trail; the bar is the mean, and accepted changes are bold"
    rows = [Row(step.title, list(step.scores.values()), step.accepted) for step in tuning.trail]
    yield tag("h3", title) + dot_plot(title, rows, tuning.estimate.format, list(tuning.trail[0].scores))
    yield from (table(*item) for item in tuning.tables().items())


def _details(result: Result, texts: list[Any] | None) -> Iterator[str]:
    yield tag("p", result.headline())
    names = list(map(str, result.classes))
    for title, rows in result.tables().items():
        if title.startswith("Confusion") and len(names) <= MOST_MAPPED_CLASSES:
            yield tag("h3", title) + heat_map(names, result.confusion)
        else:
            yield table(title, rows)
    if texts is None:
        return
    labels, predicted = result.labels, result.predictions[0]
    if len(texts) != len(labels):
        raise ValueError(
            f"{len(labels):,} texts were tested, but texts has {len(texts):,}; pass the tested ones."
        )
    mistakes = [
        [str(labels[row]), str(predicted[row]), f"{result.margins[0, row]:.2f}", quote(texts[row])]
        for row in result.mistakes()
    ]
    if mistakes:
        yield table(
            "The most confident mistakes", [["true", "predicted", "margin", "text"], *mistakes], "quotes"
        )
