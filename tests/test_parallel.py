import threading
import time

import pytest

from tagseg import parallel, progress
from tagseg.errors import BatchError, TagSegError, stop
from tagseg.parallel import MEMORY, behind, checkpoint, each
from tagseg.progress import Cancelled, TimeLeft, silent


def run(work, items, **options):
    return each(work, items, **{"stage": "", "progress": silent, "failed": stop} | options)


@pytest.fixture(autouse=True)
def many_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 24)


def test_every_core_works():
    together = threading.Barrier(24, timeout=10)
    assert [item for item, _ in run(lambda item: together.wait(), range(48))] == list(range(48))


@pytest.mark.parametrize(("size", "most"), [(MEMORY // 3, 3), (2 * MEMORY, 1)])
def test_memory_bounds_the_items_in_hand(size, most):
    together, held = threading.Barrier(most, timeout=10), set()

    def work(item):
        held.add(item)
        if item < most:
            together.wait()
        return len(held)

    for item, count in run(work, range(12), memory=lambda item: size):
        assert count <= most
        held.remove(item)


def test_only_a_files_own_error_is_skipped():
    def work(item):
        raise (TagSegError if item < 2 else BatchError)("no")

    skipped = []
    with pytest.raises(BatchError):
        list(run(work, range(5), failed=lambda item, error: skipped.append(item)))
    assert skipped == [0, 1]


def test_work_in_hand_stops_with_its_batch():
    started, stopped = threading.Event(), threading.Event()

    def endless(item):
        started.set()
        try:
            for _ in range(1000):
                checkpoint()
                time.sleep(0.01)
        except Cancelled:
            stopped.set()

    def cancel(*_):
        if started.is_set():
            raise Cancelled

    with pytest.raises(Cancelled):
        list(run(endless, [0], progress=cancel))
    assert stopped.wait(5)


def test_work_behind_a_batch_finishes_what_it_took_on():
    def interrupted():
        yield from range(5)
        raise KeyboardInterrupt

    done = []
    with pytest.raises(KeyboardInterrupt):
        list(behind(lambda x: time.sleep(0.02) or done.append(x), interrupted(), failed=stop, memory=int))
    assert sorted(done) == list(range(5))


def test_the_time_left_follows_each_stages_pace(monkeypatch):
    left = TimeLeft()

    def at(seconds, *report):
        monkeypatch.setattr(progress.time, "monotonic", lambda: seconds)
        return left(*report)

    assert [at(0, "a", 0, 1001), at(50, "a", 1, 1001), at(51, "a", 2, 1001)] == ["", "", ""]
    assert at(55, "b", 1, 3) == ""
    assert at(60, "a", 3, 1001) == "1 h 23 min left"
    assert at(150, "a", 101, 1001) == "15 min left"
    assert at(1040, "a", 991, 1001) == "10 s left"
    assert at(1050, "a", 1001, 1001) == ""
