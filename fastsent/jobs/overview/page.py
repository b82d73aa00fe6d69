"""The overview as the sections of a page. Users' text enters it only through `tag`, `table` and the plots."""

from collections.abc import Iterator

import numpy as np

from ...evaluation.page import quote, table, tag
from ...evaluation.plots import COLOURS
from . import wording
from .dates import bulk_span, period_numbers
from .findings import Breakdown, Findings
from .plots import Series, share_bars, share_columns, time_lines
from .tally import ANY, DECLINED, UNTAGGED
from .wording import counted, percent, qualified

_OPEN_LABELS, _MOST_DESCRIBED = 8, 200  # labels with their phrases: unfolded, and in all
_MOST_TABLE_ROWS, _MOST_PLOTTED_PERIODS, _MOST_OUTLIERS = 1000, 2000, 12
_SENTIMENTS = {"negative": "#d55e00", "neutral": "#8a929c", "positive": "#0072b2"}
STYLE = """
.tiles { display: flex; flex-wrap: wrap; gap: .8em; margin: 1.2em 0 }
.tiles div { flex: 1 1 8em; padding: .7em 1em; background: #f3f5f7; border-radius: 8px; color: #555 }
.tiles b { display: block; font-size: 1.7em; color: #1a1a1a }
.plot svg { min-width: 640px }
.plot rect { fill-opacity: .8 }
.note, summary, small { color: #555; font-size: .92em; font-weight: normal }
summary { cursor: pointer; margin: .5em 0 }
section { margin: 1.5em 0; padding-left: 1em; border-left: 5px solid; break-inside: avoid }
section h3 { margin: 0 0 .3em; font-size: 1.15em; overflow-wrap: anywhere }
section > div { display: flex; flex-wrap: wrap; gap: .5em 2em }
section > div > div { flex: 1 1 20em; min-width: 0 }
section table { width: 100% }
section th { color: #555; font-size: .92em; font-weight: normal }
section td:first-child, blockquote { overflow-wrap: anywhere }
section td i { display: block; height: .7em; margin-top: .4em; border-radius: 2px }
blockquote { margin: 0 0 .5em; padding: .5em .8em; background: #f6f7f9; border-radius: 6px }
section .note { margin: .25em 0 .4em }
"""


def sections(findings: Findings) -> Iterator[str]:
    yield _tiles(findings)
    if not findings.answered:
        yield tag("p", "The model answered none of the texts, so there are no shares to show.")
        return
    series = _series(findings)
    yield from _shares(findings, series)
    if findings.breakdown:
        yield from _breakdown(findings, findings.breakdown, series)
    yield from _evidence(findings, series)


def _note(sentence: str) -> str:
    return f'<div class="note">{tag("p", sentence)}</div>'


def _plot(svg: str) -> str:
    return f'<div class="plot">{svg}</div>'


def _folded(summary: str, inside: str) -> str:
    return f"<details>{tag('summary', summary)}{inside}</details>"


def _series(findings: Findings) -> list[Series]:
    """Each label with its colour. Only the few that share a plot need colours of their own."""
    names = list(map(str, findings.labels))
    if _SENTIMENTS.keys() >= {name.lower() for name in names}:
        return [Series(name, _SENTIMENTS[name.lower()]) for name in names]
    colours = dict(zip(findings.commonest(len(COLOURS)).tolist(), COLOURS, strict=False))
    return [Series(name, colours.get(label, _SENTIMENTS["neutral"])) for label, name in enumerate(names)]


def _tiles(findings: Findings) -> str:
    texts, declined, untagged = findings.totals[[ANY, DECLINED, UNTAGGED]].tolist()
    tiles = {
        "texts": texts,
        f"answered ({percent(findings.answered / max(texts, 1))})": findings.answered,
        f"declined ({percent(declined / max(texts, 1))})": declined,
    }
    if findings.is_multi_label:
        tiles["answered with no label"] = untagged
    return (
        '<div class="tiles">'
        + "".join(f"<div><b>{n:,}</b> {tag('span', what)}</div>" for what, n in tiles.items())
        + "</div>"
    )


def _shares(findings: Findings, series: list[Series]) -> Iterator[str]:
    labels = findings.commonest(wording.MOST_LABELS)
    title = qualified("Share of each label", wording.which_labels(findings, len(labels)))
    yield tag("h2", title)
    yield _plot(share_bars(title, [series[label] for label in labels], findings.shares(labels)))
    several = (
        " A text may have several labels, so the shares need not add up." if findings.is_multi_label else ""
    )
    yield _note(
        f"Shares are of the answered texts.{several} The model declines a text that is empty, or that it knows too "
        "little of or is unsure about. The 95% intervals allow for chance in which texts there are, and not for "
        "the model's mistakes."
    )
    if len(listed := findings.commonest(_MOST_TABLE_ROWS)) > len(labels):
        title = qualified("Labels", wording.which_labels(findings, len(listed)))
        yield _folded("More labels", table(title, wording.label_table(findings, listed)))


def _breakdown(findings: Findings, breakdown: Breakdown, series: list[Series]) -> Iterator[str]:
    labels = findings.commonest(wording.MOST_LABELS_A_GROUP)
    title, shown = wording.by_title(breakdown), [series[label] for label in labels]
    yield tag("h2", qualified(title, wording.which_labels(findings, len(labels))))
    if breakdown.groups.period:
        yield from _over_time(title, breakdown, labels, shown)
    else:
        yield from _by_group(title, breakdown, labels, shown, findings.shares(labels).share)
    listed = wording.shown_groups(breakdown, _MOST_TABLE_ROWS)
    title = qualified("Shares, with 95% intervals", wording.which_groups(breakdown, len(listed)))
    yield _folded("The figures", table(title, wording.group_table(findings, breakdown, listed, labels)))


def _by_group(
    title: str, breakdown: Breakdown, labels: np.ndarray, series: list[Series], overall: np.ndarray
) -> Iterator[str]:
    def plot(groups: np.ndarray) -> str:
        names, shares = breakdown.names(groups), breakdown.shares(groups[:, None], labels)
        return _plot(share_columns(title, names, breakdown.count(groups, ANY), series, shares, overall))

    largest = wording.shown_groups(breakdown, wording.MOST_GROUPS)
    part = wording.which_groups(breakdown, len(largest))
    which = f"These are {part}. " if part else ""
    yield plot(largest)
    yield _note(f"{which}Whiskers are 95% intervals, and a dashed line is the label's share overall.")
    outliers = breakdown.outliers(labels, overall)
    if len(smaller := outliers[~np.isin(outliers, largest)][:_MOST_OUTLIERS]):
        yield tag("h3", "Smaller groups that differ most from the whole, and by more than chance")
        yield plot(smaller)


def _over_time(title: str, breakdown: Breakdown, labels: np.ndarray, series: list[Series]) -> Iterator[str]:
    period, sizes = str(breakdown.groups.period), breakdown.sizes
    steps = period_numbers(breakdown.groups.values.drop_null(), period)
    first, last = bulk_span(steps, sizes[: len(steps)])
    reach = last - first + 2  # a date further out is a stray one, which would squash the rest into a corner
    groups = np.flatnonzero((steps >= first - reach) & (steps <= last + reach))[-_MOST_PLOTTED_PERIODS:]
    shares = breakdown.shares(groups[:, None], labels)
    yield _plot(time_lines(title, breakdown.names(groups), steps[groups], sizes[groups], series, shares))
    notes = ["Bands are 95% intervals."]
    if period == "week":
        notes.append("A week is named by its Monday.")
    if undated := int(sizes[len(steps) :].sum()):
        notes.append(f"Not drawn: {counted(undated, 'text')} without a date.")
    if far := int(sizes[: len(steps)].sum() - sizes[groups].sum()):
        notes.append(f"Not drawn: {counted(far, 'text')} dated far from the rest.")
    yield _note(" ".join(notes))


def _evidence(findings: Findings, series: list[Series]) -> Iterator[str]:
    labels = [label for label in findings.commonest(_MOST_DESCRIBED).tolist() if findings.totals[label]]
    if not labels:
        return
    yield tag("h2", "What drives each label")
    yield _note(
        "A phrase's bar is its weight in the model, times how much more often it is found in the label's texts "
        "than elsewhere. Typical texts are those most like the label's others. With many texts, both come from a "
        "random sample."
    )
    cards = [_card(findings, label, series[label]) for label in labels]
    yield from cards[:_OPEN_LABELS]
    if rest := cards[_OPEN_LABELS:]:
        yield _folded(counted(len(rest), "more label"), "".join(rest))


def _card(findings: Findings, label: int, series: Series) -> str:
    phrases, texts = findings.phrases[label], int(findings.totals[label])
    rows = "".join(
        f"<tr>{tag('td', phrase.text)}"
        f'<td width="22%"><i style="width:{phrase.weight / phrases[0].weight:.0%};background:{series.colour}"></i></td>'
        f"{tag('td', percent(phrase.share))}{tag('td', percent(phrase.share_elsewhere))}</tr>"
        for phrase in phrases
    )
    head = "<tr><th>Phrase</th><th></th><th>Found in</th><th>Elsewhere</th></tr>"
    listing = f"<table>{head}{rows}</table>" if phrases else _note("No phrase stands out.")
    quotes = "".join(tag("blockquote", quote(example.text)) for example in findings.typical.get(label, []))
    size = f"{counted(texts, 'text')}, {percent(texts / findings.answered)}"
    return (
        f'<section style="border-color:{series.colour}"><h3>{tag("bdi", series.name)} {tag("small", size)}</h3>'
        f'<div><div>{listing}</div><div><p class="note">Typical texts</p>{quotes}</div></div></section>'
    )
