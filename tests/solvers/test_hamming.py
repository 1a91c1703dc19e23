import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tagseg.errors import TagSegError
from tagseg.solvers.hamming import hamming_distances, nearest_codes, pack


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("length", [3, 64, 65, 300])
def test_search_agrees_with_comparing_every_bit(length, weighted):
    rng = np.random.default_rng(length)
    bits = rng.random((900, length)) < 0.5
    bits[5] = ~bits[400]
    weights = rng.integers(1, 9, length) / 8 if weighted else None
    expected = (bits != bits[400]) @ (weights if weighted else np.ones(length))
    codes = pack(np.asfortranarray(bits))
    assert_allclose(hamming_distances(codes[400], codes, weights=weights), expected)
    for count in (1, 17, 900, 5000):
        found = nearest_codes(codes[400], codes, count, weights=weights)
        assert_array_equal(found.indices, np.argsort(expected, kind="stable")[:count])
        assert_allclose(found.distances, expected[found.indices])


def test_an_empty_collection_has_no_neighbours():
    assert not len(nearest_codes(pack([1, 0]), pack(np.zeros((0, 2))), 3).indices)


def test_codes_must_be_packed_and_fit():
    bits = np.eye(70, dtype=bool)
    for query, codes in [(bits[0], bits), (pack(bits[0, :9]), pack(bits))]:
        with pytest.raises(TagSegError, match="packed"):
            hamming_distances(query, codes)
    with pytest.raises(TagSegError, match="9 weights"):
        hamming_distances(pack(bits[0]), pack(bits), weights=np.ones(9))
