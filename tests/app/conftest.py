import gc
import threading

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QPushButton

from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tagseg_app import preferences
from tagseg_app.finding import suggestions
from tagseg_app.jobs import Lane
from tagseg_app.learning import learner, tumor_learner
from tagseg_app.panels import quality
from tagseg_app.theme import apply_theme
from tagseg_app.window import Window

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 90_000  # the first training waits for numba's compiler
PAUSES = (
    (learner, "DEBOUNCE_MS", 35),
    (tumor_learner, "DEBOUNCE_MS", 35),
    (suggestions, "_PAUSE_MS", 70),
    (quality, "_PAUSE_MS", 120),
)
"""A tenth of the window's waits for a person to stop typing."""


class User:
    """Works the window by mouse and keyboard. Only the system's file dialogs are stood in for."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        self.windows = []

    @property
    def window(self):
        return self.windows[-1]

    @property
    def work(self):
        return self.window.work

    @property
    def snapshot(self):
        return self.work.document.snapshot

    @property
    def messages(self):
        return " ".join(self.window.banners.messages.values())

    def start(self, path=None, *, settle=True):
        self.windows.append(Window())
        self.window.resize(1366, 768)
        self.window.show()
        self.activate()
        if path:
            self.pick(path)
            self.press("Ctrl+O" if path.is_dir() else "Ctrl+Shift+O")
            if settle:
                self.settle()

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        def idle():
            work = self.window._workspace
            calm = not work or (
                all(part.is_idle for part in (work.learner, work.tumors, work.browser.suggestions))
                and work.status.saved.text() != "Saving…"
            )
            return calm and not any(map(self.window.jobs.task, Lane))

        self.wait(idle)

    def press(self, *keys):
        for key in keys:
            stroke = QKeySequence(key)[0]
            self.qtbot.keyClick(
                QApplication.focusWidget() or self.window, stroke.key(), stroke.keyboardModifiers()
            )

    def menu(self, command):
        assert self.window.commands[command].isEnabled()
        self.window.commands[command].trigger()

    def click(self, widget):
        self.qtbot.mouseClick(widget, LEFT)

    def take_offer(self, title):
        def offered():
            buttons = self.window.banners.findChildren(QPushButton)
            return [button for button in buttons if button.text() == title and button.isVisible()]

        self.wait(offered)  # Qt shows a new banner a turn of the event loop later
        self.click(offered()[0])

    def add_classes(self, *names):
        self.click(self.work.classes.name_field)
        for name in names:
            self.qtbot.keyClicks(QApplication.focusWidget(), name)
            self.press("Return")
        self.press("Esc")

    def select(self, *names):
        grid = self.work.grid
        for number, name in enumerate(names):
            centre = grid.visualRect(grid.model().index(self.work.document.shown_rows[name])).center()
            self.qtbot.mouseClick(
                grid.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier if number else NONE, centre
            )

    def on_screen(self, row, column):
        return self.work.stage.canvas.to_screen(column + 0.5, row + 0.5).toPoint()

    def drag(self, *pixels, button=LEFT):
        canvas, points = self.work.stage.canvas, [self.on_screen(*pixel) for pixel in pixels]
        self.qtbot.mousePress(canvas, button, NONE, points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(canvas, point)
        self.qtbot.mouseRelease(canvas, button, NONE, points[-1])

    def color_at(self, row, column):
        shot = self.work.stage.canvas.grab().toImage()
        return shot.pixelColor(self.on_screen(row, column) * shot.devicePixelRatio()).getRgb()[:3]

    def pick(self, path):
        self.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: str(path))
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(path), ""))

    def answer(self, button):
        """Returns the questions, as they come to be asked."""
        asked = []
        self.monkeypatch.setattr(
            QMessageBox,
            "exec",
            lambda box: asked.append(box.text()) or QMessageBox.StandardButton[button].value,
        )
        return asked


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def user(qtbot, themed, monkeypatch, tmp_path, caplog):
    """Fails the test if the window met an unexpected error, or left a thread behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    preferences.put("suggest", False)  # with an empty cache, each test would learn the descriptors' words
    monkeypatch.setenv("TAGSEG_WEIGHTS", str(tmp_path / "no weights here"))
    for module, pause, milliseconds in PAUSES:
        monkeypatch.setattr(module, pause, milliseconds)
    gc.freeze()  # or the collection below would walk every library again
    gc.disable()  # as `launch` does: only this thread may free Qt objects
    before = set(threading.enumerate())
    user = User(qtbot, monkeypatch)
    yield user
    user.answer("Discard")
    for window in user.windows:
        window.close()
        window.deleteLater()
    user.windows.clear()
    qtbot.wait(1)
    gc.collect()
    gc.unfreeze()
    gc.enable()
    ours = ("project", *(lane.name.lower() for lane in Lane))
    assert not [thread for thread in set(threading.enumerate()) - before if thread.name.startswith(ours)]
    assert not [record.exc_text for record in caplog.get_records("call") if record.name.startswith("tagseg")]


@pytest.fixture
def project_folder(tagged_folder):
    create_project(tagged_folder.images, tagged_folder.tags, Settings(features="dct"))
    return tagged_folder.images
