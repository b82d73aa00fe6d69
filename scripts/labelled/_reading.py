"""Readers for the files beside this one, whose layout README.md describes."""

import re
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).parent
HEADING = re.compile(r"\[([-\w ]+)\](?: [^\[\]()]*)?")


def headed_lines(name: str) -> Iterator[tuple[str, str]]:
    """Each line of a file, after the heading that it stands under."""
    heading = ""
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if match := HEADING.fullmatch(line):
            heading = match[1]
        elif line:
            yield heading, line


def entries(line: str) -> list[str]:
    """The words and phrases on one line of a word list. Underscores join a phrase, except in a face like ^_^."""
    return [entry if len(entry) <= 3 else entry.replace("_", " ") for entry in line.split()]


def lexicon(name: str) -> dict[str, int]:
    """Grades from -3 to 3 for the words and phrases of "serbian", "english" or "emoji"."""
    lines = headed_lines(f"lexicon/{name}.txt")
    return {entry: int(grade) for grade, line in lines for entry in entries(line)}


def texts(language: str) -> list[tuple[str, str]]:
    """Training texts and their labels, in "serbian" (with Croatian and Bosnian) or "english"."""
    return [(text, label) for label, text in headed_lines(f"texts/{language}.txt")]
