from functools import partial

import pytest
from PIL import Image
from PySide6.QtCore import QRect, Qt

from tagseg.project import edits
from tagseg_app.finding.comparison import ComparisonDialog
from tagseg_app.finding.descriptions import Descriptions
from tagseg_app.jobs import Lane
from tagseg_app.theme import color


@pytest.fixture
def user(user, project_folder, monkeypatch):
    monkeypatch.setattr(Descriptions, "features", ("colour", "lbp"))
    Image.open(project_folder / "05.png").save(project_folder / "copy.jpg")
    user.start(project_folder)
    return user


def suggested(user, name):
    return {each.label.name for each in user.work.browser.suggestions.of(name)}


def tags(user, name):
    return {user.snapshot.classes[each].name for each in user.snapshot.annotation(name).tags}


def test_a_suggestion_is_no_tag_until_it_is_accepted(user):
    before = user.snapshot.images
    user.menu("suggest")
    user.settle()
    assert [suggested(user, name) for name in ("00.png", "10.png", "11.png")] == [
        set(),
        {"stripes", "dots"},
        {"stripes"},
    ]
    assert user.snapshot.images == before

    user.select("10.png")
    user.press("Y")
    assert (tags(user, "10.png"), suggested(user, "10.png")) == ({"stripes", "dots"}, set())
    assert user.work.document.current == "11.png"
    user.press("Ctrl+Z")
    assert user.snapshot.images == before


@pytest.mark.parametrize("key", ["Y", "X"], ids=["asked for", "edited"])
def test_cancelled_learning_goes_on_with_no_change_of_tags(user, key):
    user.select("11.png")
    user.settle()
    user.menu("suggest")
    assert user.window.jobs.task(Lane.SUGGEST).stage[0]
    user.work.status.button.click()
    user.settle()
    assert not suggested(user, "11.png")
    user.press(key)
    assert key != "Y" or "still being worked out" in user.work.browser.note.text()
    user.settle()
    assert suggested(user, "11.png") == {"stripes"}


def test_y_says_why_there_is_nothing_to_accept(user):
    def answer(name):
        user.select(name)
        user.press("Y")
        return user.work.browser.note.text()

    assert "are off" in answer("11.png")
    user.menu("suggest")
    user.settle()
    assert "only for untagged" in answer("00.png")
    for class_id in list(user.snapshot.classes):
        user.work.document.edit(partial(edits.delete_class, class_id=class_id))
    user.settle()
    assert "two different tags" in answer("11.png")


def test_only_a_change_of_tags_is_learnt_from(user):
    suggestions = user.work.browser.suggestions
    user.menu("suggest")
    user.settle()
    learnt = suggestions._suggester
    user.select("00.png")
    user.press("X", "2", "Ctrl+Z")
    user.settle()
    assert suggestions._suggester is learnt
    user.press("1")
    user.settle()
    assert suggestions._suggester is not learnt
    assert suggested(user, "00.png") == {"stripes"}


def test_all_above_the_threshold_are_accepted_in_one_step(user):
    bar, before = user.work.browser.suggestion_bar, user.snapshot.images
    user.menu("suggest")
    user.settle()
    bar.threshold.setValue(int(100 * user.work.browser.suggestions.of("copy.jpg")[0].confidence))
    user.press("Shift+Y")
    assert ("copy.jpg" in user.snapshot.images, "10.png" in user.snapshot.images) == (True, False)
    user.press("Ctrl+Z")
    bar.threshold.setValue(50)
    user.wait(lambda: bar.button.text() == "Accept 3 suggested")
    user.click(bar.button)
    assert [tags(user, name) for name in ("11.png", "copy.jpg")] == [{"stripes"}, {"dots"}]
    user.press("Ctrl+Z")
    assert user.snapshot.images == before


def test_an_image_of_the_tumor_model_gets_no_suggestion(user):
    user.menu("suggest")
    user.settle()
    user.work.browser.suggestions.set_threshold(0)
    user.select("11.png")
    user.menu("source.tumor")
    user.press("Shift+Y")
    assert (tags(user, "10.png"), tags(user, "11.png")) == ({"stripes", "dots"}, set())


def test_the_grid_is_ordered_by_likeness_until_that_is_cleared(user):
    document = user.work.document
    user.select("05.png")
    user.press("Ctrl+L")
    user.settle()
    assert document.shown[0] == "05.png"
    assert set(document.shown[:4]) == {"01.png", "05.png", "09.png", "copy.jpg"}
    ranked = document.shown
    user.press("1")
    assert document.shown == ranked
    user.click(user.work.browser.bar.show_all)
    assert document.shown == document.names


def test_a_dragged_region_is_searched_for_and_paints_nothing(user, tagged_folder):
    down, across = (tagged_folder.truth["02.png"] == 2).nonzero()
    user.select("02.png")
    user.settle()
    before = user.snapshot.images
    user.press("Shift+R")
    user.drag((down.min() + 8, across.min() + 8), (down.max() - 8, across.max() - 8))
    user.settle()
    assert all(
        name[:2] in ("01", "02", "05", "06", "09", "10", "co") for name in user.work.document.shown[:5]
    )
    assert (user.snapshot.images, user.work.toolbox.tool.id) == (before, "tag")


def test_local_distances_draw_the_patches_that_mattered(user, monkeypatch):
    monkeypatch.setattr(Descriptions, "features", ("dct",))
    user.menu("search.local")
    user.press("Ctrl+L")
    user.settle()
    user.press("D")
    user.settle()
    marks = user.work.stage.canvas.marks
    assert marks.spots
    assert all(0 <= number <= 1 for spot in marks.spots for number in spot)
    user.press("Ctrl+Shift+F")
    assert not marks.spots


def test_near_duplicates_alone_are_listed(user):
    user.menu("duplicates")
    user.settle()
    shown = user.work.document.shown
    assert shown[shown.index("05.png") + 1] == "copy.jpg"
    assert "02.png" not in shown


def test_methods_are_compared_and_one_is_taken(user):
    user.menu("compare")
    dialog = user.work.findChild(ComparisonDialog)
    for name, item in dialog._items.items():
        item.setCheckState(0, Qt.CheckState.Checked if name in ("pkl", "svm") else Qt.CheckState.Unchecked)
    user.click(dialog.run)
    assert dialog.run.text() == "Cancel"
    user.click(dialog.run)
    assert not user.window.jobs.task(Lane.COMPARE)
    user.click(dialog.run)
    user.settle()
    assert dialog.methods.headerItem().text(1) == "Mean AP"
    assert [
        (m.rowCount(), m.columnCount()) for m in (dialog.confusion, dialog.weights, dialog.alignment)
    ] == [(3, 3), (1, 2), (2, 2)]
    user.click(dialog.use)
    user.settle()
    assert user.work.browser.suggestions.method == next(iter(dialog.found.trials))
    assert suggested(user, "11.png") == {"stripes"}


def test_the_methods_fit_their_list_and_an_unticked_box_can_be_seen(user):
    user.menu("compare")
    dialog = user.work.findChild(ComparisonDialog)
    dialog.resize(800, 520)
    user.qtbot.wait(20)
    assert dialog.methods.horizontalScrollBar().maximum() == 0
    row = dialog.methods.visualItemRect(dialog._items["local"])
    box = dialog.methods.viewport().grab(QRect(row.left(), row.top(), 20, row.height())).toImage()
    assert color("muted") in [box.pixelColor(x, box.height() // 2) for x in range(box.width())]


def test_no_part_of_a_suggestion_is_accepted_once_one_of_its_classes_is_merged(user):
    document, suggestions = user.work.document, user.work.browser.suggestions
    user.menu("suggest")
    user.settle()
    suggestions.set_threshold(0)
    document.edit(lambda now: edits.add_class(now, "spots"))
    ids = {label.name: label.id for label in document.classes}
    document.edit(lambda now: edits.merge_classes(now, ids["dots"], ids["spots"]))
    assert (suggested(user, "10.png"), suggestions.sure(document.names)) == (set(), ["11.png"])
    user.settle()
    assert suggested(user, "10.png") == {"stripes", "spots"}


def test_a_file_replaced_during_a_search_is_seen_by_the_next(user, project_folder):
    document = user.work.document
    user.menu("search.cosine")
    user.select("00.png")
    user.work.browser.finder.find_like_current()
    user.window.jobs._threads[Lane.SEARCH].submit(lambda: None).result()  # done, but not delivered
    Image.open(project_folder / "00.png").save(project_folder / "05.png")
    document.replaced.emit(["05.png"])
    user.settle()
    user.press("Ctrl+L")
    user.settle()
    assert set(document.shown[:2]) == {"00.png", "05.png"}
