import pytest

import fastsent
from fastsent.cli import main

ROWS = [
    ("where is my parcel", 0.9),
    ("the parcel is late", 0.8),
    ("my card was charged", 0.2),
    ("charged", 0.1),
]
NO_VECTORS = ["--set", "word_vectors=None"]
pytestmark = pytest.mark.filterwarnings("ignore:Left out 1 record")


def lines(header, pattern):
    return header + "".join(pattern.format(text, chance, round(1 - chance, 1)) for text, chance in ROWS)


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.csv", lines("text,probability,probability_late,probability_bill\n", "{},0.5,{},{}\n"), []),
        ("a.csv", lines("id;Review;late;bill\n", "7;{};{};{}\n").replace(".", ",") + "8;Declined;;\n", []),
        (
            "a.jsonl",
            lines("", '{{"text": "{}", "s": {{"a": {}, "b": {}}}}}\n'),
            ["--probability", "late=s.a", "--probability", "bill=s.b"],
        ),
    ],
)
def test_the_command_gives_the_functions_model(save, tmp_path, name, content, flags):
    assert main(["distil", str(save(name, content)), "-o", str(tmp_path / "m"), *flags, *NO_VECTORS]) == 0
    texts, chances = zip(*ROWS, strict=True)
    wanted, model = (
        fastsent.distil(texts, chances, ["bill", "late"], word_vectors=None),
        fastsent.load(tmp_path / "m"),
    )
    assert model.classes.tolist() == ["bill", "late"]
    assert model.probabilities(texts) == pytest.approx(wanted.probabilities(texts), abs=1e-4)


def test_what_classify_writes_can_be_distilled(save, tmp_path):
    source, scored = save("a.csv", "text\nA wonderful film\nqqzx\nAn awful film\n"), str(tmp_path / "b.csv")
    assert main(["classify", str(source), "--probabilities", "-o", scored]) == 0
    assert main(["distil", scored, "-o", str(tmp_path / "m"), *NO_VECTORS]) == 0
    assert fastsent.load(tmp_path / "m").classify(["wonderful", "awful"]).tolist() == ["positive", "negative"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nfine film,1\ndull film,0\n", "--probability CLASS=COLUMN"),
        ("text,p_a,p_b\nfine film,0.5,0.5\ndull film,0.5,high\n", "record 2 has a value that is no number"),
        ("text,p_a,p_b\nfine film,0.5,\n", "record 1 lacks a number"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(save, tmp_path, capsys, content, message):
    assert main(["distil", str(save("a.csv", content)), "-o", str(tmp_path / "m")]) != 0
    assert message in capsys.readouterr().err
    assert not (tmp_path / "m").exists()
