import contextlib
import os
import sys

import pytest
from hypothesis import settings

import fastsent
from benchmarks.corpora import data_path
from benchmarks.generated import generate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Gives the path of an outside test file, or skips the test."""

    def find(relative):
        return data_path(relative) or pytest.skip(f"needs {relative} in the folder that FASTSENT_DATA names")

    return find


@pytest.fixture(scope="session")
def corpus():
    """300 generated texts in three classes."""
    return generate(300, 30, 3)


@pytest.fixture(scope="session")
def model():
    return fastsent.load("default")


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes exactly as given, and returns the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(params=[2 << 20, 7], ids=["one block", "tiny blocks"])
def block_size(request, monkeypatch):
    monkeypatch.setattr("fastsent.data._source.BLOCK_BYTES", request.param)


@pytest.fixture
def pipe(monkeypatch):
    """Makes standard input a pipe that holds the given bytes."""
    with contextlib.ExitStack() as stack:

        def fill(content):
            reading, writing = os.pipe()
            os.write(writing, content)
            os.close(writing)
            monkeypatch.setattr(sys, "stdin", stack.enter_context(open(reading, encoding="utf-8")))

        yield fill


@pytest.fixture(scope="session")
def tagger():
    """A model of the tags "food" and "staff"."""
    tagged = {"rude waiter": ["staff"], "cold soup": ["food"], "rude waiter and cold soup": ["food", "staff"]}
    tagged["lovely garden"] = []
    texts = [
        f"{text} {word}" for word in "one two three four five six seven eight".split() for text in tagged
    ]
    return fastsent.MultiLabelClassifier(language="english").fit(texts, [*tagged.values()] * 8).model_
