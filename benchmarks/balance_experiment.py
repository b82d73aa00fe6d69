"""Pairing against random undersampling on biased collections of real text, after Tables 4 and 5 of the paper.

python -m benchmarks.balance_experiment [--collections mild strong ...] [--classes 2 3] [--seeds 10]
"""

import argparse
import random
from collections import defaultdict
from functools import cache

import numpy as np
from scipy import stats
from sklearn.model_selection import StratifiedKFold, cross_val_score

import fastsent
from benchmarks.corpora import records

CLASSES = ("negative", "neutral", "positive")
ALGORITHMS = ("mnb", "lr", "svm")
HELD_OUT = 80  # texts of each source and class
OUTSIDE = 500  # texts of each class

# A source is a corpus, or the part of it with one value of `source`.
SOURCES = {
    "products": ("vader", "amazonReviewSnippets"),
    "tweets": ("vader", "tweets"),
    "reddit": ("goemotions-sentiment", None),
    "editorials": ("vader", "nytEditorialSnippets"),
    "parliament": ("parlasent-en", None),
    "yelp": ("dynasent-devtest", "round01-yelp"),
    "dynabench": ("dynasent-devtest", "round02-dynabench"),
    "film snippets": ("vader", "movieReviewSnippets"),
    "film reviews": ("serbmr-3c", None),
    "film sentences": ("cro-fireda-train", None),
    "skupština": ("parlasent-bcs", None),
    "newsgroup": ("polarity-v2", None),
    "imdb": ("imdb", None),
    "film comments": ("senticomments-sr-corr", None),
}
COMMENT_LABELS = {"-1": "negative", "-M": "neutral", "+M": "neutral", "+1": "positive"}

# Each collection's outside test set, and its sources' texts by class. The totals are the paper's.
COLLECTIONS = {
    # The rows of Table 1, with its three informal sites first and its two smallest as one.
    "mild": (
        "film snippets",
        {
            "products": (87, 242, 385),
            "tweets": (120, 247, 304),
            "reddit": (246, 192, 265),
            "editorials": (182, 265, 476),
            "parliament": (86, 201, 639),
            "yelp": (97, 103, 202),
            "dynabench": (23, 28, 335),
        },
    ),
    "strong": (
        "film snippets",
        {
            "products": (230, 250, 260),
            "tweets": (230, 250, 260),
            "reddit": (230, 250, 260),
            "editorials": (38, 132, 490),
            "parliament": (38, 132, 490),
            "yelp": (38, 132, 490),
            "dynabench": (37, 132, 356),
        },
    ),
    "serbian": (
        "film comments",
        {"skupština": (600, 620, 650), "film reviews": (100, 300, 750), "film sentences": (141, 358, 1206)},
    ),
    "films": ("film snippets", {"newsgroup": (600, 0, 650), "imdb": (241, 0, 1956)}),
}

Sample = list[tuple[str, str, str]]  # text, label, source


@cache
def texts_by_class(source: str) -> dict[str, list[str]]:
    """Each text counts once, so none can be in both the training and the test data."""
    corpus, part = SOURCES[source]
    labels = {row["text"]: row["label"] for row in records(corpus) if part in (None, row.get("source"))}
    found = defaultdict(list)
    for text, label in labels.items():
        if text.strip():
            found[COMMENT_LABELS.get(label, label)].append(text)
    return found


@cache
def imdb_scores() -> dict[str, int]:
    return {row["text"]: row["score"] for row in records("imdb")}


def draw(name: str, classes: tuple[str, ...], seed: int) -> tuple[Sample, dict[str, Sample]]:
    """A biased collection, and two test sets with equal classes."""
    generator = random.Random(seed)
    outside_source, counts = COLLECTIONS[name]
    collection, held_out, outside = [], [], []
    for label in classes:
        for source, sizes in counts.items():
            texts = generator.sample(texts_by_class(source)[label], HELD_OUT + sizes[CLASSES.index(label)])
            held_out += [(text, label, source) for text in texts[:HELD_OUT]]
            collection += [(text, label, source) for text in texts[HELD_OUT:]]
        texts = generator.sample(texts_by_class(outside_source)[label], OUTSIDE)
        outside += [(text, label, outside_source) for text in texts]
    generator.shuffle(collection)
    return collection, {"held out": held_out, "outside": outside}


def trial(name: str, classes: tuple[str, ...], method: str, seed: int) -> dict[tuple[str, str], float]:
    """Accuracies by classifier and kind of test."""
    collection, tests = draw(name, classes, seed)
    texts, labels, sources = zip(*collection, strict=True)
    stars = [imdb_scores()[text] if source == "imdb" else None for text, _, source in collection]
    result = fastsent.balance(texts, labels, sources=sources, scores=stars, method=method, random_state=seed)
    texts, labels = [texts[row] for row in result.indices], [labels[row] for row in result.indices]
    scores = {("source and length", "cross-validation"): result.after.predictability["source and length"]}
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    for algorithm in ALGORITHMS:
        classifier = fastsent.Classifier.preset("weka", algorithm=algorithm)
        scores[algorithm, "cross-validation"] = cross_val_score(classifier, texts, labels, cv=folds).mean()
        classifier.fit(texts, labels)
        for test, sample in tests.items():
            scores[algorithm, test] = classifier.score([row[0] for row in sample], [row[1] for row in sample])
    return scores


def comparison(drawn: np.ndarray, paired: np.ndarray) -> str:
    """Both means, and their difference with half of its 95% interval over the seeds."""
    gain = paired - drawn
    margin = stats.t.ppf(0.975, len(gain) - 1) * stats.sem(gain)
    return f"{drawn.mean():.1f} → {paired.mean():.1f} ({gain.mean():+.1f} ± {margin:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", choices=COLLECTIONS, nargs="+", default=list(COLLECTIONS))
    parser.add_argument("--classes", type=int, choices=(2, 3), nargs="+", default=[2, 3])
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    print("| Collection | Classifier | Cross-validation | Held out | Outside |\n|---|---|---|---|---|")
    for name in args.collections:
        for n_classes in args.classes:
            if n_classes == 3 and name == "films":
                continue  # neither source has neutral reviews
            classes = CLASSES if n_classes == 3 else CLASSES[::2]
            runs = [
                [trial(name, classes, m, seed) for seed in range(args.seeds)] for m in ("random", "paired")
            ]
            cells = defaultdict(list)
            for key in runs[0][0]:
                cells[key[0]].append(comparison(*(100 * np.array([s[key] for s in run]) for run in runs)))
            for classifier, row in cells.items():
                print(f"| {name}, {n_classes} classes | {classifier} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
