import random
import re

import pytest

import fastsent
from fastsent.cli import main

ROWS = [f"odličan film broj {n},pos\n" for n in range(30)] + [
    f"dosadan film broj {n},neg\n" for n in range(10)
]


def train(path, *arguments):
    return main(["train", str(path), "-o", str(path.with_name("my.model")), *arguments])


def test_the_model_is_the_library_s_and_is_scored_beside_the_baseline(save, tmp_path, capsys):
    path = save("a.csv", "Text,class-att\n" + "".join(ROWS))
    assert train(path) == 0
    out = capsys.readouterr().out
    assert "neg 10, pos 30" in out
    assert "Held-out accuracy: 100.0% on 8 text(s). Majority baseline: 75.0%." in out
    data = fastsent.read_labelled(path)
    fastsent.Classifier().fit(data.texts, data.labels).save(tmp_path / "library.model")
    assert (tmp_path / "my.model").read_bytes() == (tmp_path / "library.model").read_bytes()


def test_copies_of_a_text_do_not_raise_the_score(save, capsys):
    rng = random.Random(0)
    rows = [f"{''.join(rng.choices('abcdefgh', k=9))},{rng.choice('xy')}\n" for _ in range(300)]
    assert train(save("a.csv", "text,label\n" + "".join(rows * 4))) == 0
    assert 30 < float(re.search(r"accuracy: ([\d.]+)", capsys.readouterr().out)[1]) < 70


def test_two_texts_make_a_model_but_no_score(save, tmp_path, capsys):
    assert train(save("a.txt", "__label__a good\n__label__b bad\n" * 9)) == 0
    assert "No held-out score" in capsys.readouterr().out
    assert fastsent.classify(["bad", "good"], tmp_path / "my.model").tolist() == ["b", "a"]


def test_settings_reach_the_classifier(save, tmp_path, capsys):
    settings = [
        "--preset",
        "weka",
        "--algorithm",
        "lr",
        "--set",
        "ngram-range=1,3",
        "--set",
        "lowercase=true",
    ]
    assert train(save("a.csv", "".join(ROWS)), *settings, "--no-score") == 0
    info = fastsent.load(tmp_path / "my.model").info()
    text = info["text"]
    assert (
        info["training"]["algorithm"],
        text["tokenizer"],
        list(text["ngram_range"]),
        text["lowercase"],
    ) == (
        "lr",
        "weka",
        [1, 3],
        True,
    )
    assert "accuracy" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "arguments", "cause"),
    [
        (ROWS[:9], [], "pos"),
        ([*ROWS, "no label,\n"], [], "record 41"),
        (ROWS, ["--label", "text"], "both the text and the label"),
        (ROWS, ["--set", "colour=red"], "colour"),
        (ROWS, ["--set", "C=much"], "C is 'much'"),
        (ROWS, ["--preset", "mine"], "serbmr-2c"),
        (ROWS, ["-o", "a.csv"], "overwrite the input"),
        (ROWS, ["-o", "no/my.model"], "No such file or directory"),
    ],
)
def test_a_mistake_is_one_line_and_saves_nothing(save, tmp_path, monkeypatch, capsys, rows, arguments, cause):
    monkeypatch.chdir(tmp_path)
    path = save("a.csv", "text,label\n" + "".join(rows))
    assert train(path, *arguments) == 1
    (message,) = (line for line in capsys.readouterr().err.splitlines() if ": reading " not in line)
    assert cause in message
    assert list(tmp_path.iterdir()) == [path]


def test_the_model_does_not_replace_the_stemmers_rules(save, capsys):
    rules = save("my.model", "stage longest\n")
    assert train(save("a.csv", "text,label\n" + "".join(ROWS)), "--set", f"stemmer={rules}") == 1
    assert "would overwrite the input" in capsys.readouterr().err
    assert rules.read_text() == "stage longest\n"
