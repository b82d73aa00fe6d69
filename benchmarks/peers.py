"""The other classifiers, behind one interface. fastText and Vowpal Wabbit get their text already tokenised."""

import random
import re
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")


def tokenise(texts: list[str]) -> list[str]:
    return [" ".join(TOKEN.findall(text.lower())) for text in texts]


def tfidf_svm() -> Pipeline:
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(random_state=0))


def shuffled(lines: list[str]) -> str:
    """Both learn online, so a corpus sorted by label would ruin them."""
    return "\n".join(random.Random(0).sample(lines, len(lines))) + "\n"


class FastText:
    def __init__(self, texts: list[str], labels: list[str], folder: Path, **settings: object) -> None:
        import fasttext

        self.classes = sorted(set(labels))
        lines = [
            f"__label__{self.classes.index(y)} {x}" for x, y in zip(tokenise(texts), labels, strict=True)
        ]
        (folder / "fasttext.txt").write_text(shuffled(lines), "utf-8")
        # With fewer than eleven threads, training leaves part of the input matrix uninitialised.
        settings = {
            "dim": 10,
            "wordNgrams": 2,
            "epoch": 25,
            "lr": 0.5,
            "thread": 12,
            "verbose": 0,
            **settings,
        }
        self.model = fasttext.train_supervised(str(folder / "fasttext.txt"), **settings)

    def labels(self, predictions: tuple) -> list[str]:
        return [self.classes[int(label.removeprefix("__label__"))] for (label,) in predictions[0]]


class VowpalWabbit:
    """Reads a file, with one thread parsing and one scoring."""

    def __init__(self, texts: list[str], labels: list[str], folder: Path) -> None:
        self.classes, self.folder = sorted(set(labels)), folder
        is_binary = len(self.classes) == 2
        self.codes = ["-1", "1"] if is_binary else [str(code + 1) for code in range(len(self.classes))]
        tags = dict(zip(self.classes, self.codes, strict=True))
        lines = [f"{tags[label]} {line}" for line, label in zip(self.lines(texts), labels, strict=True)]
        (folder / "train.vw").write_text(shuffled(lines), "utf-8")
        task = ["--binary"] if is_binary else ["--oaa", len(self.classes)]
        learning = [
            "--loss_function",
            "logistic",
            "--ngram",
            2,
            "-b",
            22,
            "--passes",
            5,
            "--holdout_off",
            "-c",
            "-k",
        ]
        self.run("-d", folder / "train.vw", "-f", folder / "model.vw", *task, *learning)

    @staticmethod
    def lines(texts: list[str]) -> list[str]:
        return ["| " + line.replace(":", "COLON").replace("|", "PIPE") for line in tokenise(texts)]

    @staticmethod
    def run(*arguments: object) -> None:
        from vowpalwabbit import Workspace

        Workspace(arg_list=["--quiet", *map(str, arguments)]).finish()

    def write(self, texts: list[str]) -> None:
        (self.folder / "test.vw").write_text("".join(line + "\n" for line in self.lines(texts)), "utf-8")

    def predict(self) -> None:
        self.run(
            "-t", "-i", self.folder / "model.vw", "-d", self.folder / "test.vw", "-p", self.folder / "out.vw"
        )

    def labels(self, _: None) -> list[str]:
        return [self.classes[self.codes.index(code)] for code in (self.folder / "out.vw").read_text().split()]
