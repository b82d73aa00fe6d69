"""Save one of each thing that users keep, with its answers, for the tests beside this file to open for good.

Run it once for each release, with that release installed and from outside the source tree:

    python tests/released/make.py tests/released/0.1.0

The files of a release are never made again.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

import fastsent

WORDS = {
    "bad": ["awful", "užasan", "dosadan", "boring :(", "not good", "nikad dobar", "#fail"],
    "good": ["great", "odličan", "сјајан", "lovely 😀", "nije loš", "never dull", "<b>wow</b>"],
    "so-so": ["average", "prosečan", "okay", "onako 3/5", "hardly new", "bez utiska", "www.a.rs/x"],
}
SUBJECTS = ["film", "gluma", "the plot", "kraj", "@ana", "music"]
LABELS = [label for label, words in WORDS.items() for _ in words for _ in SUBJECTS]
TEXTS = [f"{subject} {word}!" for words in WORDS.values() for word in words for subject in SUBJECTS]
PROBES = [
    "",
    "qqzx",
    "Odličan film, ali je kraj dosadan.",
    "НИЈЕ ЛОШ, gluma je sjajna 😀😀",
    "The plot isn’t great; never boring, hardly awful, without music.",
    "nikad odličan, bez dosadan, nimalo užasan",
    "@ana <b>great</b> &amp; #fail **awful** [okay](https://www.a.rs/x?good=1) ana@a.rs 4821937",
    "great great great film film onako 3/5 :( soooo",
    "nicht gut, kein schöner Film; walking walked",
    "average kraj " * 40 + "užasan",
]


def things():
    """By name. Classifiers are also saved as model files."""
    stemmer = fastsent.Stemmer("stage longest shortest-stem=3\n: s ed ing an", name="mine")
    language = fastsent.Language(
        "mine", negations=["nicht", "nije"], letters={"k": "g"}, diacritics={"ö": "oe"}, stemmer=stemmer
    )
    rows = [row for row, label in enumerate(LABELS) if label != "so-so"]
    two = [TEXTS[row] for row in rows], [LABELS[row] == "good" for row in rows]
    three, many = (TEXTS, LABELS), (TEXTS, [row // len(SUBJECTS) // 2 for row in range(len(TEXTS))])
    own = {"language": language, "values": "log", "negation": "punctuation", "ngram_range": (1, 3)}
    result = fastsent.cross_validate(fastsent.Classifier(), *three, folds=2, repeats=2, n_jobs=1)
    other = fastsent.cross_validate(fastsent.Classifier("mnb"), *three, folds=2, repeats=2, n_jobs=1)
    dense = fastsent.Classifier(language="both").fit(*three)
    return {
        "classifier-dense": dense,
        "classifier-two": fastsent.Classifier(language="serbian").fit(*two),
        "classifier-sparse": fastsent.Classifier(language="english").fit(*many),
        "classifier-own-language": fastsent.Classifier("lr", **own).fit(*three),
        "classifier-preset": fastsent.Classifier.preset("serbmr-2c").fit(*two),
        "classifier-unfitted": fastsent.Classifier(language="both", negation=2),
        "vectorizer": fastsent.Vectorizer(language="both").fit(TEXTS),
        "vectorizer-own-language": fastsent.Vectorizer(**own, normalize="mean").fit(TEXTS),
        "vectorizer-hashing": fastsent.Vectorizer(n_features=64),
        "vectorizer-unfitted": fastsent.Vectorizer(language="both", negation=2),
        "nbsvm": fastsent.NBSVM().fit(*matrix()),
        "nbsvm-unfitted": fastsent.NBSVM(beta=0.5),
        "model": dense.model_,
        "explanation": dense.model_.explain(PROBES[2]),
        "stemmer": stemmer,
        "language": language,
        "folds": fastsent.Folds(3),
        "result": result,
        "result-fixed-split": fastsent.evaluate(dense, test=(PROBES[2:8], LABELS[::21])),
        "comparison": fastsent.compare(result, other),
        "tuning": fastsent.tune(*three, steps={"negation": [0, 1]}, algorithms=["mnb"], folds=2, n_jobs=1),
    }


def matrix():
    cells = np.arange(24 * 5).reshape(24, 5)
    return cells**2 % 7, [f"class{row % 7 % 3}" for row in range(24)]


def answers(thing):
    """What a user would ask of it, as plain values."""
    kind = type(thing).__name__
    is_fitted = any(name.endswith("_") for name in getattr(thing, "__dict__", ()))
    found = {}
    if kind in ("Classifier", "Vectorizer", "NBSVM"):
        found["parameters"] = {name: repr(value) for name, value in thing.get_params().items()}
    if kind == "Classifier" and is_fitted:
        coef = thing.coef_.toarray() if hasattr(thing.coef_, "toarray") else thing.coef_
        found |= {
            "model": answers(thing.model_),
            "predict": thing.predict(PROBES),
            "predict_proba": thing.predict_proba(PROBES),
            "decision_function": thing.decision_function(PROBES),
            "top_features": list(thing.top_features(3).items()),
            "fitted": [thing.classes_, thing.language_, thing.settings_, thing.intercept_, coef[:, :5]],
        }
    elif kind == "Vectorizer":
        rows = (thing if is_fitted else thing.fit(TEXTS)).transform(PROBES).toarray()
        names = thing.get_feature_names_out()
        found["transform"] = [[[names[column], row[column]] for column in row.nonzero()[0]] for row in rows]
    elif kind == "NBSVM" and is_fitted:
        found |= {"predict": thing.predict(matrix()[0]), "margins": thing.decision_function(matrix()[0])}
    elif kind == "Model":
        found = {
            name: getattr(thing, name)(PROBES) for name in ("classify", "predict", "scores", "probabilities")
        }
        found |= {"classes": thing.classes, "explain": answers(thing.explain(PROBES[2]))}
    elif kind == "Explanation":
        found = {name: getattr(thing, name) for name in ("predicted", "label", "score", "contributions")}
    elif kind == "Stemmer":
        found = {"name": thing.name, "stems": fastsent.stem(PROBES[8].split(), thing)}
    elif kind == "Language":
        found = {"name": thing.name, "features": fastsent.Vectorizer(language=thing).fit(PROBES[8:9])}
        found["features"] = found["features"].get_feature_names_out()
    elif kind == "Folds":
        found = {"splits": len(list(thing.split(TEXTS, LABELS)))}
    elif kind == "Result":
        found = {**thing.to_dict(), "mistakes": thing.mistakes(), "prints": bool(str(thing))}
        del found["format"]
    elif kind == "Comparison":
        found = {**vars(thing), "prints": bool(str(thing))}
    elif kind == "Tuning":
        found = {"winner": thing.winner, "means": [step.mean for step in thing.trail]}
        found |= {"best": thing.best.decision_function(PROBES), "prints": bool(str(thing))}
    return json.loads(json.dumps(found, default=lambda array: array.tolist()))


def main(folder):
    folder = Path(folder)
    folder.mkdir()
    found = {}
    for name, thing in things().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing))
        if hasattr(thing, "model_"):
            thing.save(folder / f"{name}.model")
        if name == "result":
            thing.to_json(folder / "result.json")
        found[name] = answers(thing)
    (folder / "answers.json").write_text(json.dumps(found), "ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
