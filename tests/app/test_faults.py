"""Errors that nothing catches."""

import logging
import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from tagseg.errors import TagSegError
from tagseg_app.faults import Faults
from tagseg_app.jobs import Lane
from tagseg_app.launch import launch


def fail(*ignored):
    raise KeyError("<b>lost</b>")


@contextmanager
def catching(user):
    user.monkeypatch.setattr(logging.getLogger("tagseg_app"), "propagate", False)  # these are meant
    faults = Faults()
    faults.window = user.window
    with faults.catching():
        yield


def dialogs(user):
    return [box for box in user.window.findChildren(QMessageBox) if box.isVisible()]


@pytest.fixture
def opened(monkeypatch):
    folders = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: folders.append(url.toLocalFile()))
    return folders


@pytest.mark.parametrize(
    "provoke",
    [
        lambda window: QTimer.singleShot(0, fail),
        lambda window: window.jobs.start(Lane.TOOL, fail, print, lambda error: None),
        lambda window: threading.Thread(target=fail).start(),
    ],
    ids=["slot", "job", "thread"],
)
def test_a_fault_shows_a_dialog_that_leads_to_the_log(user, logs, opened, provoke):
    user.start()
    with catching(user):
        provoke(user.window)
        user.wait(lambda: dialogs(user))
    [box] = dialogs(user)
    assert "KeyError: '<b>lost</b>'" in box.text()
    assert str(logs / "tagseg.log") in box.text()
    assert "in fail" in (logs / "tagseg.log").read_text()
    user.click(next(button for button in box.buttons() if "folder" in button.text()))
    assert opened == [logs.as_posix()]


def test_a_storm_of_faults_is_one_dialog_and_then_a_banner(user, logs):
    user.start()
    with catching(user):
        for action in [fail] * 20 + [lambda: 1 / 0]:
            QTimer.singleShot(0, action)
        user.wait(lambda: dialogs(user))
        user.qtbot.wait(20)
        [box] = dialogs(user)
        box.close()
        QTimer.singleShot(0, fail)
        user.wait(lambda: "went wrong again" in user.messages)
    assert not dialogs(user)
    assert (logs / "tagseg.log").read_text().count("Unexpected error") == 2


@pytest.mark.parametrize(("disk_is_full", "fate"), [(False, "work is saved"), (True, "work is not saved")])
def test_the_dialog_says_whether_the_work_is_saved(user, tagged_folder, disk_is_full, fate):
    def refuse(*ignored):
        raise TagSegError("The disk is full.")

    if disk_is_full:
        user.monkeypatch.setattr("tagseg.project.database.create", refuse)
    user.start(tagged_folder.images, settle=False)
    user.add_classes("cow")
    project = user.work.document.project
    user.wait(lambda: project.is_saved or project.save_error)
    with catching(user):
        QTimer.singleShot(0, fail)
        user.wait(lambda: dialogs(user))
    assert fate in dialogs(user)[0].text()


def test_a_window_that_cannot_start_says_so(user, logs):
    user.monkeypatch.setattr("tagseg_app.window.Window", fail)
    shown = user.answer("Close")
    assert launch(None) == 1
    assert "could not start" in shown[0]
    assert "in fail" in (logs / "tagseg.log").read_text()


def test_help_opens_the_log_folder(user, logs, opened):
    user.start()
    user.menu("log")
    assert opened == [logs.as_posix()]
    assert logs.is_dir()
