import random

import pytest

from scripts.fuzz_files import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_the_first_cases_of_each_fuzzer_pass(name):
    once = TARGETS[name]()
    for seed in range(100):
        once(random.Random(seed))
