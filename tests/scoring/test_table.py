"""The weight table: built from keys and weights, and listed again."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from fastsent.scoring.table import build_table, check_table, unpack_table


@pytest.mark.parametrize(("n_keys", "n_scores", "density"), [(0, 1, 1), (500, 3, 1), (500, 40, 0.05)])
def test_unpacking_gives_back_what_was_built(n_keys, n_scores, density):
    random = np.random.default_rng(0)
    keys = np.sort(random.integers(0, 1 << 64, n_keys, np.uint64) | np.uint64(1 << 28))
    norms = random.random(n_keys, np.float32)
    weights = random.random((n_keys, 2 * n_scores), np.float32)
    weights[weights > density] = 0
    order = random.permutation(n_keys)
    table = build_table(
        keys[order], norms[order], weights[order] if density == 1 else csr_array(weights[order])
    )
    check_table(table, n_scores)
    found_keys, found_norms, found_weights = unpack_table(table, n_scores)
    assert np.array_equal(found_keys, keys)
    assert np.array_equal(found_norms, norms)
    assert np.array_equal(found_weights if density == 1 else found_weights.toarray(), weights)


def test_a_table_without_whole_keys_cannot_be_unpacked():
    table = build_table(np.array([1 << 28], np.uint64), np.ones(1), np.ones((1, 2)))
    with pytest.raises(ValueError, match="format 1"):
        unpack_table(table._replace(low_keys=np.empty(0, np.uint32)), 1)
