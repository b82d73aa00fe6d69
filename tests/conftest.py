import pytest
from hypothesis import settings

from benchmarks.corpora import data_path

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Gives the path of an outside test file, or skips the test."""

    def find(relative):
        return data_path(relative) or pytest.skip(f"needs {relative} in the folder that FASTSENT_DATA names")

    return find
