"""`fastsent balance` and `fastsent agreement`."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fastsent.cli import main
from fastsent.data import read_table, write_table

REVIEWS = {
    "id": ["001", "002", "003", "004", "005", "006", "007"],
    "Review": ["Loš film.", "Sjajan film.", "Baš dobar.", "Može da prođe.", "Užas!", "Solidan je.", "Onako."],
    "Site": ["blog", "portal", "blog", "blog", "portal", "blog", "portal"],
    "Rating": ["2", "9", "9,5", "6", "0", "7/10", "5"],
}
LABELS = (
    "id,text,first,second\n1,A fine film,1,1\n2,So dull,2,2\n3,Not bad,1,2\n4,No good,2,2\n5,Who knows,NA,1\n"
)


@pytest.fixture(autouse=True)
def _in_a_folder_with_reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(REVIEWS, "reviews.csv")


def balanced(*arguments):
    assert main(["balance", *arguments, "-o", "out.jsonl"]) == 0
    return read_table("out.jsonl").to_pydict()


def lay_out(files):
    for name in files:
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text("Neki tekst.", encoding="utf-8")


@pytest.mark.parametrize("name", ["in.csv", "in.tsv.gz", "in.jsonl", "in.parquet", "in.xlsx"])
def test_a_table_keeps_its_columns_and_gains_labels(name, capsys):
    write_table(REVIEWS, name)
    kept = {column: [cells[row] for row in (0, 2, 3)] for column, cells in REVIEWS.items()}
    assert balanced(name, "--unpaired", "left.csv") == kept | {"label": ["negative", "positive", "neutral"]}
    assert read_table("left.csv")["id"].to_pylist() == ["005"]
    report = capsys.readouterr().err
    assert "text from column 'Review', score from column 'Rating', source from column 'Site'" in report
    assert "No partner was left for 1 of the smallest class: 1 scored 1." in report


def test_json_lines_keep_their_own_keys_and_types():
    lines = [
        '{"id":1, "text":"Loš film.", "rating":2}',
        '{"id":"b", "text":"Baš dobar.", "rating":9.0, "x":true}',
    ]
    Path("in.jsonl").write_text("\n".join([*lines, '{"text": "Fin film.", "rating": 7}']), encoding="utf-8")
    assert main(["balance", "in.jsonl", "-o", "out.jsonl", "--unpaired", "left.csv"]) == 0
    assert Path("out.jsonl").read_text(encoding="utf-8").splitlines() == [
        f'{line[:-1]}, "label": "{label}"}}'
        for line, label in zip(lines, ["negative", "positive"], strict=True)
    ]
    assert read_table("left.csv").column_names == ["id", "text", "rating", "x", "label"]


@pytest.mark.parametrize("outputs", [["no/out.csv", "left.csv"], ["out.csv", "no/left.csv"]])
def test_both_outputs_appear_or_neither(outputs):
    assert main(["balance", "reviews.csv", "-o", outputs[0], "--unpaired", outputs[1]]) == 1
    assert [path.name for path in Path().iterdir()] == ["reviews.csv"]


def test_options_choose_the_classes_and_the_criteria():
    assert balanced("reviews.csv", "--classes", "negative, positive")["id"] == ["001", "003"]
    assert balanced("reviews.csv", "--classes", "negative,positive", "--no-source")["id"] == ["001", "002"]
    assert len(balanced("reviews.csv", "--method", "random")["id"]) == 6


def test_a_source_can_rate_out_of_five():
    Path("in.csv").write_text(
        "text;blog;ocena\nloš je;a;1+\nsjajan je;a;5\ndobar je;a;4\ndobar je;b;8\n", "utf-8"
    )
    assert balanced("in.csv", "--source", "blog", "--scale", "a=5")["ocena"] == ["1+", "4"]


@pytest.mark.filterwarnings("default:Empty texts")
def test_labels_alone_are_enough(capsys):
    Path("in.csv").write_text("text,mood\nso very dull,down\nfine,up\na fine film, UP\n,up\nfine one,up\n")
    assert balanced("in.csv", "--quiet") == {"text": ["so very dull", "a fine film"], "mood": ["down", " UP"]}
    report = capsys.readouterr().err
    assert "Empty texts are left out: 1, starting with text 4" in report
    assert "Vocabulary" not in report


@pytest.mark.parametrize("layout", ["{site}/{score}/a.txt", "{score}/{site}/a.txt"])
def test_folders_by_site_and_score(layout):
    found = [("yc.rs", 2), ("yc.rs", 9), ("2kokice.com", 9), ("2kokice.com", 10)]
    lay_out([".DS_Store", *(layout.format(site=site, score=score) for site, score in found)])
    kept = balanced("in")
    assert (kept["source"], kept["score"], kept["label"]) == (
        ["yc.rs"] * 2,
        ["2", "9"],
        ["negative", "positive"],
    )


@pytest.mark.parametrize("ending", ["parquet", "csv", "jsonl", "xlsx"])
def test_parquet_from_polars(ending):
    import polars as pl

    frame = pl.DataFrame(REVIEWS).with_columns(
        pl.col("Site").cast(pl.Categorical),
        pl.col("Rating").cast(pl.Enum(REVIEWS["Rating"])),
        tags=pl.concat_list("id"),
        meta=pl.struct("id"),
    )
    frame.write_parquet("polars.parquet")
    pq.write_table(pa.table(frame.cast({"Site": str, "Rating": str})), "views.parquet")
    for name in ("polars.parquet", "views.parquet"):
        assert main(["balance", name, "-o", f"out.{ending}"]) == 0
        kept = read_table(f"out.{ending}").to_pydict()
        assert (kept["id"], kept["Site"]) == (["001", "003", "004"], ["blog"] * 3)


def test_several_files_joined_texts_nested_keys_and_a_map_of_ratings():
    def record(title, body, stars, split="train"):
        return json.dumps({"title": title, "data": {"body": body, "stars": stars}, "split": split}) + "\n"

    Path("a.jsonl").write_text(
        record("Dull", "one two three", 1) + record("So so", "a b", 3) + record("Fine", "a", 5)
    )
    Path("b.jsonl").write_text(record("Fine", "a b c", 5, "test") + record("=A fine old", "film", 4))
    command = "balance a.jsonl b.jsonl --text title --text data.body --label data.stars --where split=train"
    assert (
        main([*command.split(), "--label-map=1..2=bad,3=,4..5=good", "--no-formula-guard", "-o", "out.csv"])
        == 0
    )
    kept = read_table("out.csv", unguard=False).to_pydict()
    assert (kept["title"], kept["label"]) == (["Dull", "=A fine old"], ["bad", "good"])


def test_a_map_without_labels_is_for_the_scores():
    write_table({"text": ["so dull", "so fine", "so so"], "stars": [1, 4, 3]}, "stars.csv")
    assert balanced("stars.csv", "--label-map", "1..2=bad,3=,4..5=good")["label"] == ["bad", "good"]


def test_one_level_of_folders_is_classes():
    lay_out(["0/a.txt", "1/a.txt", "1/b.txt"])
    assert balanced("in")["file"] == ["0/a.txt", "1/a.txt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("reviews.csv -o reviews.csv", "would overwrite the input"),
        ("reviews.csv --unpaired reviews.csv", "would overwrite the input"),
        ("reviews.csv --unpaired out.csv -o ./out.csv", "two outputs"),
        ("reviews.csv --source blog", "--source blog does not name one column"),
        ("reviews.csv --source site --score 3", "cannot serve twice"),
        ("reviews.csv --scale 5", "'9' (text 2) is above its scale of 5"),
        ("reviews.csv --scale 5 --scale blog=10", "covers every source"),
        ("reviews.csv --score site", "'blog' (text 1) is not understood"),
        ("stars.csv", "--scale 5 or --scale 10"),
        ("stars.csv --scale 10 -o out.csv", "two classes or more"),
        ("far.csv -o out.csv", "no text has a partner of the inverse score"),
        ("lists.parquet", "lists or objects"),
        ("lists.parquet --text id", "'id' does not hold texts"),
        ("in", "a/notes.txt is in no score's folder"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(arguments, message, capsys):
    write_table({"text": ["so dull", "so fine"], "stars": [1, 4]}, "stars.csv")
    write_table({"text": ["so dull", "so fine"], "stars": [1, 7]}, "far.csv")
    write_table({"id": [1, 2], "text": ["dull", "fine"], "score": [[1], [9]]}, "lists.parquet")
    lay_out(["a/2/a.txt", "a/9/a.txt", "a/notes.txt"])
    assert main(["balance", *arguments.split()]) == 1
    output, error = capsys.readouterr()
    (line,) = (line for line in error.splitlines() if ": reading " not in line)
    assert (output, message in line, Path("out.csv").exists()) == ("", True, False)
    assert read_table("reviews.csv").to_pydict() == REVIEWS


def agreed(capsys, *arguments):
    assert main(["agreement", *map(str, arguments)]) == 0
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("first_column", ["id", "", "nr"])
def test_annotators_are_found_among_other_columns(first_column, capsys):
    Path("labels.csv").write_text(first_column + LABELS.removeprefix("id"))
    lines = agreed(capsys, "labels.csv")
    assert lines[0] == "Items: 5; annotators: 2; distinct labels: 2; missing labels: 1"
    assert "first / second 4 0.750 0.500 -0.235 to 1.000 moderate" in lines
    assert "1 / 2 1 100.0%" in lines
    assert lines[-1].endswith("'text'")


def test_annotators_and_missing_labels_can_be_named(capsys):
    Path("labels.csv").write_text(LABELS)
    lines = agreed(capsys, "labels.csv", "--annotators", "Second,3", "--missing", "")
    assert any(line.startswith("second / first 5 0.600") for line in lines)


def test_an_annotator_of_few_items_is_not_taken_for_an_id(capsys):
    Path("labels.csv").write_text("text,first,second\nA fine film,up,up\nSo dull,down,up\n")
    assert any(line.startswith("first / second 2 0.500") for line in agreed(capsys, "labels.csv"))


VOTES = {"ana": "up down up down up up", "bo": "up down NA down up -", "cy": "up down up down up up"}


@pytest.mark.parametrize(
    "others",
    [
        {"why": "NA irony unclear NA irony NA"},
        {"why": "- - - - irony -"},
        {"why": "up irony unclear spam irony NA"},
        {"why": "NA NA NA NA NA NA"},
        {"ana_note": "irony NA NA spam NA NA", "Notes 2": "irony NA spam NA NA NA"},
    ],
    ids=str,
)
def test_notes_are_no_annotator(others, capsys):
    write_table({name: cells.split() for name, cells in VOTES.items()}, "plain.csv")
    write_table({name: cells.split() for name, cells in (VOTES | others).items()}, "noted.jsonl")
    plain = agreed(capsys, "plain.csv")
    assert "annotators: 3" in plain[0]
    assert agreed(capsys, "noted.jsonl")[:-2] == plain


def test_an_annotator_with_a_label_of_their_own_counts(capsys):
    votes = VOTES | {"di": "up down mixed mixed mixed mixed"}
    write_table({name: cells.split() for name, cells in votes.items()}, "labels.csv")
    assert "annotators: 4" in agreed(capsys, "labels.csv")[0]


def test_a_column_that_shares_only_some_labels_is_asked_about(capsys):
    votes = VOTES | {"di": "up dole dole dole up dole"}
    write_table({name: cells.split() for name, cells in votes.items()}, "labels.csv")
    assert main(["agreement", "labels.csv"]) == 1
    assert "column 'di' shares only some of its labels" in capsys.readouterr().err


def test_two_sets_of_labels_are_not_mixed(capsys):
    votes = VOTES | {"ana_sure": "yes no yes yes no no", "bo_sure": "no no yes yes no no"}
    write_table({name: cells.split() for name, cells in votes.items()}, "labels.csv")
    assert main(["agreement", "labels.csv"]) == 1
    assert "['ana_sure', 'bo_sure'] another; name the annotators" in capsys.readouterr().err


def test_agreement_of_nested_votes_in_several_files_after_a_map(capsys):
    for name, votes in {"a.jsonl": [(1, 2), (5, 4)], "b.jsonl": [(2, 1), (4, 3), (4, 5), (5, 5)]}.items():
        Path(name).write_text("".join(json.dumps({"votes": {"x": x, "y": y}}) + "\n" for x, y in votes))
    assert main("agreement a.jsonl b.jsonl --label-map 1..2=low,3=,4..5=high".split()) == 0
    output, said = capsys.readouterr()
    assert "votes.x / votes.y 5 1.000 1.000" in " ".join(output.split())
    assert "'votes.x' + 'votes.y'" in said


def test_a_table_without_annotators_is_refused(capsys):
    assert main(["agreement", "reviews.csv"]) == 1
    assert "--annotators" in capsys.readouterr().err


def test_the_senticomments_verification_set_is_read_as_published(shared, capsys):
    from sklearn.metrics import cohen_kappa_score

    path = shared("files/SentiComments.SR.verif.movies.txt")
    rows = [line.split("\t")[:2] for line in path.read_text("utf-8").replace("\ufeff", "").splitlines()]
    lines = agreed(capsys, path)
    assert lines[0] == "Items: 464; annotators: 6; distinct labels: 10; missing labels: 0"
    assert lines[4].split()[5] == f"{cohen_kappa_score(*zip(*rows, strict=True)):.3f}"


def test_agreement_passes_over_lists_and_objects(tmp_path, capsys):
    path = tmp_path / "labels.jsonl"
    path.write_text('{"a": "x", "b": "x", "meta": {"n": 1}}\n{"a": "y", "b": "y"}\n')
    assert main(["agreement", str(path)]) == 0
    assert "Columns not compared: 'meta'" in capsys.readouterr().out


@pytest.mark.parametrize("labels", [[["pos"], ["neg"]], [{"pos": 1, "neg": 0}, {"pos": 0, "neg": 1}]])
def test_one_label_in_a_list_or_an_object_is_a_class(labels):
    write_table({"text": ["so fine", "so dull", "so good"], "cats": [*labels, labels[0]]}, "a.jsonl")
    assert main(["balance", "a.jsonl", "-o", "out.csv"]) == 0
    assert len(read_table("out.csv")) == 2


@pytest.mark.parametrize(
    ("command", "columns", "message"),
    [
        ("balance", {"text": ["a b", "c d"], "label": [0, 1], "answer": ["accept", "reject"]}, "--where"),
        ("agreement", {"a": [0, 1, 1], "b": [0, 1, 0], "gold_label": [0, 1, 1]}, "'gold_label' may not be"),
        ("agreement", {"annotator": [1, 2, 1, 2], "label": [1, 1, 2, 2]}, "a row for each label given"),
    ],
)
def test_a_column_that_is_no_ones_label_is_not_counted(command, columns, message, capsys):
    write_table(columns, "a.csv")
    assert main([command, "a.csv"]) == 1
    assert message in capsys.readouterr().err


def test_a_second_sheet_does_not_silently_replace_the_first(capsys):
    with pytest.raises(SystemExit):
        main(["balance", "a.xlsx", "--sheet", "May", "--sheet", "June"])
    assert "--sheet takes one name" in capsys.readouterr().err
