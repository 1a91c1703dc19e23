"""Keys, drops, recent projects, the remembered layout, themes, and what every control must offer."""

import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAccessible, QDragEnterEvent, QDropEvent, QImage, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenuBar,
    QScrollBar,
    QTabBar,
    QWidget,
)

from tagseg.project import SUFFIX, project_file
from tagseg_app import preferences, theme
from tagseg_app.jobs import Jobs, Lane
from tagseg_app.keys.key_sheet import KeySheet
from tagseg_app.keys.keymap import Binding, Keymap


def open_sheet(user):
    user.press("F1")
    sheet = user.window.findChild(KeySheet)
    sheet.activateWindow()
    user.wait(sheet.isActiveWindow)
    return sheet


def rebind(user, search, key):
    sheet = open_sheet(user)
    user.qtbot.keyClicks(sheet.search, search)
    user.click(sheet.recorder)
    sheet.recorder.setFocus()
    user.press(key)
    user.wait(sheet.table.hasFocus)
    sheet.accept()
    user.qtbot.wait(10)
    user.activate()


def drop(user, *paths):
    data, actions = QMimeData(), Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    held = (data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    for event in (QDragEnterEvent(QPointF(9, 9), actions, *held), QDropEvent(QPointF(9, 9), actions, *held)):
        QApplication.sendEvent(user.window, event)
        assert event.dropAction() == Qt.DropAction.CopyAction
    user.settle()


def test_a_new_key_works_shows_in_tips_and_advice_and_is_remembered(user, project_folder):
    user.start(project_folder)
    rebind(user, "least certain next", "Ctrl+J")
    assert "Ctrl+J" in user.window.commands["least_certain"].toolTip()
    assert "Ctrl+J shows the least certain" in user.work.hint.text()
    rebind(user, "next image", "F6")
    user.window.close()
    user.start(project_folder)
    user.press("D", "F6")
    assert user.work.document.current == "01.png"


@pytest.mark.parametrize(("answer", "owner"), [("Cancel", "tool.brush"), ("Yes", "next")])
def test_a_conflict_is_named_and_settled_by_the_user(user, answer, owner):
    user.start()
    asked = user.answer(answer)
    rebind(user, "next image", "B")
    assert asked == ["B is the key for “Brush”. Use it for “Next image” instead?"]
    commands = user.window.commands
    assert [id for id in commands if QKeySequence("B") in commands[id].shortcuts()] == [owner]


def test_the_sheet_finds_a_key_and_resets_them_all(user):
    user.start()
    user.window.keymap.bind("next", [QKeySequence("B")])
    sheet = open_sheet(user)
    user.qtbot.keyClicks(sheet.search, "b")
    assert [id for id, row in sheet.rows.items() if not row.isHidden()] == ["next"]
    user.answer("Yes")
    user.click(sheet.reset)
    assert all(map(user.window.keymap.is_default, sheet.rows))
    assert sheet.rows["tool.brush"].text(1) == "B"


def test_no_default_key_has_two_owners(user):
    user.start()
    keys = [QKeySequence(key).toString() for b in user.window.keymap.bindings.values() for key in b.defaults]
    assert sorted(keys) == sorted(set(keys))


def test_damaged_preferences_give_the_default_keys(user):
    for stored in ("nonsense", {"a": 3, "gone": ["X"]}):
        preferences.put("keys", stored)
        assert Keymap([Binding("a", "", "", ("X",))]).label("a") == "X"


def test_a_held_key_can_be_rebound(user, project_folder):
    user.start(project_folder)
    user.window.keymap.bind("hold.hide", [QKeySequence("F7")])
    overlay, focus = user.work.stage.canvas.overlay, QApplication.focusWidget()
    for key, hides in ((Qt.Key.Key_S, False), (Qt.Key.Key_F7, True)):
        user.qtbot.keyPress(focus, key)
        assert overlay.isVisible() != hides
        user.qtbot.keyRelease(focus, key)
        assert overlay.isVisible()


def test_dropping_an_image_then_tags_then_another_image(user, tagged_folder):
    user.start()
    drop(user, tagged_folder.tags_csv)
    assert "Open the folder of images first" in user.messages
    drop(user, tagged_folder.images / "03.png")
    work = user.work
    assert work.document.current == "03.png"
    work.configure(features="dct")
    user.answer("Yes")
    drop(user, tagged_folder.tags_csv)
    assert "Tagged 10 images" in user.messages
    drop(user, tagged_folder.images / "05.png")
    assert (user.work, work.document.current) == (work, "05.png")


def test_dropping_a_project_then_a_folder_then_a_bank(user, project_folder, tmp_path):
    other = shutil.copytree(project_folder, tmp_path / "other", ignore=shutil.ignore_patterns(f"*{SUFFIX}*"))
    user.start()
    drop(user, project_file(project_folder))
    user.work.learner.bank.save(tmp_path / "bank.npz")
    drop(user, other)
    assert not user.snapshot.classes
    drop(user, tmp_path / "bank.npz")
    assert {each.name for each in user.snapshot.classes.values()} == {"stripes", "dots"}
    assert user.work.learner.bank


def test_a_useless_drop_is_explained_and_the_project_stays_open(user, project_folder, tmp_path):
    user.start(project_folder)
    work = user.work
    drop(user, tmp_path / "notes.pdf")
    assert "notes.pdf: is not a folder" in user.messages
    drop(user, project_folder, tmp_path)
    assert "one thing at a time" in user.messages
    assert user.work is work


def test_recent_projects_reopen_where_they_were_left(user, project_folder, tmp_path):
    (other := tmp_path / "R&D").mkdir()
    user.start(project_folder)
    user.press("D")
    user.window.open(other)
    user.window.close()
    other.rmdir()
    user.start()
    gone, kept = (button for button in user.window.welcome.recent if button.isVisible())
    assert gone.text().startswith("R&&D")
    user.click(gone)
    assert "no such folder" in user.messages
    user.click(kept)
    user.settle()
    assert user.work.document.current == "01.png"
    user.window.recents.menu.actions()[-1].trigger()
    assert not user.window.recents.menu.isEnabled()


def test_the_window_and_its_panels_come_back_as_they_were(user, project_folder):
    user.start(project_folder)
    user.press("F8")
    user.work.columns.moveSplitter(260, 1)
    sizes = user.work.columns.sizes()
    user.window.resize(1366, 600)
    user.window.close()
    user.start(project_folder)
    assert user.work.columns.sizes() == pytest.approx(sizes, abs=1)
    user.menu("reset_layout")
    assert not user.work.inspector.isVisible()
    user.window.show_as_before()
    assert user.window.height() == 600


@pytest.mark.parametrize("scale", [1, 1.5])
def test_the_canvas_is_the_largest_panel_on_a_small_screen(user, project_folder, scale):
    user.start(project_folder)
    work, size = user.work, (int(1366 / scale), int(720 / scale))
    user.window.resize(*size)
    for tab in (None, *range(work.inspector.count())):
        if tab is not None:
            work.inspector.reveal(work.inspector.tabText(tab))
        user.settle()
        user.qtbot.wait(10)
        panels = filter(QWidget.isVisible, (work.classes, work.browser, work.inspector, work.stage.canvas))
        assert max(panels, key=lambda panel: panel.width() * panel.height()) is work.stage.canvas
        assert user.window.size().toTuple() == size
    user.press("F8")
    assert work.browser.isVisible()


def test_a_switch_of_theme_draws_what_a_fresh_window_would(user, project_folder):
    def picture():
        user.settle()
        user.qtbot.wait(250)  # the status bar polls
        return user.window.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)

    try:
        theme.choose_theme("dark")
        user.start(project_folder)
        user.window.close()  # the next two both find a trained bank
        user.start(project_folder)
        dark = picture()
        user.menu("theme.light")
        switched = picture()
        user.window.close()
        user.start(project_folder)
        assert picture() == switched != dark
        assert user.window.commands["theme.light"].isChecked()
    finally:
        theme.choose_theme("system")


def test_every_control_has_a_name_and_a_tooltip(user, project_folder):
    user.start(project_folder)
    for tab in range(user.work.inspector.count()):
        user.work.inspector.reveal(user.work.inspector.tabText(tab))
    user.settle()
    user.window.banners.post("test", "A message", {"An offer": print})
    open_sheet(user)
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)
    composites = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QMenuBar, QTabBar)

    def is_qts_own(widget):
        parent = widget.parentWidget()
        is_popup = parent.metaObject().className() == "QComboBoxPrivateContainer"
        return is_popup or isinstance(widget, QScrollBar | QHeaderView) or isinstance(parent, composites)

    spare = user.window.welcome.recent[len(user.window.recents.actions) :]
    controls = [
        each
        for each in user.window.findChildren(QWidget)
        if isinstance(each, kinds) and not is_qts_own(each) and each not in spare
    ]
    faults = []
    for control in controls:
        name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        if not (
            name and (control.toolTip() or isinstance(control, QAbstractItemView))
        ):  # its items have tips
            faults.append((type(control.parent()).__name__, type(control).__name__, name, control.toolTip()))
    assert len(controls) > 30
    assert not faults


def test_a_held_lane_waits_and_then_runs_its_latest_job(qtbot):
    jobs, ran = Jobs(), []
    jobs.hold(Lane.MODEL)
    for name, lane in (("old", Lane.MODEL), ("new", Lane.MODEL), ("picture", Lane.PICTURE)):
        jobs.start(lane, lambda _, name=name: ran.append(name), print, print)
    qtbot.waitUntil(lambda: not jobs.task(Lane.PICTURE))
    assert ran == ["picture"]
    jobs.release()
    qtbot.waitUntil(lambda: not jobs.task(Lane.MODEL))
    jobs.shut_down()
    assert ran == ["picture", "new"]


def test_the_model_waits_for_the_first_picture(user, project_folder):
    user.start()
    reading = threading.Event()
    user.window.jobs.start(Lane.PICTURE, lambda _: reading.wait(30), print, print)
    user.window.open(project_folder)
    user.wait(lambda: user.work.document.scanned)
    user.qtbot.wait(100)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("model")]
    reading.set()
    user.settle()
    assert user.work.learner.bank


def test_the_window_imports_none_of_the_models_libraries():
    code = "import sys, tagseg.cli, tagseg_app.window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    heavy = {
        "cvxpy",
        "nibabel",
        "numba",
        "onnxruntime",
        "pydicom",
        "qtawesome",
        "scipy",
        "skimage",
        "sklearn",
    }
    assert not heavy & set(loaded.split())
