"""Results as one HTML page that loads nothing and runs nothing."""

import os
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from .._atomic import atomic_write
from .._batches import Texts, as_list
from .plots import Row, dot_plot, heat_map
from .results import Result
from .significance import comparison_tables
from .tables import Table
from .tuning import Tuning

LONGEST_QUOTE = 400
MOST_MAPPED_CLASSES = 40
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 900px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; border-bottom: 2px solid #ddd }
h3 { margin: 1.4em 0 .4em; font-size: 1em }
h1, h2, p, .quotes td:last-child { overflow-wrap: anywhere }
div { overflow-x: auto }
svg { max-width: 100%; display: block; margin: .8em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; border-bottom: 1px solid #e4e4e4; text-align: right; vertical-align: top }
th:first-child, td:first-child, .quotes th, .quotes td { text-align: left }
.quotes td:last-child { min-width: 16em }
</style>"""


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
    parts = [_HEAD, _tag("title", title), _tag("h1", title)]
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
        parts += [_tag("h2", name), *_details(result, quotable)]
    with atomic_write(path) as file:
        file.write("\n".join([*parts, "</html>\n"]).encode(errors="replace"))


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def _table(title: str, table: Table, kind: str = "figures") -> str:
    rows = ("".join(_tag("td" if number else "th", cell) for cell in row) for number, row in enumerate(table))
    return f'{_tag("h3", title)}<div><table class="{kind}"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'


def _overview(results: Mapping[str, Result]) -> Iterator[str]:
    first = next(iter(results.values()))
    if len(results) > 1:
        yield from (_table(*item) for item in comparison_tables(results).items())
    if not first.is_fixed_split:
        title = f"Each fold's {first.scoring}; the bar is the mean"
        rows = [Row(str(name), result.scores.ravel().tolist()) for name, result in results.items()]
        yield _tag("h3", title) + dot_plot(title, rows, first.format)


def _search(tuning: Tuning) -> Iterator[str]:
    yield _tag("p", tuning.headline())
    title = "The trail; the bar is the mean, and accepted changes are bold"
    rows = [Row(step.title, list(step.scores.values()), step.accepted) for step in tuning.trail]
    yield _tag("h3", title) + dot_plot(title, rows, tuning.estimate.format, list(tuning.trail[0].scores))
    yield from (_table(*item) for item in tuning.tables().items())


def _details(result: Result, texts: list[Any] | None) -> Iterator[str]:
    yield _tag("p", result.headline())
    names = list(map(str, result.classes))
    for title, table in result.tables().items():
        if title.startswith("Confusion") and len(names) <= MOST_MAPPED_CLASSES:
            yield _tag("h3", title) + heat_map(names, result.confusion)
        else:
            yield _table(title, table)
    if texts is None:
        return
    labels, predicted = result.labels, result.predictions[0]
    if len(texts) != len(labels):
        raise ValueError(
            f"{len(labels):,} texts were tested, but texts has {len(texts):,}; pass the tested ones."
        )
    mistakes = [
        [str(labels[row]), str(predicted[row]), f"{result.margins[0, row]:.2f}", _quote(texts[row])]
        for row in result.mistakes()
    ]
    if mistakes:
        yield _table(
            "The most confident mistakes", [["true", "predicted", "margin", "text"], *mistakes], "quotes"
        )


def _quote(text: object) -> str:
    text = text if isinstance(text, str) else ""
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
