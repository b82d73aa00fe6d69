"""Fuzzing targets for the file parsers; `scripts.fuzz` runs them.

A generated file must give back its records, or where it may be ambiguous, one of our own errors. A mutated
one must give records or such an error. Whatever is read must come out of `classify_file` unchanged.
"""

import csv
import faulthandler
import gzip
import io
import json
import random
import re
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import pyarrow as pa

import fastsent
from fastsent.data._casting import as_text
from fastsent.data._objects import find_objects
from fastsent.data._source import SAMPLE_BYTES

WORDS = "good awful film nije loš Одличан 10 it's wow! why? 😀".split()
MARKS = [*"\"\"'',,;|\t \\%{}?=@-\n\n\r\0\x1f\x85\u2028\ufeff", '""', "\r\n", "\\n", "Comment", "date"]
LABELS = [["pos", "neg"], ["1", "0", "-1"], ["very good", "bad"]]
NAMES = [{"text": "Text", "label": "label", "id": "id"}, {"text": "said", "label": "mood", "id": "no"}]


class Case(NamedTuple):
    name: str
    content: str
    rows: list[list[Any]]
    is_plain: bool = True  # whether it would be wrong to refuse it
    width: int | None = None  # how many of its columns `rows` has, if not all


def _text(chance: random.Random, banned: str = "") -> str:
    pieces = [chance.choice(WORDS) + " " for _ in range(chance.choice([1, 1, 2, 5, 9]))]
    while chance.random() < 0.4:
        pieces.insert(chance.randint(0, len(pieces)), chance.choice(MARKS))
    return "".join(piece for piece in pieces if not set(piece) & set(banned)).strip(" \ufeff")


def _table(chance: random.Random, roles: list[str], banned: str = "") -> list[list[str]]:
    labels = chance.choice(LABELS)
    rows = [
        {"id": f"{n:03}", "text": _text(chance, banned), "label": chance.choice(labels)}
        for n in range(chance.choice([6, 12, 30]))
    ]
    if chance.random() < 0.3 and not labels[0].isdigit():
        chance.choice(rows[:3])["label"] = "rare"
    return [[row[role] for role in roles] for row in rows]


def _delimited(chance: random.Random) -> Case:
    roles = chance.choice([["text"], ["text", "label"], ["text", "label"], ["id", "text", "label"]])
    chance.shuffle(roles)
    separator, end = chance.choice(",;\t|" if roles[1:] else ","), chance.choice(["\n", "\r\n"])
    rows, names = _table(chance, roles), chance.choice([*NAMES, None])
    title = [["Export of May"], []][: chance.choice([0, 0, 1 + (len(roles) == 1), 2])] if names else []
    written = [*title, *([[names[role] for role in roles]] if names else []), *rows]
    if chance.random() < 0.3:
        written.insert(len(written) - (below := chance.randrange(len(rows))), [])
        rows[len(rows) - below : len(rows) - below] = [] if roles[1:] else [[""]]
    quoting: Any = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    lines = [io.StringIO() for _ in written]
    for line, row in zip(lines, written, strict=True):  # only its default line end has both CR and LF quoted
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(row)
    content = "".join(line.getvalue()[:-2] + end for line in lines)
    is_plain = names is NAMES[0] and (len(roles) > 1 or not title)
    return Case("a.tsv" if separator == "\t" else "a.csv", content, rows, is_plain)


def _arff(chance: random.Random) -> Case:
    def written(value: str) -> str:
        if value.isalnum() and chance.random() < 0.5:
            return value
        quote = chance.choice("'\"")
        escaped = re.sub(rf"[\\{quote}%]", r"\\\g<0>", value)
        return quote + escaped.replace("\n", "\\n").replace("\r", "\\r") + quote

    roles = chance.sample(["id", "text", "label"], 3)
    rows, separator = _table(chance, roles), chance.choice([",", ", ", " , ", "\t"])
    lines = ["@relation r", *(f"@ATTRIBUTE {written(role)} string" for role in roles), "@data"]
    lines += [
        separator.join(map(written, row)) + chance.choice(["", "", " % it's, a note", ",{2}", ","])
        for row in rows
    ]
    lines.insert(chance.randrange(len(lines)), chance.choice(["", "% a 'note"]))
    return Case(chance.choice(["a.arff", "a"]), chance.choice(["\n", "\r\n"]).join(lines), rows)


def _lines(chance: random.Random) -> Case:
    rows, end = _table(chance, ["label", "text"], "\r\n"), chance.choice(["\n", "\r\n", "\r"])
    if chance.random() < 0.5:
        return Case("a.txt", "".join(text + end for _, text in rows), [row[1:] for row in rows])
    rows = [[label, text.strip()] for label, text in rows]  # a label with a space is written as two
    form = chance.choice(["__label__{0} {1}", "{1}\t__label__{0}"])
    return Case(
        "a.txt", end.join(form.format(label.replace(" ", " __label__"), text) for label, text in rows), rows
    )


def _json(chance: random.Random) -> Case:
    rows, end = _table(chance, ["label", "text"]), chance.choice(["\n", "\r\n", "\r"])
    odd = [
        None,
        1,
        -0.5e-9,
        2**70,
        -(2**63),
        True,
        "",
        [1, [None]],
        {"a": {"č": "\\u"}},
        float("nan"),
        "\ud800",
    ]
    objects = [
        {"label": label, "text": text, chance.choice("xy"): chance.choice(odd)} for label, text in rows
    ]
    is_ascii = chance.random() < 0.5 or any("\ud800" in each.values() for each in objects)
    encode = partial(json.dumps, ensure_ascii=is_ascii, indent=chance.choice([None, None, 1]))
    content = encode(objects) if chance.random() < 0.4 else end.join(map(encode, objects))
    return Case(chance.choice(["a.jsonl", "a.json", "a"]), content, rows, width=2)


def _scanner() -> Callable[[random.Random], None]:
    """The compiled JSON scanner accepts exactly the objects that the standard library does, with its values."""

    def once(chance: random.Random) -> None:
        record = {
            _text(chance): chance.choice([_text(chance), 10, -1.5e-7, None, [True, {"a": "\n"}]])
            for _ in "ab"
        }
        data = json.dumps([record], ensure_ascii=chance.random() < 0.5).encode()
        data = _mutated(data, chance) if chance.random() < 0.8 else data
        cut = chance.randint(0, len(data))
        try:
            runs = list(find_objects(filter(None, [data[:cut], data[cut:]])))
        except ValueError:
            runs = None
        try:
            expected = json.loads(data.decode())
        except RecursionError:
            return
        except ValueError:  # it reads one value, and the scanner any number
            for run in runs or []:
                list(map(json.loads, run.as_written().to_pylist()))
            return
        expected = expected if isinstance(expected, list) else [expected]
        if not all(isinstance(each, dict) for each in expected):
            assert runs is None, data
            return
        assert runs is not None or data.count(b"[") + data.count(b"{") > 500, data
        found = [
            {key: run.column(key, pa.json_())[row].as_py() for key in run.kinds()}
            for run in runs or []
            for row in range(len(run))
        ]
        for ours, theirs in zip(found, expected, strict=runs is not None):
            for key, value in theirs.items():
                if not re.search("[\ud800-\udfff]", key):
                    assert repr(json.loads(ours[key] or "null")) == repr(value), data

    return once


def _mutated(data: bytes, chance: random.Random) -> bytes:
    from scripts.fuzz import mutated

    for _ in range(chance.randint(1, 4)):
        at, start = chance.randint(0, len(data)), chance.randint(0, len(data))
        new = chance.choice([b"", chance.choice(MARKS).encode(), data[start : start + 20]])
        data = data[:at] + new * chance.choice([1, 1, 1, 3, 400]) + data[at + chance.choice([0, 1, 9, 999]) :]
    return mutated(data, chance) if chance.random() < 0.2 else data


def _is_ours(error: BaseException) -> bool:
    """Whether an error was worded by a `raise` of ours, and not just given the file's name by the reader."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    if frame.name == "_naming_errors" and error.__context__:
        return _is_ours(error.__context__)
    return "fastsent" in frame.filename and str(frame.line).startswith("raise ")


def _check(case: Case, data: bytes, is_mutant: bool, folder: Path, chance: random.Random) -> None:
    (source := folder / case.name).write_bytes(data)
    target = folder / chance.choice(["out.csv", "out.tsv"])
    try:
        table = fastsent.read_table(source, unguard=False)
        rows = [[cell or "" for cell in row] for row in zip(*(as_text(c).to_pylist() for c in table.columns))]  # noqa: B905
        assert is_mutant or [row[: case.width] for row in rows] == case.rows, (rows, case.rows)
        fastsent.classify_file(
            source, target, n_jobs=1, unguard=False, **({"text": 1} if table.num_columns > 1 else {})
        )
    except ValueError as error:
        if not _is_ours(error) or (case.is_plain and not is_mutant):
            raise
        return
    with open(target, encoding="utf-8", newline="") as file:
        out = list(csv.reader(file, delimiter="," if target.suffix == ".csv" else "\t", strict=True))
    with patch("fastsent.data._source.SAMPLE_BYTES", SAMPLE_BYTES):  # a short one could end inside the header
        assert fastsent.read_table(target, header=True).num_rows == len(rows) or is_mutant
    for old, new in zip([table.column_names, *rows], out, strict=True):
        for before, after in zip(old, new[:-2], strict=True):
            assert after == before or (after == "'" + before and re.search(r"[=+\-@\t\r]", before)), (
                old,
                new,
            )


def _target(generate: Callable[[random.Random], Case]) -> Callable[[random.Random], None]:
    def once(chance: random.Random) -> None:
        case, is_mutant = generate(chance), chance.random() < 0.5
        data = (chance.choice(["", "", "\ufeff"]) + case.content).encode()
        data = _mutated(data, chance) if is_mutant else data
        data = gzip.compress(data, 1) if chance.random() < 0.05 else data
        # Small blocks put their ends everywhere. A short sample leaves the rest to arrive as a large file's does.
        block = max(chance.choice([40, 200, 1 << 16]), len(data) // 50, data.find(b"\n") + 1)
        sample = chance.choice([100, SAMPLE_BYTES]) if case.is_plain else SAMPLE_BYTES
        faulthandler.dump_traceback_later(60, exit=True, file=2)
        try:
            with (
                patch.multiple("fastsent.data._source", BLOCK_BYTES=block, SAMPLE_BYTES=sample),
                patch("os.fsync", int),
                tempfile.TemporaryDirectory() as folder,
            ):
                _check(case, data, is_mutant, Path(folder), chance)
        except Exception as error:
            error.add_note(f"{case.name}: {data!r}")
            raise
        finally:
            faulthandler.cancel_dump_traceback_later()

    return once


TARGETS = {
    "delimited": partial(_target, _delimited),
    "arff": partial(_target, _arff),
    "lines": partial(_target, _lines),
    "json": partial(_target, _json),
    "scanner": _scanner,
}
