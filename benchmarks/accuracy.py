"""`Classifier()` with no arguments on each corpus: its score and calibration error, beside its peers.

python -m benchmarks.accuracy [--no-peers] [CORPUS ...]
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

import fastsent

from . import corpora, peers

CROSS_VALIDATED = [
    "serbmr-2c",
    "serbmr-3c",
    "senticomments-sr-corr",
    "polarity-v2",
    "rt-s",
    "subj",
    "parlasent-cz",
]
OFFICIAL_SPLIT = ["imdb", "20newsgroups", "banking77", "sst5"]
WITH_PEERS = ["20newsgroups", "banking77", "sst5", "parlasent-cz"]
FASTTEXT_GRID = {
    "dim": [50],
    "wordNgrams": [1, 2],
    "epoch": [5, 25, 60],
    "lr": [0.2, 0.8],
    "bucket": [500_000],
}


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """Expected calibration error over ten equal-width bins of the top class's probability."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins)


def fasttext_labels(
    train_texts: list[str], train_labels: list[str], texts: list[str], settings: dict
) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        peer = peers.FastText(train_texts, train_labels, Path(folder), **settings)
    return peer.labels(peer.model.predict(peers.tokenise(texts)))


def tune_fasttext(texts: list[str], labels: list[str]) -> dict:
    """The grid's best on a fifth of the training texts."""
    fit_texts, check_texts, fit_labels, check_labels = train_test_split(
        texts, labels, test_size=0.2, random_state=0
    )
    grid = [
        dict(zip(FASTTEXT_GRID, values, strict=True)) for values in itertools.product(*FASTTEXT_GRID.values())
    ]
    answers = Parallel(-1)(
        delayed(fasttext_labels)(fit_texts, fit_labels, check_texts, each) for each in grid
    )
    return grid[np.argmax([accuracy_score(check_labels, answer) for answer in answers])]


def run_split(
    train_texts: list[str], train_labels: list[str], texts: list[str], fasttext: dict | None
) -> tuple:
    started = time.perf_counter()
    classifier = fastsent.Classifier().fit(train_texts, train_labels)
    seconds = time.perf_counter() - started
    answers = {"fastsent": classifier.predict(texts)}
    if fasttext:
        answers["TF-IDF + LinearSVC"] = peers.tfidf_svm().fit(train_texts, train_labels).predict(texts)
        answers["fastText"] = fasttext_labels(train_texts, train_labels, texts, fasttext)
    return answers, classifier.predict_proba(texts).max(axis=1), seconds


def splits_of(name: str) -> list[tuple[list[str], ...]]:
    if name in OFFICIAL_SPLIT:
        return [(*corpora.load(name, "train"), *corpora.load(name, "test"))]
    texts, labels = (corpora.load_polarity if name.startswith("senticomments") else corpora.load)(name)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0).split(texts, labels)
    return [tuple([column[i] for i in rows] for rows in fold for column in (texts, labels)) for fold in folds]


def report(name: str, with_peers: bool) -> str:
    splits = splits_of(name)
    fasttext = tune_fasttext(*splits[0][:2]) if with_peers and name in WITH_PEERS else None
    answers, confidence, seconds = zip(
        *Parallel(-1)(delayed(run_split)(*s[:3], fasttext) for s in splits), strict=True
    )
    cells = []
    for system in answers[0]:
        pairs = [(split[3], answer[system]) for split, answer in zip(splits, answers, strict=True)]
        if name.startswith("senticomments"):
            cells.append(
                f"{system} weighted F1 {np.mean([f1_score(*p, average='weighted') for p in pairs]):.4f}"
            )
        else:
            cells.append(f"{system} {np.mean([accuracy_score(*pair) for pair in pairs]):.2%}")
    is_right = np.concatenate(
        [a["fastsent"] == np.array(s[3], object) for s, a in zip(splits, answers, strict=True)]
    )
    error = calibration_error(np.concatenate(confidence), is_right)
    return f"{name}: {', '.join(cells)}; calibration error {error:.3f}; fit {np.mean(seconds):.1f} s {fasttext or ''}"


if __name__ == "__main__":
    for corpus in [name for name in sys.argv[1:] if name != "--no-peers"] or CROSS_VALIDATED + OFFICIAL_SPLIT:
        print(report(corpus, "--no-peers" not in sys.argv), flush=True)
