"""Plots as SVG, to stand inside an HTML page."""

from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"]  # Okabe and Ito's, for colour-blind readers
WIDTH, LETTER, LONGEST_NAME = 860, 7.4, 34


class Row(NamedTuple):
    name: str
    values: Sequence[float]
    is_bold: bool = False


class Line(NamedTuple):
    name: str
    x: np.ndarray  # ascending
    y: np.ndarray


class Axis(NamedTuple):
    name: str
    ticks: np.ndarray  # from one end to the other
    format: Callable[[float], str]


def label(x: float, y: float, text: str, anchor: str, style: str = "") -> str:
    """A line of text, cut to LONGEST_NAME letters."""
    short = text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"
    return f'<text x="{x:.1f}" y="{y:.1f}" dy=".35em" text-anchor="{anchor}" {style}>{escape(short)}</text>'


def svg(title: str, width: float, height: float, shapes: list[str]) -> str:
    size = f'width="{width:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return f'<svg role="img" aria-label="{escape(title)}" {size} font-size="13">{"".join(shapes)}</svg>'


def margin_for(names: Sequence[str]) -> float:
    """The width that these names take as labels."""
    return LETTER * min(LONGEST_NAME, max(map(len, names))) + 24


def round_ticks(values: np.ndarray) -> np.ndarray:
    """Round numbers, from just below the values to just above."""
    low, high = values.min(), values.max()
    rough = max(high - low, 0.01) / 7
    unit = 10 ** np.floor(np.log10(rough))
    step = unit * next(factor for factor in (1, 2, 5, 10) if factor * unit >= rough)
    last = np.ceil(high / step - 1e-9)
    return step * np.arange(min(np.floor(low / step + 1e-9), last - 1), last + 1)


def dot_plot(
    title: str,
    rows: Sequence[Row],
    format: Callable[[float], str],
    series: Sequence[str] = (),
) -> str:
    """A row's values as dots and their mean as a bar. `series` names each row's first dot, second, and so on."""
    values = np.array([value for row in rows for value in row.values])
    if not np.isfinite(values).any():
        return ""
    ticks, left = round_ticks(values[np.isfinite(values)]), margin_for([row.name for row in rows])
    top, pitch = (30, 20) if series else (4, 44)
    bottom = top + pitch * len(rows)

    def x(value: float) -> float:
        return left + (value - ticks[0]) / np.ptp(ticks) * (WIDTH - left - 30)

    def rule(value: float, start: float, end: float, style: str) -> str:
        return f'<path d="M{x(value):.1f} {start:.1f}V{end:.1f}" {style}/>'

    shapes = [
        rule(tick, top, bottom, 'stroke="#ddd"') + label(x(tick), bottom + 14, format(tick), "middle")
        for tick in ticks
    ]
    for i, name in enumerate(series):
        shapes.append(label(left + 80 * i, 14, f"● {name}", "start", f'fill="{COLOURS[i % len(COLOURS)]}"'))
    for number, row in enumerate(rows):
        y = top + pitch * (number + 0.5)
        shapes.append(label(left - 14, y, row.name, "end", 'font-weight="bold"' if row.is_bold else ""))
        for i, value in enumerate(row.values):
            colour, shift = (
                (COLOURS[i % len(COLOURS)], 0) if series else (COLOURS[0], (i * 0.618 + 0.5) % 1 * 24 - 12)
            )
            if np.isfinite(value):
                shapes.append(
                    f'<circle cx="{x(value):.1f}" cy="{y + shift:.1f}" r="4" fill="{colour}" opacity=".6"/>'
                )
        if np.isfinite(mean := float(np.mean(row.values))):
            shapes.append(rule(mean, y - 0.4 * pitch, y + 0.4 * pitch, 'stroke="#000" stroke-width="2"'))
    return svg(title, WIDTH, bottom + 28, shapes)


def line_plot(title: str, lines: Sequence[Line], x_axis: Axis, y_axis: Axis, has_dots: bool = False) -> str:
    """Lines in one frame, with their names beside it."""
    left, right, top, bottom = 70, 560, 10, 290

    def place(values: np.ndarray, axis: Axis, start: float, end: float) -> np.ndarray:
        return start + (values - axis.ticks[0]) / np.ptp(axis.ticks) * (end - start)

    middle = (top + bottom) / 2
    shapes = [
        label((left + right) / 2, bottom + 36, x_axis.name, "middle", 'fill="#555"'),
        label(10, middle, y_axis.name, "middle", f'fill="#555" transform="rotate(-90 10 {middle})"'),
    ]
    for tick, x in zip(x_axis.ticks, place(x_axis.ticks, x_axis, left, right), strict=True):
        shapes += [
            f'<path d="M{x:.1f} {top}V{bottom}" stroke="#ddd"/>',
            label(x, bottom + 14, x_axis.format(tick), "middle"),
        ]
    for tick, y in zip(y_axis.ticks, place(y_axis.ticks, y_axis, bottom, top), strict=True):
        shapes += [
            f'<path d="M{left} {y:.1f}H{right}" stroke="#ddd"/>',
            label(left - 6, y, y_axis.format(tick), "end"),
        ]
    for i, line in enumerate(lines):
        colour = COLOURS[i % len(COLOURS)]
        points = np.column_stack([place(line.x, x_axis, left, right), place(line.y, y_axis, bottom, top)])
        points = points[np.isfinite(points).all(axis=1)]
        # The last point in each column of pixels is enough to draw any number of them.
        points = points[np.diff(points[:, 0].round(), append=np.inf) != 0]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        if has_dots or len(points) == 1:
            shapes += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>' for x, y in points]
        y = top + 10 + 22 * i
        shapes += [
            label(right + 16, y, "●", "start", f'fill="{colour}"'),
            label(right + 32, y, line.name, "start"),
        ]
    return svg(title, WIDTH, bottom + 48, shapes)


def heat_map(names: Sequence[str], counts: np.ndarray) -> str:
    """A confusion matrix, each cell shaded by its share of the row. Counts are written where they fit."""
    n, left = len(names), margin_for(names) + 16
    side = min(64, (WIDTH - left) / n)
    is_upright = margin_for(names) - 24 <= side
    top = 44 if is_upright else left
    middle = n * side / 2
    shapes = [
        label(left + middle, 10, "predicted", "middle", 'fill="#555"'),
        label(
            10, top + middle, "true", "middle", f'fill="#555" transform="rotate(-90 10 {top + middle:.1f})"'
        ),
    ]
    for i, name in enumerate(names):
        x, y = left + side * (i + 0.5), top + side * (i + 0.5)
        turned = (
            ("middle", "") if is_upright else ("start", f'transform="rotate(-90 {x:.1f} {top - 12:.1f})"')
        )
        shapes += [label(left - 8, y, name, "end"), label(x, top - 12, name, *turned)]
        for j, count in enumerate(counts[i]):
            x, share = left + side * (j + 0.5), count / max(1, counts[i].sum())
            shapes.append(
                f'<rect x="{x - side / 2:.1f}" y="{y - side / 2:.1f}" width="{side:.1f}" height="{side:.1f}" '
                f'fill="{COLOURS[0]}" fill-opacity="{share:.2f}" stroke="#ddd">'
                f"<title>{escape(f'{name} → {names[j]}')}: {count:,}</title></rect>"
            )
            if LETTER * len(f"{count:,}") < side and (count or n < 8):
                shapes.append(label(x, y, f"{count:,}", "middle", 'fill="#fff"' if share > 0.7 else ""))
    return svg("Confusion matrix", left + n * side + 2, top + n * side + 2, shapes)
