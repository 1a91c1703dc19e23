import os
from unittest.mock import Mock

import numpy as np
import pytest

from tagseg.cache import Sparing, cached, following
from tagseg.errors import BatchError
from tagseg.progress import Cancelled

ARRAYS = {"grid": np.arange(1000, dtype=np.float16).reshape(10, 100), "count": np.array(7)}


def computed(*key):
    """Whether the cache had to compute this key. Either way, its answer must be right."""
    compute = Mock(return_value=ARRAYS)
    found = cached(key, compute)
    assert found.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
    return compute.called


def entries(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def test_each_key_is_computed_once():
    keys = [("a", 1), ("a", 2), ("a", "1"), ("a1",)]
    assert all(computed(*key) for key in keys)
    assert not any(computed(*key) for key in keys)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:1000] + b"damage" + data[1006:],
    ],
    ids=["empty", "cut short", "zeroed", "changed"],
)
def test_a_damaged_entry_is_replaced(cache, damage):
    computed("a")
    (path,) = entries(cache)
    path.write_bytes(damage(path.read_bytes()))
    assert computed("a")
    assert not computed("a")


def test_the_least_recently_used_entries_make_room(cache, monkeypatch):
    for age, key in enumerate("abcd"):
        before = entries(cache)
        computed(key)
        (path,) = set(entries(cache)).difference(before)
        os.utime(path, (age, age))
    budget = 4.6 * path.stat().st_size
    monkeypatch.setenv("TAGSEG_CACHE_GB", str(budget / 1e9))
    computed("a")
    computed("e")
    assert not any(computed(key) for key in "acde")
    assert computed("b")
    for key in range(20):
        computed(key)
        assert sum(path.stat().st_size for path in entries(cache)) <= budget


def test_an_entry_larger_than_the_budget_is_returned_but_not_kept(cache, monkeypatch):
    monkeypatch.setenv("TAGSEG_CACHE_GB", "1e-7")
    assert computed("a")
    assert not entries(cache)


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    # A file in the way, since permissions don't stop root.
    (tmp_path / "file").touch()
    monkeypatch.setenv("TAGSEG_CACHE", str(tmp_path / "file"))
    assert computed("a")
    assert computed("a")


def test_a_full_disk_leaves_no_draft(cache, monkeypatch):
    monkeypatch.setattr(np, "savez", Mock(side_effect=OSError(28, "No space left on device")))
    assert computed("a")
    assert not entries(cache)


@pytest.mark.parametrize("error", [Cancelled, OSError])
def test_a_failed_computation_is_raised_and_not_kept(cache, error):
    with pytest.raises(error):
        cached(("a",), Mock(side_effect=error))
    assert not entries(cache)


def test_a_long_pass_reads_the_cache_and_pushes_nothing_out(cache, monkeypatch):
    monkeypatch.setenv("TAGSEG_CACHE_GB", "0.0001")
    project = range(30)
    assert all(computed(key) for key in project)
    for turn in range(12):
        with following(Sparing()):
            assert not computed(0)
            assert all(computed("batch", turn, key) for key in range(10))
    assert not any(computed(key) for key in project)
    assert not computed("batch", 0, 0)


@pytest.mark.parametrize("text", ["8GB", "1,5", "-1", "nan"])
def test_an_unclear_budget_is_refused(monkeypatch, text):
    computed("a")
    monkeypatch.setenv("TAGSEG_CACHE_GB", text)
    with pytest.raises(BatchError, match="TAGSEG_CACHE_GB"):
        computed("b")
    with pytest.raises(BatchError, match="TAGSEG_CACHE_GB"):
        computed("a")
