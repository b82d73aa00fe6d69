"""Balanced accuracy from 100 and 1,000 labels, with and without word vectors: the mean of five stratified draws.

python -m benchmarks.few_labels [--labels N ...] [--pool N] [--encoder] [CORPUS ...]

With --encoder, a sentence encoder with logistic regression stands beside them; that needs torch and transformers.
The script uses only names that 0.1.0 has too, so that release can be measured on the same draws.
"""

import argparse
from collections.abc import Callable

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split

import fastsent

from . import corpora, encoder

CORPORA = [
    "senticomments-sr-orig",
    "parlasent-bcs",
    "rt-s",
    "goemotions-sentiment",
    "senti4sd",
    "20newsgroups",
]
N_DRAWS = 5

System = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from training rows and test rows to the answers


def classifier(texts: np.ndarray, labels: np.ndarray, **settings: object) -> System:
    def answer(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        fitted = fastsent.Classifier(class_weight="balanced", n_jobs=1, **settings).fit(
            texts[train], labels[train]
        )
        return fitted.predict(texts[test])

    return answer


def encoded(texts: np.ndarray, labels: np.ndarray) -> System:
    vectors, learner = encoder.encode(texts.tolist()), encoder.learner(class_weight="balanced")
    return lambda train, test: learner.fit(vectors[train], labels[train]).predict(vectors[test])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--labels", nargs="+", type=int, default=[100, 1000])
    parser.add_argument(
        "--pool", type=int, default=3400, help="texts of each corpus; those not drawn are the test"
    )
    parser.add_argument("--encoder", action="store_true")
    arguments = parser.parse_args()
    means: dict[tuple[int, str], list[float]] = {}
    for name in arguments.corpora:
        whole = (corpora.load_polarity if name.startswith("senticomments") else corpora.load)(name)
        pool = np.random.default_rng(0).permutation(len(whole[0]))[: arguments.pool]
        texts, labels = np.array(whole[0], object)[pool], np.array(whole[1])[pool]
        systems = {"default": classifier(texts, labels)}
        if "word_vectors" in fastsent.Classifier().get_params():
            systems["no vectors"] = classifier(texts, labels, word_vectors=None)
        if arguments.encoder:
            systems["encoder"] = encoded(texts, labels)
        for n_labels in arguments.labels:
            rows = np.arange(len(pool))
            draws = [
                train_test_split(rows, train_size=n_labels, stratify=labels, random_state=seed)
                for seed in range(N_DRAWS)
            ]
            for title, system in systems.items():
                scores = [balanced_accuracy_score(labels[test], system(train, test)) for train, test in draws]
                means.setdefault((n_labels, title), []).append(mean := 100 * np.mean(scores))
                print(f"{name}, {n_labels:,} labels, {title}: {mean:.1f}", flush=True)
    for (n_labels, title), scores in means.items():
        print(f"Mean, {n_labels:,} labels, {title}: {np.mean(scores):.2f}")


if __name__ == "__main__":
    main()
