import numpy as np
import pytest

from tagseg.arrays import unit
from tagseg.solvers.hierarchy import gaussian, linear, prune_between_classes, select_in_stages
from tagseg.solvers.prototypes import select_prototypes


@pytest.mark.parametrize("kernel", [linear, gaussian])
def test_stages_come_close_to_one_program_over_everything(kernel):
    rng = np.random.default_rng(0)
    clusters = rng.integers(12, size=2000)
    vectors = unit(np.eye(20)[clusters] + rng.normal(0, 0.05, (2000, 20))).astype(np.float32)
    found = select_in_stages(vectors, 8.0, kernel=kernel)
    assert np.array_equal(clusters[found], clusters)
    cost = (1 - kernel((vectors * vectors[found]).sum(axis=1))).sum() + 8 * len(set(found))
    assert cost < 1.1 * select_prototypes(kernel(vectors @ vectors.T), 8.0).lower_bound


def test_stages_end_even_when_nothing_is_alike():
    assert len(select_in_stages(np.eye(700, dtype=np.float32), 0.3)) == 700


def test_pruning_drops_what_classes_share_but_empties_none():
    vectors = unit(np.array([[1, 0, 0], [0, 1, 0], [1, 0.1, 0], [0, 0, 1], [0, 0.05, 1], [0, 0.2, 1.0]]))
    kept = prune_between_classes(vectors @ vectors.T, np.array([0, 0, 1, 1, 2, 2]))
    assert kept.tolist() == [False, True, True, False, False, True]
