"""A result's figures as tables, for the screen and the report."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from ..training.measures import MEASURES
from .tables import Rows, describe, percent

if TYPE_CHECKING:
    from .results import Result

MOST_SHOWN_CONFUSED = 12  # classes; more are listed by the pairs most often confused
LONGEST_HEADER = 120  # letters of their names, likewise
MOST_SHOWN_ROWS = 10
MOST_SHOWN_TAGS = 40
SHOWN_SHARES = (0.95, 0.9, 0.8, 0.7, 0.5, 0.3)
SHOWN_RANKS = (1, 3, 5)


def tables_of(result: "Result") -> dict[str, Rows]:
    systems = {"this classifier": result.overall}
    systems |= {f"{name} baseline": row for name, row in result.baselines.items()}
    names = [name.replace("_", " ").replace("f1", "F1") for name in result.overall]
    tables = {
        "Overall, in %": [["", *names], *([name, *percent(row.values())] for name, row in systems.items())],
        **by_class(result, MOST_SHOWN_TAGS if result.is_multi_label else len(result.classes)),
    }
    if not result.is_multi_label:
        repeats = len(result.scores)
        tables[f"Confusion, summed over {repeats} repeats" if repeats > 1 else "Confusion"] = _confused(
            result
        )
        tables |= _when_sure(result)
    elif result.is_ranked:
        tables["Each text's k likeliest labels, in %"] = _at_ranks(result)
    if result.learning_curve:
        tables["Learning curve"] = result.learning_curve.table(result.scoring, result.format)
    return tables | _chosen(result)


def by_class(result: "Result", most: int) -> dict[str, Rows]:
    """Of more than `most` classes, the commonest."""
    shown, title = list(result.per_class.items()), "By class, in %"
    if len(shown) > most:
        title = f"By class, in %: the commonest {most} of {len(shown):,}"
        shown = sorted(shown, key=lambda item: -item[1]["texts"])[:most]
    rows = [
        [
            str(label),
            *percent(row[name] if row["texts"] else np.nan for name in MEASURES),
            f"{row['texts']:,}",
        ]
        for label, row in shown
    ]
    rows += [[f"{name} average", *percent(row.values()), ""] for name, row in result.averages.items()]
    return {title: [["", "precision", "recall", "F1", "texts"], *rows]}


def _confused(result: "Result") -> Rows:
    names, confusion = list(map(str, result.classes)), result.confusion
    if len(names) <= MOST_SHOWN_CONFUSED and sum(map(len, names)) <= LONGEST_HEADER:
        rows = ([name, *(f"{n:,}" for n in row)] for name, row in zip(names, confusion, strict=True))
        return [["true \\ predicted", *names], *rows]
    pairs = [(i, j) for i, j in zip(*np.nonzero(confusion), strict=True) if i != j]
    pairs.sort(key=lambda pair: -confusion[pair])
    rows = ([f"{names[i]} → {names[j]}", f"{confusion[i, j]:,}"] for i, j in pairs[:MOST_SHOWN_ROWS])
    return [["most often, true → predicted", "texts"], *rows]


def _when_sure(result: "Result") -> dict[str, Rows]:
    """Each cut is rounded down before it is tried, so that a user who types it gets the row's figures."""
    if not result.has_confidences and np.isnan(result.margins).any():
        return {}
    curve = result.precision_by_share()
    cuts = curve.cuts[np.searchsorted(curve.share, SHOWN_SHARES)].astype(float)
    found = {f"{cut:.7g}": result.answered_from(cut) for cut in [0, *map(_rounded_down, cuts)]}
    if result.declined is not None and result.declined.any():
        found = {"as classify answers": result.answered, **found}
    header = ["min_probability" if result.has_confidences else "least margin", "answered", "precision"]
    if result.unseen_labels:
        header.append("unseen labels declined")
    rows = ([cut, *percent(row.values())] for cut, row in found.items())
    return {"Answering only when sure, in %": [header, *rows]}


def _rounded_down(cut: float) -> float:
    """To three decimals, or as many as tell a probability from 1."""
    decimals = int(np.clip(2 - np.log10(abs(1 - cut) + 1e-9), 3, 7))
    return float(np.floor(cut * 10**decimals) / 10**decimals)


def _at_ranks(result: "Result") -> Rows:
    ranks = (k for k in SHOWN_RANKS if k <= len(result.classes))
    rows = ([str(k), *percent([result.precision_at(k), result.recall_at(k)])] for k in ranks)
    return [["k", "precision at k", "recall at k"], *rows]


def _chosen(result: "Result") -> dict[str, Rows]:
    counts = Counter(sorted(describe(setting) for repeat in result.chosen for setting in repeat))
    if not any(counts):
        return {}
    title = "Chosen settings"
    if len(counts) > MOST_SHOWN_ROWS:
        title += f", the commonest {MOST_SHOWN_ROWS} of {len(counts)}"
    return {
        title: [["setting", "folds"], *([name, str(n)] for name, n in counts.most_common(MOST_SHOWN_ROWS))]
    }
