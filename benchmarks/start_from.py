"""The three jobs of `start_from`: weekly updates, adapting a bundled model, and teaching it words.

python -m benchmarks.start_from [--start MODEL] [--draws N] {updates,classes,adapt,teach} [CORPUS ...]
"""

import argparse
import time

import numpy as np

import fastsent

from . import corpora

UPDATED = ["sentfin", "subj", "rt-s", "senti4sd", "serbmr-2c"]
ADAPTED = ["senticomments-sr-corr", "serbmr-2c", "imdb", "mpqa"]  # "default" learnt from none of these
N_WEEKS, MOST_TEXTS = 5, 12_000
WORDS = {
    "positive": ["sick", "goated", "slaps", "brutalan", "ide gas", "kida"],
    "negative": ["mid", "sus", "cheugy", "smaračina", "ladna voda", "touch grass"],
}
FRAMES = ["{}", "Honestly the new one is {}", "{}, if you ask me", "Taj njihov novi je {}"]


def shuffled(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    columns = (corpora.load_polarity if name.startswith("senticomments") else corpora.load)(name)
    texts, labels = np.random.default_rng(seed).permutation(np.array(columns, object), axis=1)
    return texts[:MOST_TEXTS], labels[:MOST_TEXTS]


def updates(name: str, seed: int, changes_classes: bool) -> dict[str, float]:
    """Five weeks of 14% of the corpus each. With `changes_classes`, a fifth of the classes first come in the
    third week, and another fifth are absent from the last two.
    """
    texts, labels = shuffled(name, seed)
    n_trained, classes = len(texts) * 7 // 10, np.unique(labels)
    test, weeks = (texts[n_trained:], labels[n_trained:]), np.array_split(np.arange(n_trained), N_WEEKS)
    if changes_classes:
        missing = [classes[::5]] * 2 + [[]] + [classes[1::5]] * 2
        weeks = [week[~np.isin(labels[week], gone)] for week, gone in zip(weeks, missing, strict=True)]
    rows, model = np.concatenate(weeks), None
    whole = fastsent.Classifier().fit(texts[rows], labels[rows])
    for week in weeks:
        started = time.process_time()
        updated = fastsent.Classifier(start_from=model).fit(texts[week], labels[week])
        model = updated.model_
    return {
        "last update, s": time.process_time() - started,
        "one fit": 100 * whole.score(*test),
        "updates": 100 * updated.score(*test),
        "one fit, MB": whole.model_.info()["bytes"] / 1e6,
        "updates, MB": updated.model_.info()["bytes"] / 1e6,
    }


def adapt(name: str, seed: int, start: fastsent.Model) -> dict[str, float]:
    """Accuracy on the corpus's second half. The start may answer only with the corpus's labels."""
    texts, labels = shuffled(name, seed)
    test, classes = (texts[len(texts) // 2 :], labels[len(texts) // 2 :]), np.unique(labels)
    is_used = np.isin(start.classes, classes)
    probabilities = start.probabilities(test[0])[:, is_used]
    row = {"start": 100 * np.mean(start.classes[is_used][probabilities.argmax(axis=1)] == test[1])}
    for n in 30, 200, 800:
        for title, start_from in ("fresh", None), ("adapted", start):
            classifier = fastsent.Classifier(start_from=start_from).fit(texts[:n], labels[:n])
            row[f"{title} {n}"] = 100 * classifier.score(*test)
    return row


def teach(name: str, start: fastsent.Model) -> dict[str, float]:
    """The share of sentences with a taught word that get its label, and of a corpus's labels that change."""
    words, labels = zip(*((word, label) for label, some in WORDS.items() for word in some), strict=True)
    sentences = [frame.format(word) for frame in FRAMES for word in words]
    taught, others = fastsent.Classifier(start_from=start).fit(words, labels).model_, shuffled(name, 0)[0]
    return {
        "right before": 100 * np.mean(start.classify(sentences) == np.tile(labels, len(FRAMES))),
        "right after": 100 * np.mean(taught.classify(sentences) == np.tile(labels, len(FRAMES))),
        "others changed": 100 * np.mean(taught.classify(others) != start.classify(others)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["updates", "classes", "adapt", "teach"])
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--start", default="default")
    parser.add_argument("--draws", type=int, default=1)
    args = parser.parse_args()
    usual, run = {
        "updates": (UPDATED, lambda name, seed: updates(name, seed, False)),
        "classes": (["banking77", "20newsgroups", "sentfin"], lambda name, seed: updates(name, seed, True)),
        "adapt": (ADAPTED, lambda name, seed: adapt(name, seed, fastsent.load(args.start))),
        "teach": (ADAPTED[:2], lambda name, _: teach(name, fastsent.load(args.start))),
    }[args.job]
    for name in args.corpora or usual:
        rows = [run(name, seed) for seed in range(args.draws)]
        print(
            f"{name}:",
            "; ".join(f"{key} {np.mean([row[key] for row in rows]):.1f}" for key in rows[0]),
            flush=True,
        )


if __name__ == "__main__":
    main()
