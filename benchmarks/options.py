"""Time each way of answering and of training beside the plain one, in Python and from file to file.

    python -m benchmarks.options [answers] [training]

All text is generated, and nothing was tuned on it. A cell is the CPU time, also as a multiple of the first row's.
"""

import contextlib
import sys
import tempfile
from functools import partial

import numpy as np
import pyarrow as pa

import fastsent

from .commands import command, seconds
from .generated import generate

N_MANY = 100  # classes or tags


def tagged(n_texts, n_words):
    """Two texts in one, with both their labels."""
    texts, labels = generate(n_texts, n_words // 2, N_MANY)
    others = np.random.default_rng(0).permutation(n_texts).tolist()
    pairs = list(enumerate(others))
    return [f"{texts[a]} {texts[b]}" for a, b in pairs], [sorted({labels[a], labels[b]}) for a, b in pairs]


def print_table(title, columns, repeats):
    """`columns` has, under each heading, a function that yields each row's name and work."""
    rows = {}
    for works in columns.values():
        for name, work in works():
            rows.setdefault(name, []).append(seconds(work, repeats))
    first = next(iter(rows.values()))
    print(f"\n| {title} | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name, times in rows.items():
        cells = (f"{1e3 * own:,.1f} ms, {own / plain:.1f}×" for own, plain in zip(times, first, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def calls(models, texts):
    model, many, tags = models.values()
    for kind, column in {"a list": texts, "Arrow": pa.array(texts)}.items():
        yield f"`classify` of {kind}", partial(model.classify, column)
        yield f"`min_probability`, {kind}", partial(model.classify, column, min_probability=0.8)
        yield f"`top`, {kind}", partial(model.top, column)
        yield f"`rate`, {kind}", partial(model.rate, column)
        yield f"`overview`, {kind}", partial(fastsent.overview, column, model)
    yield f"{N_MANY} classes", partial(many.classify, texts)
    yield f"`top` of {N_MANY} classes", partial(many.top, texts)
    yield f"{N_MANY} tags", partial(tags.classify, texts)


def commands(models, texts):
    for name, model in models.items():
        model.save(f"{name}.model")
    fastsent.write_table({"title": [text[:20] for text in texts], "text": texts}, "in.csv")
    for options in (
        "-m plain.model",
        "-m plain.model --text title --text text",
        "-m plain.model --min-probability 0.8",
        "-m plain.model --top 3",
        "-m plain.model --rate",
        "-m many.model",
        "-m many.model --top 3",
        "-m tags.model",
    ):
        yield f"`classify {options}`", partial(command, f"classify in.csv -o out.csv {options}".split())
    yield "`overview -m plain.model`", partial(command, "overview in.csv -m plain.model -o out.html".split())


def answers():
    texts, labels = generate(6000, 16, 3)
    models = {
        "plain": fastsent.Classifier().fit(texts, [int(label[-1]) for label in labels]).model_,
        "many": fastsent.Classifier().fit(*generate(6000, 16, N_MANY)).model_,
        "tags": fastsent.MultiLabelClassifier().fit(*tagged(6000, 16)).model_,
    }
    sizes = {"100 tweets": (100, 16), "100,000 tweets": (100_000, 16), "4,000 reviews": (4000, 400)}
    corpora = {name: generate(*size, 3, seed=1)[0] for name, size in sizes.items()}
    for title, works in {"Call": calls, "Command, CSV to CSV": commands}.items():
        print_table(title, {name: partial(works, models, texts) for name, texts in corpora.items()}, 3)


def fits(n_texts, n_words):
    texts, labels = generate(n_texts, n_words, 3)
    start = fastsent.Classifier().fit(*generate(n_texts, n_words, 3, seed=1)).model_
    for name, settings in {
        "`fit`": {},
        "`word_vectors=None`": {"word_vectors": None},
        "`scoring`": {"scoring": "f1_macro"},
        "`min_precision`": {"min_precision": 0.9},
        "`start_from`": {"start_from": start},
    }.items():
        yield name, partial(fastsent.Classifier(**settings).fit, texts, labels)
    sentiments = fastsent.load().classes[[int(label[-1]) for label in labels]]
    yield '`start_from="default"`', partial(fastsent.Classifier(start_from="default").fit, texts, sentiments)
    yield f"{N_MANY} tags", partial(fastsent.MultiLabelClassifier().fit, *tagged(n_texts, n_words))
    yield "`distil`", partial(fastsent.distil, texts, start.probabilities(texts), start.classes)
    validate = partial(
        fastsent.cross_validate, fastsent.Classifier(), texts, labels, folds=3, repeats=1, n_jobs=1
    )
    yield "`cross_validate`, three folds", validate
    yield "The same with `learning_curve`", partial(validate, learning_curve=True)


def training():
    sizes = {"200 tweets": (200, 16), "10,000 tweets": (10_000, 16), "1,000 reviews": (1000, 400)}
    print_table("Training", {name: partial(fits, *size) for name, size in sizes.items()}, 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part in answers, training:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
