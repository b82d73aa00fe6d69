"""The parts of an HTML page that loads nothing and runs nothing. Whatever text they are given stays text."""

import os
from collections.abc import Iterable
from html import escape

from .._atomic import atomic_write
from .tables import Rows

LONGEST_QUOTE = 400
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
_STYLE = """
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
"""


def as_page(title: str, parts: Iterable[str], style: str = "") -> str:
    """`parts` are HTML, and `style` is further CSS."""
    head = [_HEAD, f"<style>{_STYLE}{style}</style>", tag("title", title), tag("h1", title)]
    return "\n".join([*head, *parts, "</html>\n"])


def write_page(path: str | os.PathLike[str], title: str, parts: Iterable[str], style: str = "") -> None:
    page = as_page(title, parts, style)
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def table(title: str, rows: Rows, kind: str = "figures") -> str:
    """`kind` is the table's CSS class: "figures" are set to the right, and "quotes" to the left."""
    lines = ("".join(tag("td" if number else "th", cell) for cell in row) for number, row in enumerate(rows))
    return f'{tag("h3", title)}<div><table class="{kind}"><tr>{"</tr><tr>".join(lines)}</tr></table></div>'


def quote(text: object) -> str:
    """The start of a text, still to be escaped."""
    text = text if isinstance(text, str) else ""
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
