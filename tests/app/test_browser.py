import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from tagseg_app.folder import bulk_accept, folder_watch
from tagseg_app.jobs import Task
from tests.app.test_scans import box_the_tumor, scans  # noqa: F401


def choose(button, title):
    button.menu().aboutToShow.emit()
    next(action for action in button.menu().actions() if action.text().startswith(title)).trigger()


def numbers(names):
    return [int(name[:2]) for name in names]


@pytest.fixture
def quick_watch(monkeypatch):
    monkeypatch.setattr(folder_watch, "POLL_MS", 60)


def test_filters_combine_and_say_when_nothing_passes(user, project_folder):
    user.start(project_folder)
    bar, document = user.work.browser.bar, user.work.document
    choose(bar.classes, "dots")
    assert numbers(document.shown) == [1, 2, 5, 6, 9]
    assert document.current == "01.png"
    user.press("D", "X")
    choose(bar.states, "Flagged")
    assert (document.shown, bar.count.text()) == (["02.png"], "1 of 12 · flagged · dots")
    user.press("Ctrl+F")
    user.qtbot.keyClicks(QApplication.focusWidget(), "x1")
    user.press("Return")
    assert document.shown == []
    assert user.snapshot.images["02.png"].state == "flagged"
    user.click(bar.show_all)
    assert (document.shown, document.selection) == (document.names, ["02.png"])


def test_enter_follows_the_filter_and_the_image_in_hand_stays(user, project_folder):
    user.start(project_folder)
    bar, document = user.work.browser.bar, user.work.document
    choose(bar.states, "Untagged")
    user.press("1")
    assert (numbers(document.shown), document.current) == ([10, 11], "10.png")
    user.press("D", "1")
    assert numbers(document.shown) == [11]
    user.press("Ctrl+Z", "Ctrl+Z")
    choose(bar.states, "Not accepted")
    choose(bar.classes, "dots")
    for expected in ("02.png", "05.png"):
        user.settle()
        user.press("Return")
        assert document.current == expected
    assert numbers(document.shown) == [2, 5, 6, 9]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (numbers(document.shown), document.current) == ([1, 2, 5, 6, 9], "01.png")


def test_an_order_holds_until_it_is_renewed_and_n_follows_the_filter(user, project_folder):
    user.start(project_folder)
    bar, document, doubts = user.work.browser.bar, user.work.document, user.work.learner.uncertainties
    choose(bar.orders, "Uncertainty")
    assert document.shown == sorted(document.names, key=doubts.get, reverse=True)
    choose(bar.classes, "dots")
    least = next(name for name in document.shown if name != document.current)
    user.press("N")
    assert document.current == least
    user.press("Ctrl+Shift+F")
    choose(bar.orders, "Class")
    assert numbers(document.shown) == [3, 7, 0, 2, 4, 6, 8, 1, 5, 9, 10, 11]
    choose(bar.orders, "State")
    document.go_to("03.png")
    user.press("X")
    assert numbers(document.shown[:3]) == [10, 11, 0]
    user.click(bar.sort_again)
    assert numbers(document.shown[:3]) == [3, 10, 11]


@pytest.mark.parametrize("view", ["M", "G"])
def test_accepting_many_freezes_what_the_canvas_shows_in_one_step(user, project_folder, view):
    user.start(project_folder)
    user.press(view, "B", "2")
    user.drag((5, 5), (20, 20))
    seen = {}
    for name in ("00.png", "01.png", "02.png"):
        user.settle()
        seen[name] = user.work.review.seen.copy()
        user.press("D")
    before = user.snapshot.images
    user.select(*seen)
    user.click(user.work.browser.button)
    user.settle()
    for name, mask in seen.items():
        np.testing.assert_array_equal(user.snapshot.images[name].accepted.to_array(), mask)
    user.press("Ctrl+Z")
    assert user.snapshot.images == before


def test_accepting_many_takes_tumor_masks_and_leaves_scans_that_have_none(user, scans):  # noqa: F811
    user.start(scans)
    box_the_tumor(user)
    seen = user.work.review.seen.copy()
    user.press("Ctrl+A", "Ctrl+Return")
    user.wait(lambda: not user.work.browser.bulk.task)
    np.testing.assert_array_equal(user.snapshot.images["a.nii.gz"].accepted.to_array(), seen)
    assert user.work.browser.note.text().startswith("Accepted 1 of 2 masks. No mask yet")


@pytest.mark.parametrize(("cancel", "accepted"), [(True, []), (False, [0, 1])])
def test_accepting_many_yields_to_the_user(user, project_folder, monkeypatch, cancel, accepted):
    gate, masks = threading.Event(), bulk_accept._tiled_masks
    monkeypatch.setattr(bulk_accept, "_tiled_masks", lambda *args: gate.wait(30) and masks(*args))
    user.start(project_folder)
    user.select("00.png", "01.png", "02.png")
    user.press("Ctrl+Return")
    user.select("02.png")
    user.press("X")
    if cancel:
        user.click(user.work.browser.button)
    gate.set()
    user.settle()
    assert numbers(name for name, each in user.snapshot.images.items() if each.accepted) == accepted


def test_thumbnails_show_predicted_and_accepted_masks(user, project_folder, tagged_folder):
    user.start(project_folder)
    grid, truth = user.work.grid, tagged_folder.truth["00.png"] > 0

    def agreement():
        mask = grid.masks.get("00.png").scaled(128, 96)
        drawn = [[mask.pixelColor(x, y).alpha() > 0 for x in range(128)] for y in range(96)]
        return (drawn == truth).mean()

    user.wait(lambda: grid.masks.get("00.png"))
    assert agreement() > 0.8
    user.press("Return")
    user.wait(lambda: grid.masks.get("00.png").width() == 128)
    assert agreement() > 0.9
    shown = grid.grab().toImage()
    user.click(user.work.browser.bar.masks)
    assert grid.grab().toImage() != shown


def test_files_come_and_go_without_moving_the_view(user, tmp_path, quick_watch):
    (folder := tmp_path / "many").mkdir()
    for number in range(10, 99):
        Image.new("RGB", (32, 24), (number, 0, 0)).save(folder / f"{number}.jpg")
    user.start(folder)
    grid, document = user.work.grid, user.work.document

    def top():
        return grid.visualRect(grid.model().index(document.shown_rows["50.jpg"])).top()

    document.go_to("50.jpg")
    grid.scrollTo(grid.currentIndex(), grid.ScrollHint.PositionAtTop)
    user.select("50.jpg", "52.jpg")
    before = top()
    for number in range(6):
        shutil.copy(folder / "10.jpg", folder / f"{number}.jpg")
    user.wait(lambda: len(document.names) == 95)
    assert (top(), document.selection, document.current) == (before, ["50.jpg", "52.jpg"], "52.jpg")
    (folder / "52.jpg").unlink()
    user.wait(lambda: "52.jpg" not in document.names)
    assert document.current == "53.jpg"


def test_a_half_copied_file_recovers_and_a_missing_one_returns(user, project_folder, quick_watch):
    user.start(project_folder)
    document, whole = user.work.document, (project_folder / "01.png").read_bytes()
    (project_folder / "01.png").unlink()
    (project_folder / "00a.png").write_bytes(whole[:500])
    user.wait(lambda: not document.is_readable("00a.png") and not document.is_readable("01.png"))
    for name in ("01.png", "00a.png"):
        (project_folder / name).write_bytes(whole)
    user.wait(lambda: document.content_key("00a.png") in user.work.grid.thumbnails and not document.problems)
    assert user.snapshot.images["01.png"].tags == {2}


def test_a_replaced_file_is_shown_afresh(user, project_folder, quick_watch):
    user.start(project_folder)
    document = user.work.document
    Image.new("RGB", (128, 96), "white").save(project_folder / "00.png")
    user.wait(lambda: "00.png" in document.problems)
    user.wait(lambda: document.content_key("00.png") in user.work.grid.thumbnails)
    assert user.work.grid.thumbnails.get(document.content_key("00.png")).pixelColor(5, 5).name() == "#ffffff"
    user.settle()
    assert user.work.review.subject.rgb.min() == 255


def test_a_replaced_file_is_ranked_again_with_no_edit(user, project_folder, quick_watch):
    user.start(project_folder)
    document, doubts = user.work.document, user.work.learner.uncertainties
    key, before = document.content_key("11.png"), doubts["11.png"]
    shutil.copy(project_folder / "10.png", project_folder / "11.png")
    user.wait(lambda: document.content_key("11.png") != key)
    user.settle()
    assert doubts["11.png"] == pytest.approx(doubts["10.png"])
    assert doubts["11.png"] != before


def test_the_watch_passes_over_projects_but_not_names_that_begin_alike(tmp_path):
    for name in ("tagseg.project", "tagseg.project-journal", "projection001", "a.png"):
        (tmp_path / name).touch()
    assert set(folder_watch.read_stamps(tmp_path, Task("", print))) == {"projection001", "a.png"}


def test_a_file_is_reported_only_once_it_holds_still():
    reported, before = {"old": (1, 1), "gone": (1, 1)}, {"old": (1, 1), "done": (9, 2), "growing": (3, 2)}
    now = before | {"growing": (5, 3)}
    assert folder_watch.settle(reported, before, now) == ({"old": (1, 1), "done": (9, 2)}, {"gone", "done"})
