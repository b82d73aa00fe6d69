"""Balanced accuracy from 100 and 1,000 labels, with and without word vectors: the mean of five stratified draws.

python -m benchmarks.few_labels [--labels N ...] [--encoder] [CORPUS ...]

With --encoder, a sentence encoder with logistic regression stands beside them; that needs sentence-transformers.
The script uses only names that 0.1.0 has too, so that release can be measured on the same draws.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split

import fastsent

from . import corpora

CORPORA = [
    "senticomments-sr-orig",
    "parlasent-bcs",
    "rt-s",
    "goemotions-sentiment",
    "senti4sd",
    "20newsgroups",
]
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
N_DRAWS = 5

System = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from training rows and test rows to the answers


def classifier(texts: np.ndarray, labels: np.ndarray, **settings: object) -> System:
    def answer(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        fitted = fastsent.Classifier(class_weight="balanced", n_jobs=1, **settings).fit(
            texts[train], labels[train]
        )
        return fitted.predict(texts[test])

    return answer


def encoder(texts: np.ndarray, labels: np.ndarray) -> System:
    """Every text is encoded once, on one thread, and that is timed beside fastsent's scoring of the same texts."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    network, model = (
        SentenceTransformer(ENCODER),
        fastsent.Classifier().fit(texts[:1000], labels[:1000]).model_,
    )
    start = time.process_time()
    vectors = network.encode(texts.tolist(), normalize_embeddings=True)
    middle = time.process_time()
    model.classify(texts.tolist(), n_jobs=1)
    theirs, ours = len(texts) / (middle - start), len(texts) / (time.process_time() - middle)
    print(f"Texts a second: encoder {theirs:,.0f}, fastsent {ours:,.0f}")
    learner = LogisticRegression(C=3, class_weight="balanced", max_iter=1000)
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
            systems["encoder"] = encoder(texts, labels)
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
