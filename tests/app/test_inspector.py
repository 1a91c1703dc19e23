import shutil

import numpy as np
from PIL import Image

import tagseg
from tagseg.project import edits
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tests.app.exporting import export


def opened(user, folder, tab):
    user.start(folder)
    panel = user.work.inspector.reveal(tab)
    user.settle()
    return panel


def test_a_filter_is_found_seen_deleted_and_moved(user, project_folder, tagged_folder, tmp_path):
    panel = opened(user, project_folder, "Filters")
    review, learner = user.work.review, user.work.learner
    truth = tagged_folder.truth["00.png"]
    review.picked.emit(*np.argwhere(truth == 1).mean(axis=0).astype(int).tolist())
    user.settle()
    bank, key = learner.bank, panel.gallery.key
    assert bank.classes[bank.filter_classes[key]].name == "stripes"
    lit = np.array(Image.fromarray(review.response).resize(truth.shape[::-1]))
    assert lit[truth == 1].mean() > 5 * lit[truth == 0].mean()

    origin = bank.origins[key]
    user.click(panel.delete)
    user.settle()
    assert review.response is None
    assert origin not in learner.bank.origins
    user.work.document.undo()
    user.settle()
    panel.gallery.select(learner.bank.origins.index(origin))
    panel.classes.aboutToShow.emit()
    next(action for action in panel.classes.actions() if action.text() == "dots").trigger()
    user.settle()
    bank = learner.bank
    assert bank.classes[bank.filter_classes[bank.origins.index(origin)]].name == "dots"

    panel.slider.setValue(-3)
    user.settle()
    assert user.snapshot.settings.more_filters == -3
    assert learner.bank.filter_count < bank.filter_count
    user.pick(tmp_path / "sheet.png")
    user.menu("bank.sheet")
    user.settle()
    assert Image.open(tmp_path / "sheet.png").height > 300


def test_an_imported_bank_needs_no_tags_and_stays(user, tagged_folder, tmp_path):
    tagseg.train(tagged_folder.images, tmp_path / "bank.npz", tags=tagged_folder.tags_csv, features="dct")
    other = tmp_path / "other"
    other.mkdir()
    shutil.copy(tagged_folder.images / "10.png", other)
    panel = opened(user, other, "Filters")  # its own features are deep, and there are no weights
    user.work.document.edit(lambda now: edits.ensure_classes(now, ["cow", "Stripes"]))
    user.pick(tmp_path / "bank.npz")
    user.menu("bank.file")
    user.settle()
    assert [label.name for label in user.snapshot.classes.values()] == ["cow", "Stripes", "dots"]
    expected = np.array([0, 2, 3])[tagged_folder.truth["10.png"]]
    assert np.mean(user.work.review.mask == expected) > 0.9
    assert "best match" in panel.note.text()

    user.work.document.edit(lambda now: edits.delete_class(now, 3))
    user.window.close()
    panel = opened(user, other, "Filters")
    export(user, tmp_path / "masks")
    user.settle()
    assert set(np.unique(Image.open(tmp_path / "masks" / "10.png"))) == {0, 2}
    user.click(panel.learn)
    user.settle()
    assert user.work.learner.bank is None
    assert user.snapshot.settings.features == "deep"


def test_a_discovered_group_becomes_strokes_in_one_step(user, tagged_folder):
    create_project(tagged_folder.images, {}, Settings(features="dct"))
    panel = opened(user, tagged_folder.images, "Discover")
    user.click(panel.in_folder)
    user.settle()

    def shows_dots(spot):
        return tagged_folder.truth[spot.example.path.name][int(spot.row * 96), int(spot.column * 128)] == 2

    panel.gallery.select(
        next(key for key, each in enumerate(panel.found.groups) if all(map(shows_dots, each.exemplars)))
    )
    user.settle()
    assert user.work.review.response is not None
    panel.name.setFocus()
    user.qtbot.keyClicks(panel.name, "dots")
    user.press("Return")
    user.settle()
    assert user.work.learner.bank
    assert len(user.snapshot.images) > 2
    right = [
        tagged_folder.truth[name][each.strokes.to_array() == 1] == 2
        for name, each in user.snapshot.images.items()
    ]
    assert np.concatenate(right).mean() > 0.9
    user.work.document.undo()
    assert not user.snapshot.images
    assert not user.snapshot.classes
