import gzip

import pytest

from fastsent.cli import main
from fastsent.data import WRITE_FORMATS, read_table, write_table

LINES = '=Odlična  gluma,\t"9/10"\n\nГлумци\0\u2028:(\n'
STEMS = '=odličn  glum,\t"9/10"\n\nglumc\0\u2028:(\n'


@pytest.mark.parametrize("text", [LINES, LINES.replace("\n", "\r\n"), "\ufeff" + LINES[:-1]])
def test_lines_keep_all_but_their_words(pipe, capsys, block_size, text):
    pipe(text.encode())
    assert main(["stem"]) == 0
    assert capsys.readouterr().out == STEMS


def test_lines_go_to_a_file(save, tmp_path, block_size):
    assert main(["stem", str(save("in.txt", LINES)), "-o", str(tmp_path / "out.txt.gz")]) == 0
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()).decode() == STEMS


def test_an_empty_input_gives_an_empty_output(pipe, capsys):
    pipe(b"")
    assert (main(["stem"]), capsys.readouterr().out) == (0, "")


def test_a_table_keeps_its_other_columns(save, capsys):
    assert (
        main(["stem", str(save("in.csv", 'id;Text;label\n007;"Nisam, gledali";Dobra\n')), "-s", "milosevic"])
        == 0
    )
    assert capsys.readouterr().out == 'id,Text,label\n007,"NE_jesam, gled",Dobra\n'


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_every_table_format(tmp_path, format):
    source, output = str(tmp_path / f"in.{format}"), str(tmp_path / "out.parquet")
    write_table({"id": ["a", "b"], "text": ["Dobra gluma", None]}, source)
    assert main(["stem", source, "-o", output]) == 0
    assert read_table(output)["text"].to_pylist() == ["dobr glum", read_table(source)["text"][1].as_py()]


def test_a_file_of_rules(save, capsys):
    text, rules = str(save("in.txt", "Walking dogs\n")), save("rules.txt", "stage longest\n: s ing\n")
    assert main(["stem", text, "-s", str(rules)]) == 0
    assert capsys.readouterr().out == "walk dog\n"
    for output in text, str(rules):
        assert main(["stem", text, "-s", str(rules), "-o", output]) == 1
        assert "would overwrite" in capsys.readouterr().err
    assert main(["stem", text, "-s", str(save("bad.txt", "stage longest\ns ing\n"))]) == 1
    assert "bad.txt, line 2" in capsys.readouterr().err


def test_another_encoding_is_named_and_then_read(save, capsys):
    path = str(save("in.txt", "film\nodličnog đaka\n".encode("cp1250")))
    assert main(["stem", path]) == 1
    assert "line 2" in capsys.readouterr().err
    assert main(["stem", path, "--encoding", "windows-1250"]) == 0
    assert capsys.readouterr().out == "film\nodličn đak\n"


def test_json_objects_keep_their_keys_and_types(save, capsys, block_size):
    lines = '{"id": 1, "text": "%s", "n": 1}\n{}\n{"id": "a", "text": null, "n": 2.5, "tags": ["č"]}\n'
    assert main(["stem", str(save("a.jsonl", lines % "Dobra gluma"))]) == 0
    assert capsys.readouterr().out == lines % "dobr glum"
