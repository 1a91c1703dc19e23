"""The parts beneath the window, each alone."""

import sys
import threading
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tagseg.errors import TagSegError
from tagseg.project import Snapshot, edits
from tagseg_app import system_libraries
from tagseg_app.actions import commands
from tagseg_app.current.cache import ByteCache
from tagseg_app.folder.tally import Tally
from tagseg_app.jobs import Jobs, Lane
from tagseg_app.launch import launch
from tagseg_app.tools.brush import brush
from tagseg_app.tools.gesture import Surface

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the check is for Linux")


def test_a_retired_jobs_result_is_dropped_and_the_next_arrives_on_the_gui_thread(qtbot):
    jobs, results, started, release = Jobs(), [], threading.Event(), threading.Event()

    def record(result):
        results.append((result, threading.current_thread()))

    jobs.start(Lane.MODEL, lambda task: (started.set(), release.wait(10)), record, record)
    started.wait(10)
    jobs.start(Lane.MODEL, lambda task: "new", record, record)
    release.set()
    qtbot.waitUntil(lambda: bool(results))
    jobs.shut_down()
    assert results == [("new", threading.main_thread())]


def test_no_key_has_two_commands():
    assert Counter(key for command in commands() for key in command.keys).most_common(1)[0][1] == 1


def test_the_cache_drops_the_least_recently_used():
    cache = ByteCache(10)
    cache.put("a", 1, 4)
    cache.put("b", 2, 4)
    cache.get("a")
    cache.put("c", 3, 4)
    assert [key in cache for key in "abc"] == [True, False, True]


def test_a_fast_stroke_from_outside_the_picture_leaves_no_gaps():
    strokes, commits = np.zeros((20, 30), np.uint16), []
    gesture = brush(Surface(strokes, lambda box: None, lambda *edit: commits.append(edit), 7, 3), (5.5, -40))
    gesture.extend((5.5, 90))
    gesture.finish()
    ((origin, where, value),) = commits
    assert (origin, where.shape, value) == ((4, 0), (3, 30), 7)
    assert where.all()
    assert strokes.sum() == 7 * 90


@linux_only
def test_the_library_that_is_really_missing_is_named(monkeypatch):
    report = """
        libxcb-cursor.so.0 => /lib/libxcb-cursor.so.0 (0x00007f)
        libxcb-icccm.so.4 => not found
        libxkbcommon-x11.so.0 => not found
        libEGL.so.1 => not found
    """
    monkeypatch.setattr(system_libraries, "_loader_report", lambda platform: report)
    with pytest.raises(TagSegError, match=r"apt install libegl1 libxcb-icccm4 libxkbcommon-x11-0$"):
        launch(None)


@linux_only
def test_having_no_display_is_explained(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(TagSegError, match="no display"):
        launch(None)


def test_launch_shows_the_folder_and_the_notice(user, project_folder):
    seen = []

    def look_and_close():
        (window,) = (each for each in QApplication.topLevelWidgets() if each.isVisible())
        seen.extend([window.windowTitle(), *window.banners.messages.values()])
        user.windows.append(window)
        window.close()

    QTimer.singleShot(0, look_and_close)
    assert launch(project_folder, notice="These are composed.") == 0
    assert seen == ["images - TagSeg", "These are composed."]


def test_the_window_fits_a_small_screen_at_scale_one_and_a_half(user, project_folder):
    user.start(project_folder)
    assert user.window.minimumSizeHint().width() <= 1366 / 1.5
    assert user.window.minimumSizeHint().height() <= 720 / 1.5


def test_the_tally_follows_edits_and_their_undoing():
    snapshot = Snapshot()
    tally = Tally(snapshot)

    def play(edit):
        nonlocal snapshot
        snapshot = edit.applied_to(snapshot)
        tally.follow(edit)
        assert vars(tally) == vars(Tally(snapshot))
        return +tally.tags, tally.tagged, tally.accepted

    assert play(edits.import_tags(snapshot, {"a": ["x", "y"], "b": ["x"]})) == ({1: 2, 2: 1}, 2, 0)
    assert play(edits.accept(snapshot, "c", np.ones((2, 2), np.uint16))) == ({1: 2, 2: 1}, 2, 1)
    assert play(deletion := edits.delete_class(snapshot, 1)) == ({2: 1}, 1, 1)
    assert play(deletion.inverse()) == ({1: 2, 2: 1}, 2, 1)
