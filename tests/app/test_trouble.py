"""Bad input gets a message in the window, and nothing is lost."""

import time

import pytest
from PIL import Image

from tagseg.errors import TagSegError
from tagseg.project import Project, StoredModel, read_project
from tagseg.workflows import projects
from tests.app.exporting import export


def test_an_empty_folder_says_so_and_stays_empty(user, tmp_path):
    (tmp_path / "empty").mkdir()
    user.start(tmp_path / "empty")
    user.press("D", "0", "Return", "N", "B")
    user.click(user.work.stage.canvas)
    assert "no images in this folder" in user.work.hint.text()
    user.window.close()
    assert not list((tmp_path / "empty").iterdir())


def test_missing_weights_are_explained_and_the_features_stay(user, tagged_folder):
    user.start(tagged_folder.images)
    user.pick(tagged_folder.tags_csv)
    user.answer("Yes")
    user.menu("import_tags")
    user.settle()
    assert "model.safetensors" in user.messages
    assert user.snapshot.settings.features == "deep"
    assert user.work.learner.bank is None
    user.take_offer("Use dct features")
    user.settle()
    assert "model.safetensors" not in user.messages
    assert user.work.review.mask is not None


def test_a_corrupt_image_gets_a_badge_and_nothing_waits_on_it(user, project_folder, tmp_path):
    (project_folder / "01.png").write_bytes(b"not a picture")
    user.start(project_folder)
    assert user.work.document.problems["01.png"].badge == "unreadable"
    user.press("D")
    assert "01.png" in user.work.stage.problem.text()
    user.press("D")
    user.settle()
    assert user.work.review.mask is not None
    export(user, tmp_path / "masks")
    user.settle()
    assert "Exported 11 images" in user.messages
    assert "could not be read: 01.png" in user.messages
    Image.open(project_folder / "00.png").save(project_folder / "01.png")
    user.press("A")
    user.settle()
    assert not user.work.document.problems


def test_tag_rows_that_match_no_image_are_named(user, project_folder, tmp_path):
    (tmp_path / "more.csv").write_text("image,tags\n10.png,dots\ngone.png,dots\n")
    user.start(project_folder)
    user.pick(tmp_path / "more.csv")
    user.answer("Yes")
    user.menu("import_tags")
    user.settle()
    assert "gone.png (line 3)" in user.messages
    assert user.snapshot.images["10.png"].tags == {2}


def test_missing_renamed_and_resized_images_keep_their_labels(user, project_folder):
    user.start(project_folder)
    user.press("B")
    user.drag((90, 120))
    user.window.close()
    Image.open(project_folder / "00.png").resize((64, 48)).save(project_folder / "00.png")
    (project_folder / "01.png").unlink()
    (project_folder / "02.png").rename(project_folder / "renamed.png")
    user.start(project_folder)
    document = user.work.document
    assert {name: document.problems[name].badge for name in document.names if name in document.problems} == {
        "00.png": "resized",
        "01.png": "missing",
    }
    assert user.work.review.mask.shape == (48, 64)
    assert user.snapshot.images["00.png"].strokes
    assert user.snapshot.images["01.png"].tags == {2}
    assert user.snapshot.images["renamed.png"].tags == {1, 2}


def test_a_damaged_project_is_refused_and_the_open_one_stays(user, project_folder, tmp_path):
    (tmp_path / "bad.project").write_text("nonsense")
    user.start(project_folder)
    user.pick(tmp_path / "bad.project")
    user.press("Ctrl+Shift+O")
    assert "damaged" in user.messages
    assert user.work.document.root == project_folder


def test_a_damaged_stored_bank_is_trained_again(user, project_folder):
    with Project(project_folder) as project:
        lesson = projects.current_bank(project.root, project.snapshot)[1].lesson
        project.keep_bank(StoredModel(b"nonsense", lesson))
    user.start(project_folder)
    assert user.work.review.mask is not None


def test_a_second_window_is_read_only(user, project_folder):
    user.start(project_folder)
    user.start(project_folder)
    user.press("B")
    user.drag((5, 5))
    assert "read-only" in user.messages
    assert user.work.review.strokes is None


def test_a_failed_save_is_shown_holds_the_window_open_and_can_go_elsewhere(user, project_folder, tmp_path):
    user.start(project_folder)
    (project_folder / "tagseg.project").unlink()
    user.press("2")
    user.settle()
    assert user.work.status.saved.text() == "Not saved"
    asked = user.answer("Cancel")
    assert not user.window.close()
    assert "cannot be written" in asked[0]
    user.pick(tmp_path / "rescued.project")
    user.take_offer("Save as…")
    user.wait(lambda: not user.messages)
    assert read_project(tmp_path / "rescued.project").snapshot.images["00.png"].tags == {1, 2}


@pytest.mark.parametrize("answer", ["Cancel", "Yes"])
def test_an_export_asks_before_replacing(user, project_folder, tmp_path, answer):
    (tmp_path / "masks").mkdir()
    (tmp_path / "masks/00.png").write_text("earlier")
    user.start(project_folder)
    asked = user.answer(answer)
    export(user, tmp_path / "masks")
    user.settle()
    assert len(asked) == 1
    assert ((tmp_path / "masks/00.png").read_bytes() == b"earlier") == (answer == "Cancel")


def test_a_cancelled_export_says_that_it_is_incomplete(user, project_folder, tmp_path, monkeypatch):
    def endless(*args, progress, **options):
        while True:
            progress("Exporting masks", 0, 1)
            time.sleep(0.01)

    user.start(project_folder)
    monkeypatch.setattr("tagseg_app.exchange.exports.export_snapshot", endless)
    export(user, tmp_path / "masks")
    user.wait(user.work.status.button.isVisible)
    user.click(user.work.status.button)
    user.settle()
    assert "incomplete" in user.messages


@pytest.mark.parametrize(("removed", "shown"), [("01.png", "02.png"), ("02.png", "00.png")])
def test_reopening_returns_to_the_image_if_it_is_still_there(user, tagged_folder, removed, shown):
    user.start(tagged_folder.images, settle=False)
    user.wait(lambda: user.work.document.names)
    user.press("D", "D")
    user.window.close()
    (tagged_folder.images / removed).unlink()
    user.start(tagged_folder.images, settle=False)
    user.wait(lambda: user.work.document.names)
    assert list(user.work.document.selection) == [shown]


def test_a_training_error_is_a_banner_that_offers_another_try(user, project_folder, monkeypatch):
    def fail(*args, **options):
        raise TagSegError("The cache is full.")

    with monkeypatch.context() as patch:
        patch.setattr(projects, "train_bank", fail)
        user.start(project_folder)
    assert user.messages == "The cache is full."
    user.take_offer("Try again")
    user.settle()
    assert user.work.learner.bank
    assert not user.messages


def test_a_project_whose_folder_has_gone_opens_with_its_labels(user, project_folder, tmp_path):
    with Project(project_folder) as project:
        project.save_as(tmp_path / "kept.project")
    project_folder.rename(tmp_path / "unplugged")
    user.start()
    user.window.open(tmp_path / "kept.project")
    user.settle()
    assert user.work.document.problems["01.png"].badge == "missing"
    assert user.snapshot.images["01.png"].tags == {2}
