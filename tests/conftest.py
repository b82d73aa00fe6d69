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
