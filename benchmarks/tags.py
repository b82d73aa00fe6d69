"""`MultiLabelClassifier()` with no arguments on the official splits of Reuters and GoEmotions, beside its peers.

python -m benchmarks.tags [--no-peers] [--split dev] [CORPUS ...]

Each peer's one cut and settings are chosen on a fifth of the training texts.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import fastsent

from . import corpora, peers

FASTTEXT_GRID = [
    {"wordNgrams": n, "epoch": epoch, "lr": lr} for n in (1, 2) for epoch, lr in [(5, 0.5), (40, 0.5)]
]

Peer = Callable[[list[str], np.ndarray, list[str]], np.ndarray]  # (texts, tags, unseen texts) to scores


def svm_scores(texts: list[str], tags: np.ndarray, unseen: list[str], longest: int) -> np.ndarray:
    vectorizer, svm = peers.tfidf_svm()
    vectorizer.set_params(ngram_range=(1, longest))
    return make_pipeline(vectorizer, OneVsRestClassifier(svm)).fit(texts, tags).decision_function(unseen)


def fasttext_scores(texts: list[str], tags: np.ndarray, unseen: list[str], **settings: object) -> np.ndarray:
    import fasttext

    heads = ("".join(f"__label__{code} " for code in np.flatnonzero(row)) for row in tags)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text(
            peers.shuffled([head + text for head, text in zip(heads, peers.tokenise(texts), strict=True)]),
            "utf-8",
        )
        model = fasttext.train_supervised(
            str(path), loss="ova", dim=50, bucket=500_000, thread=12, verbose=0, **settings
        )
    scores = np.zeros((len(unseen), tags.shape[1]))
    for row, (labels, probabilities) in enumerate(
        zip(*model.predict(peers.tokenise(unseen), k=-1), strict=True)
    ):
        scores[row, [int(label.removeprefix("__label__")) for label in labels]] = probabilities
    return scores


def tuned(choices: list[Peer], texts: list[str], tags: np.ndarray, unseen: list[str]) -> np.ndarray:
    """The answers of the choice, at the cut, that has the best micro-F1 on texts held out."""
    fit_texts, check_texts, fit_tags, check_tags = train_test_split(
        texts, tags, test_size=0.2, random_state=0
    )
    trials = []
    for peer in choices:
        scores = peer(fit_texts, fit_tags, check_texts)
        for cut in np.quantile(scores, 1 - check_tags.mean() * np.linspace(0.6, 1.6, 21)):
            trials.append((f1_score(check_tags, scores > cut, average="micro"), cut, peer))
    _, cut, peer = max(trials, key=lambda trial: trial[0])
    return peer(texts, tags, unseen) > cut


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="*", default=["reuters", "goemotions"])
    parser.add_argument("--split", default="test")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.corpora:
        train, test = corpora.records(name, "train"), corpora.records(name, arguments.split)
        texts, unseen = ([row["text"] for row in rows] for rows in (train, test))
        binarizer = MultiLabelBinarizer().fit(row["labels"] for row in train + test)
        tags, truth = (binarizer.transform(row["labels"] for row in rows) for rows in (train, test))
        start = time.perf_counter()
        tagger = fastsent.MultiLabelClassifier().fit(texts, tags)
        print(
            f"{name}: fit {time.perf_counter() - start:.1f} s, {tagger.model_.info()['bytes'] / 1e6:.1f} MB"
        )
        answers = {"fastsent": tagger.predict(unseen)}
        if not arguments.no_peers:
            answers["TF-IDF + LinearSVC"] = tuned(
                [partial(svm_scores, longest=n) for n in (1, 2)], texts, tags, unseen
            )
            answers["fastText"] = tuned(
                [partial(fasttext_scores, **each) for each in FASTTEXT_GRID], texts, tags, unseen
            )
        for system, given in answers.items():
            micro, macro = (
                f1_score(truth, given, average=mean, zero_division=0) for mean in ("micro", "macro")
            )
            print(f"{name}, {system}: micro-F1 {micro:.4f}, macro-F1 {macro:.4f}", flush=True)


if __name__ == "__main__":
    main()
