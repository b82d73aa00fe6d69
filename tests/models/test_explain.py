import re
import subprocess
import sys

import pytest
from hypothesis import given

import fastsent
from benchmarks.generated import generate
from fastsent.cli import main
from tests.features.test_features import TEXTS


@given(text=TEXTS)
def test_contributions_are_the_texts_own_and_add_up_to_the_score(model, text):
    explanation = model.explain(text)
    assert explanation.score == pytest.approx(model.scores([text]).max(), abs=1e-5)
    assert explanation.score == pytest.approx(
        explanation.bias + sum(c.weight for c in explanation.contributions)
    )
    assert all(c.text == text[c.start : c.end] != "" for c in explanation.contributions)
    assert "".join(piece for piece, _ in explanation.highlights()) == text
    assert explanation.predicted == model.classify([text])[0]


@pytest.mark.parametrize("n_classes", [2, 12])
@pytest.mark.parametrize("options", [{}, {"values": "log", "tokenizer": "weka", "ngram_range": (1, 3)}])
def test_any_class_of_any_model_can_be_explained(n_classes, options):
    model = fastsent.Classifier(**options).fit(*generate(120, 30, n_classes)).model_
    (text,), _ = generate(1, 600, seed=1)
    (scores,) = model.scores([text])
    for label, score in zip(model.classes, [-scores, scores] if n_classes == 2 else scores, strict=True):
        assert model.explain(text, label).score == pytest.approx(score, abs=1e-5)


def test_spans_follow_the_source_through_respelling():
    model = fastsent.Classifier(language="serbian").fit(["ljubav đak", "mržnja"] * 2, ["+", "-"] * 2).model_
    explanation = model.explain("\ufeff日 ЉУ\xadБАВ  Đaaak mrz\u030cnja", "+")
    assert [c.text for c in explanation.contributions] == [
        "ЉУ\xadБАВ",
        "ЉУ\xadБАВ  Đaaak",
        "Đaaak",
        "mrz\u030cnja",
    ]
    assert [c.weight > 0 for c in explanation.contributions] == [True, True, True, False]


def test_text_stays_text_in_a_notebook():
    model = fastsent.Classifier().fit(["<b> good", "bad"], ["<i>", "x"]).model_
    page = model.explain("<script>alert(1)</script> <b> good")._repr_html_()
    assert "<script" not in page
    assert "<i>" not in page
    assert "&lt;i&gt;" in page


def test_the_command_names_the_line_and_flag_for_another_encoding():
    def explain(*options):
        command = [sys.executable, "-m", "fastsent", "explain", *options]
        return subprocess.run(command, input="film\nodličan".encode("windows-1250"), capture_output=True)

    assert re.search(b"line 2.*--encoding", explain().stderr)
    assert "  odličan\n" in explain("--encoding", "windows-1250").stdout.decode()


def test_wrong_arguments_are_named(model):
    with pytest.raises(TypeError, match="one str"):
        model.explain(["text"])
    with pytest.raises(ValueError, match="'negative', 'neutral', 'positive'"):
        model.explain("text", "good")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_command_lists_contributions_and_colours_only_a_terminal(is_terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert main(["explain", "--top", "2", "Kraj je užasan \x1b[2J"]) == 0
    printed = capsys.readouterr().out
    summary, *rows = printed.splitlines()[is_terminal:]
    assert summary.startswith("negative: score")
    assert rows[0].endswith("  užasan")
    assert sum(float(row.split()[0]) for row in rows) == pytest.approx(float(summary.split()[2]), abs=0.003)
    assert ("\x1b[30;48;5;75m" in printed) == is_terminal
    assert "\x1b[2J" not in printed
