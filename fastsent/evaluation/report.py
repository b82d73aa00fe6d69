"""Results as one HTML page that loads nothing and runs nothing."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._batches import Texts, as_list
from .page import quote, table, tag, write_page
from .plots import COLOURS, Axis, Line, Row, dot_plot, heat_map, line_plot, round_ticks
from .results import Result
from .significance import comparison_tables
from .tuning import Tuning

MOST_MAPPED_CLASSES = 40
MOST_QUOTED = 20
_STYLE = ".quotes td:not(:last-child) { max-width: 12em; overflow-wrap: break-word }"  # long labels
LEAST_PLOTTED_SHARE = 0.02  # the precision of fewer answers is mostly noise


def write_report(
    results: Result | Mapping[str, Result] | Tuning,
    path: str | os.PathLike[str],
    texts: Texts | None = None,
    *,
    title: str = "Evaluation",
    row_names: Sequence[Any] | None = None,
    paired: bool = False,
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
    row_names : sequence, default=None
        What to call each text where it is quoted, such as its id. By default its row, from 0. For a `Tuning`,
        these go with all of its texts, or with those of `test` if that was given.
    paired : bool, default=False
        As in `compare`.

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
    names = None if row_names is None else as_list(row_names, "row_names")
    if isinstance(results, Tuning):
        parts = list(_search(results))
        if results.test_rows is not None:
            names = [row if names is None else names[row] for row in results.test_rows.tolist()]
        texts, results = results.test_texts, {"On texts that the search did not see": results.estimate}
    else:
        results = {"Results": results} if isinstance(results, Result) else results
        are_results = isinstance(results, Mapping) and all(
            isinstance(each, Result) for each in results.values()
        )
        if not are_results or not results:
            raise TypeError("results must be a Result, a dict from name to Result, or a Tuning.")
        parts = list(_overview(results, paired))
    quotable = None if texts is None else as_list(texts)
    for name, result in results.items():
        parts += [tag("h2", name), *_figures(result), *_examples(result, quotable, names), *_settings(result)]
    write_page(path, title, parts, _STYLE)


def _overview(results: Mapping[str, Result], paired: bool) -> Iterator[str]:
    first = next(iter(results.values()))
    if len(results) > 1:
        yield from (table(*item) for item in comparison_tables(results, paired).items())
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


def _figures(result: Result) -> Iterator[str]:
    yield from (tag("p", line) for line in [result.headline(), *result.notes()])
    names = list(map(str, result.classes))
    for title, rows in result.tables().items():
        if title.startswith("Confusion") and len(names) <= MOST_MAPPED_CLASSES:
            yield tag("h3", title) + heat_map(names, result.confusion)
        else:
            yield table(title, rows)
        if title.startswith("By class") and result.is_ranked:
            yield _precision_by_recall(result)
        elif title.startswith("Answering"):
            yield _precision_by_share(result)
        elif title.startswith("Learning"):
            yield _learning_curve(result)


def _percent_axis(name: str, lowest: float = 0) -> Axis:
    return Axis(
        f"{name}, in %", round_ticks(np.array([min(lowest, 0.95), 1])), lambda tick: f"{100 * tick:.0f}"
    )


def _precision_by_recall(result: Result) -> str:
    sizes = {label: row["texts"] for label, row in result.per_class.items() if row["texts"]}
    title = "Precision against recall, with the average precision"
    if len(sizes) <= len(COLOURS):
        curves = [(str(label), result.precision_by_recall(label)) for label in sizes]
    else:
        commonest = sorted(sizes, key=lambda label: -sizes[label])[: len(COLOURS) - 1]
        curves = [("all pooled", result.precision_by_recall())]
        curves += [(str(label), result.precision_by_recall(label)) for label in commonest]
        title += f": all classes, and the commonest {len(commonest)}"
    lines = [Line(f"{100 * curve.area:.1f} {name}", curve.share, curve.precision) for name, curve in curves]
    return tag("h3", title) + line_plot(title, lines, _percent_axis("recall"), _percent_axis("precision"))


def _precision_by_share(result: Result) -> str:
    curve = result.precision_by_share()
    is_shown = curve.share >= LEAST_PLOTTED_SHARE
    line = Line("the surest texts first", curve.share[is_shown], curve.precision[is_shown])
    axes = _percent_axis("texts answered"), _percent_axis("precision", line.y.min())
    return line_plot("Precision against the share answered", [line], *axes)


def _learning_curve(result: Result) -> str:
    curve = result.learning_curve
    if curve is None or not np.isfinite(curve.means).all() or curve.sizes[0] == curve.sizes[-1]:
        return ""
    doublings = np.log2(curve.sizes)
    sizes = Axis("training texts", doublings, lambda tick: f"{2**tick:,.0f}")
    scores = Axis(result.scoring, round_ticks(curve.means), result.format)
    return line_plot(
        "Learning curve", [Line("mean score", doublings, curve.means)], sizes, scores, has_dots=True
    )


def _examples(result: Result, texts: list[Any] | None, row_names: list[Any] | None) -> Iterator[str]:
    """The worst mistakes, and some of the copies. Without the texts, their rows alone."""
    labels, predicted = result.labels, result.predictions[0]
    for argument, given in (("texts", texts), ("row_names", row_names)):
        if given is not None and len(given) != len(labels):
            raise ValueError(
                f"{len(labels):,} texts were tested, but {argument} has {len(given):,}; pass the tested ones."
            )
    names = row_names or range(len(labels))

    def quoted(title: str, header: list[str], cells: Mapping[int, list[str]]) -> str:
        rows = [
            [str(names[row]), *own, *([quote(texts[row])] if texts else [])] for row, own in cells.items()
        ]
        return table(title, [["row", *header, *(["text"] if texts else [])], *rows], "quotes") if rows else ""

    mistakes = {
        row: [_shown(labels[row]), _shown(predicted[row]), f"{result.margins[0, row]:.2f}"]
        for row in result.mistakes(MOST_QUOTED).tolist()
    }
    yield quoted("The most confident mistakes", ["true", "predicted", "margin"], mistakes)
    if result.copies is not None:
        title = "Some copies and near-copies" + (" of training texts" if result.is_fixed_split else "")
        pairs = result.copies[:MOST_QUOTED].tolist()
        if result.is_fixed_split:
            yield quoted(title, ["true"], {row: [_shown(labels[row])] for row, _ in pairs})
        else:
            yield quoted(title, ["copy of"], {row: [str(names[original])] for row, original in pairs})


def _shown(label: Any) -> str:
    return (", ".join(map(str, label)) or "(none)") if isinstance(label, tuple) else str(label)


def _settings(result: Result) -> Iterator[str]:
    if result.settings is not None:
        for title, part in (
            (f"Settings of the {result.settings['estimator']}", "parameters"),
            ("Protocol", "protocol"),
        ):
            rows = ([name, quote(repr(value))] for name, value in result.settings[part].items())
            yield table(title, [["name", "value"], *rows], "quotes")
