"""Reproduce Tables 6 to 10 of Batanović, Nikolić and Milosavljević (2016), and Wang and Manning (2012).

    python -m benchmarks.paper FOLDER            # run, or resume, then print the tables as Markdown
    python -m benchmarks.paper FOLDER --show     # print what has finished so far

FOLDER keeps a checkpoint for each cell. Table 10's best rows come first. Then every other cell gets a figure,
the quick ones first; one that is far from the published figure gets half of the paper's repeats; and the rest of
Table 10 gains one repeat at a time.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import joblib

import fastsent
from benchmarks.corpora import load
from fastsent._atomic import atomic_write

TWO, THREE, ENGLISH = "serbmr-2c", "serbmr-3c", "polarity-v1"
SVM_GRID = {name: values for name, values in fastsent.PAPER_GRID.items() if name != "beta"}
GRIDS = {"mnb": None, "lr": SVM_GRID, "svm": SVM_GRID, "nbsvm": fastsent.PAPER_GRID}
WEKA = {"language": "serbian"}  # on top of the "weka" preset
STEMMERS = ["keselj-sipka-optimal", "keselj-sipka-greedy", "milosevic", "ljubesic-pandzic"]
ORDERS = {"Unigrams": (1, 1), "1-2-grams": (1, 2), "1-3-grams": (1, 3)}


class Cell(NamedTuple):
    published: float | None
    corpus: str
    preset: str
    settings: dict[str, Any]
    grid: dict[str, list[Any]] | None = None
    folds: int = 10
    repeats: int = 10  # the paper's
    inner_folds: int = 2


Rows = dict[str, list[Cell]]

# Published accuracies of MNB, LR and SVM. A step is (title, change, accepted, figures).
NEGATION = {
    TWO: {
        0: (75.29, 75.75, 75.98), "punctuation": (74.99, 75.06, 75.28), 1: (75.62, 76.31, 76.64),
        2: (75.67, 76.33, 76.45), 3: (75.52, 76.15, 76.25), 5: (75.00, 75.45, 75.58), 10: (75.29, 75.28, 75.57),
    },
    THREE: {
        0: (54.72, 55.14, 55.49), "punctuation": (54.75, 54.84, 55.26), 1: (55.62, 55.89, 56.10),
        2: (55.66, 55.81, 56.13), 3: (55.37, 55.71, 55.93), 5: (55.08, 55.32, 55.51), 10: (55.10, 55.29, 55.58),
    },
}  # fmt: skip
STEPS = {
    TWO: [
        ("1 word negated", {"negation": 1}, True, NEGATION[TWO][1]),
        ("10,000 per class", {"max_features": 10_000}, False, (80.06, 79.22, 79.19)),
        ("100,000 per class", {"max_features": 100_000}, True, (79.93, 79.44, 79.58)),
        ("Minimum frequency 2", {"min_count": 2}, False, (79.54, 79.45, 79.75)),
        ("Minimum frequency 3", {"min_count": 3}, True, (79.80, 79.30, 79.35)),
        ("Minimum frequency 4", {"min_count": 4}, False, (80.06, 79.22, 79.19)),
        ("Minimum frequency 5", {"min_count": 5}, False, (79.80, 79.02, 79.10)),
        ("Counted over all classes", {"per_class": False}, True, (79.76, 79.31, 79.44)),
        ("Lower case", {"lowercase": True}, True, (80.21, 79.66, 79.53)),
        ("Counts", {"values": "counts"}, True, (79.51, 81.94, 81.73)),
        ("TF", {"values": "log"}, True, (80.31, 82.29, 82.04)),
        ("IDF", {"idf": True}, False, (76.86, 82.63, 82.33)),
        ("Length normalisation", {"normalize": "mean"}, False, (80.20, 81.71, 81.57)),
        ("Kešelj–Šipka optimal", {"stemmer": STEMMERS[0]}, False, (80.98, 83.67, 83.35)),
        ("Kešelj–Šipka greedy", {"stemmer": STEMMERS[1]}, False, (80.30, 83.28, 83.08)),
        ("Milošević", {"stemmer": STEMMERS[2]}, False, (80.74, 83.75, 83.69)),
        ("Ljubešić–Pandžić", {"stemmer": STEMMERS[3]}, True, (81.19, 84.02, 83.95)),
        ("1-2-grams", {"ngram_range": (1, 2)}, False, (83.26, 84.07, 84.02)),
        ("1-3-grams", {"ngram_range": (1, 3)}, True, (83.66, 84.44, 84.25)),
    ],
    THREE: [
        ("2 words negated", {"negation": 2}, True, NEGATION[THREE][2]),
        ("10,000 per class", {"max_features": 10_000}, True, (57.53, 57.88, 57.89)),
        ("100,000 per class", {"max_features": 100_000}, False, (56.63, 57.99, 58.22)),
        ("Minimum frequency 4", {"min_count": 4}, False, (57.53, 57.88, 57.89)),
        ("Minimum frequency 5", {"min_count": 5}, False, (57.56, 57.59, 57.69)),
        ("Minimum frequency 6", {"min_count": 6}, False, (57.45, 57.59, 57.75)),
        ("Minimum frequency 7", {"min_count": 7}, False, (56.96, 57.44, 57.67)),
        ("Counted over all classes", {"per_class": False}, False, (56.88, 57.53, 57.69)),
        ("Lower case", {"lowercase": True}, True, (58.10, 58.43, 58.62)),
        ("Counts", {"values": "counts"}, True, (57.94, 59.05, 59.06)),
        ("TF", {"values": "log"}, True, (58.52, 60.59, 60.57)),
        ("IDF", {"idf": True}, False, (54.16, 60.39, 59.07)),
        ("Length normalisation", {"normalize": "mean"}, False, (58.24, 59.62, 59.54)),
        ("Kešelj–Šipka optimal", {"stemmer": STEMMERS[0]}, False, (57.91, 61.69, 61.78)),
        ("Kešelj–Šipka greedy", {"stemmer": STEMMERS[1]}, False, (57.33, 60.91, 60.83)),
        ("Milošević", {"stemmer": STEMMERS[2]}, False, (57.91, 62.09, 62.02)),
        ("Ljubešić–Pandžić", {"stemmer": STEMMERS[3]}, True, (58.87, 62.26, 62.14)),
        ("1-2-grams", {"ngram_range": (1, 2)}, True, (60.75, 63.15, 62.85)),
        ("1-3-grams", {"ngram_range": (1, 3)}, False, (61.01, 62.66, 62.57)),
    ],
}
# N-grams, minimum frequency, corpus, kind of settings, figures. The English ones are from Pang et al. (2002).
LANGUAGES = [
    ((1, 1), 4, ENGLISH, "counts", (78.7, None, 72.8)),
    ((1, 1), 4, ENGLISH, "presence", (81.0, 80.4, 82.9)),
    ((1, 1), 4, TWO, "counts", (78.96, 80.89, 80.52)),
    ((1, 1), 4, TWO, "presence", (79.48, 78.57, 79.57)),
    ((1, 1), 4, TWO, "optimal", (80.82, 83.30, 82.66)),
    ((2, 2), 7, ENGLISH, "presence", (77.3, 77.4, 77.1)),
    ((2, 2), 7, TWO, "presence", (74.57, 71.98, 72.73)),
    ((2, 2), 7, TWO, "optimal", (76.50, 74.81, 74.77)),
    ((1, 2), (4, 7), ENGLISH, "presence", (80.6, 80.8, 82.7)),
    ((1, 2), 4, TWO, "presence", (81.64, 79.89, 80.56)),
    ((1, 2), 4, TWO, "optimal", (82.68, 83.83, 83.51)),
    ((1, 2), 7, TWO, "presence", (80.61, 79.28, 79.45)),
    ((1, 2), 7, TWO, "optimal", (82.37, 83.33, 82.95)),
]
# For each n-gram order, on two and three classes.
NBSVM = [
    ("optimal feature counts", {"stemmer": None}, [(83.26, 59.93), (84.05, 61.01), (84.05, 60.52)]),
    ("full optimal settings", {"values": "log"}, [(84.24, 61.05), (85.45, 61.69), (85.52, 61.54)]),
    ("full optimal settings, presence", {}, [(84.33, 61.29), (85.36, 62.69), (85.55, 62.24)]),
]
BEST = (85.55, 62.69)
WANG_MANNING = [
    ("RT-s", "rt-s", 79.4), ("MPQA", "mpqa", 86.3), ("Subj", "subj", 93.2), ("RT-2k", "polarity-v2", 89.45),
    ("IMDB", "imdb", 91.22),
]  # fmt: skip


def three_cells(
    figures: Any, corpus: str, settings: dict[str, Any], preset: str = "weka", **protocol: int
) -> list[Cell]:
    return [
        Cell(figure, corpus, preset, {**settings, "algorithm": algorithm}, GRIDS[algorithm], **protocol)
        for figure, algorithm in zip(figures, ["mnb", "lr", "svm"], strict=True)
    ]


def negation_table(corpus: str) -> Rows:
    return {
        f"negation={scope!r}": three_cells(figures, corpus, {**WEKA, "negation": scope})
        for scope, figures in NEGATION[corpus].items()
    }


def incremental_table(corpus: str) -> Rows:
    rows, accepted = {}, WEKA
    for title, change, is_accepted, figures in STEPS[corpus]:
        rows[f"**{title}**" if is_accepted else title] = three_cells(figures, corpus, accepted | change)
        accepted = accepted | change if is_accepted else accepted
    return rows


def language_table() -> Rows:
    rows = {}
    for ngrams, least, corpus, kind, figures in LANGUAGES:
        language = "english" if corpus == ENGLISH else "serbian"
        settings = {"language": language, "ngram_range": ngrams, "min_count": least, "values": "log"}
        if kind != "optimal":  # Pang et al. keep punctuation, and negate up to it but not in bigrams alone
            settings |= {"values": kind, "negation": 0 if ngrams == (2, 2) else "punctuation"}
        title = (
            f"{'-'.join(map(str, sorted(set(ngrams))))}-grams, minimum {least}, {language.title()}, {kind}"
        )
        preset = TWO if kind == "optimal" else "wang-manning"
        rows[title] = three_cells(
            figures, corpus, settings, preset, folds=3 if corpus == ENGLISH else 5, repeats=20
        )
    return rows


def nbsvm_table() -> Rows:
    return {
        f"{name}, {title}": [
            Cell(figure, corpus, corpus, {**change, "ngram_range": ngrams}, GRIDS["nbsvm"], inner_folds=5)
            for figure, corpus in zip(figures[order], [TWO, THREE], strict=True)
        ]
        for order, (name, ngrams) in enumerate(ORDERS.items())
        for title, change, figures in NBSVM
    }


def all_tables() -> dict[str, tuple[list[str], Rows]]:
    classifiers = ["MNB", "LR", "SVM"]
    return {
        "Table 10": (["SerbMR-2C", "SerbMR-3C"], nbsvm_table()),
        "Wang and Manning": (
            ["NBSVM, 1-2-grams"],
            {name: [Cell(figure, corpus, "wang-manning", {})] for name, corpus, figure in WANG_MANNING},
        ),
        "Table 6, SerbMR-2C": (classifiers, negation_table(TWO)),
        "Table 6, SerbMR-3C": (classifiers, negation_table(THREE)),
        "Table 7": (classifiers, incremental_table(TWO)),
        "Table 8": (classifiers, incremental_table(THREE)),
        "Table 9": (classifiers, language_table()),
    }


class Runs:
    """The cells' checkpoints, and how many repeats of each are complete."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.index = folder, folder / "repeats.json"
        self.finished: dict[str, int] = json.loads(self.index.read_text()) if self.index.exists() else {}

    def name(self, cell: Cell) -> str:
        return f"{cell.corpus}-{joblib.hash(json.dumps(cell[1:], sort_keys=True))[:12]}"

    def extend(self, cell: Cell, repeats: int) -> None:
        if self.finished.get(self.name(cell), 0) < repeats:
            result = self.run(cell, repeats)
            print(cell.corpus, cell.settings, f"{100 * result.mean:.2f} ({cell.published})", file=sys.stderr)
            self.finished[self.name(cell)] = repeats
            with atomic_write(self.index) as file:
                file.write(json.dumps(self.finished).encode())

    def result(self, cell: Cell) -> "fastsent.Result | None":
        return self.run(cell, repeats) if (repeats := self.finished.get(self.name(cell))) else None

    def run(self, cell: Cell, repeats: int) -> "fastsent.Result":
        classifier = fastsent.Classifier.preset(cell.preset, **cell.settings)
        if cell.corpus == "imdb":
            return fastsent.evaluate(classifier, train=load("imdb", "train"), test=load("imdb", "test"))
        protocol = cell.grid, cell.folds, repeats, cell.inner_folds
        checkpoint = self.folder / f"{self.name(cell)}.jsonl"
        return fastsent.cross_validate(
            classifier, *load(cell.corpus), *protocol, group_duplicates=False, checkpoint=checkpoint
        )


def is_far(cell: Cell, result: "fastsent.Result | None") -> bool:
    return bool(result and cell.published and abs(100 * result.mean - cell.published) > 1.5)


def run_all(runs: Runs, tuned_repeats: int) -> None:
    cells = {
        title: [cell for row in rows.values() for cell in row] for title, (_, rows) in all_tables().items()
    }
    nbsvm = cells.pop("Table 10")
    for cell in nbsvm:
        if cell.published in BEST:
            runs.extend(cell, cell.repeats)
    others = [cell for table in cells.values() for cell in table]
    for cell in sorted(nbsvm + others, key=lambda cell: (bool(cell.grid), cell.corpus == THREE)):
        share = 1 if cell in nbsvm else tuned_repeats if cell.grid else 10
        runs.extend(cell, cell.repeats * share // 10)
    for cell in others:
        if cell.grid and is_far(cell, runs.result(cell)):
            runs.extend(cell, cell.repeats // 2)
    for repeats in range(2, 11):
        for cell in nbsvm:
            runs.extend(cell, repeats)


def show(runs: Runs) -> None:
    """Each cell is ours, the published figure, and our repeats where they are fewer than the paper's."""
    for title, (columns, rows) in all_tables().items():
        print(f"\n### {title}\n\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
        above: list[Any] = []
        for name, cells in rows.items():
            results, texts = [runs.result(cell) for cell in cells], []
            for i, (cell, result) in enumerate(zip(cells, results, strict=True)):
                text = f"{100 * result.mean:.2f}" if result else "not run"
                if result and name.endswith("Serbian, optimal") and above[i]:
                    text += fastsent.compare(result, above[i]).marks.replace("*", r"\*")
                text += f" ({cell.published:.2f})" if cell.published else ""
                if result and not result.is_fixed_split and len(result.scores) < cell.repeats:
                    text += f" ×{len(result.scores)}"
                texts.append(text + " †" * is_far(cell, result))
            print(f"| {name} | {' | '.join(texts)} |")
            above = results


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="run nothing new")
    parser.add_argument(
        "--repeats",
        type=int,
        choices=range(1, 11),
        default=1,
        help="for LR and SVM in Tables 6 to 8, and twice as many in Table 9 (default: 1; the paper: 10)",
    )
    args = parser.parse_args()
    runs = Runs(args.folder)
    if not args.show:
        run_all(runs, args.repeats)
    show(runs)


if __name__ == "__main__":
    main()
