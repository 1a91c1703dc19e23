"""The ways that work gets lost."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

import tagseg
from tagseg.errors import TagSegError
from tagseg.project import DEFAULT_NAME, Damaged, Project, StoredModel, edits, read_project
from tagseg.project.survey import survey
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tests.project.model import tag, tagged


def test_looking_at_a_folder_leaves_nothing_in_it(tmp_path):
    Project(tmp_path).close()
    assert not list(tmp_path.iterdir())


def test_a_moved_folder_keeps_its_labels_settings_and_bank(folder, tmp_path):
    with Project(folder) as project:
        project.configure(Settings(features="dct"))
        project.keep_bank(StoredModel(b"bank", "lesson"))
    moved = read_project(folder.rename(tmp_path / "moved"))
    assert moved.root == tmp_path / "moved"
    assert moved.snapshot == project.snapshot


def test_a_copy_of_an_open_project_holds_what_was_saved(folder, tmp_path):
    with Project(folder) as project:
        tag(project, "c.png")
        project.flush()
        assert project.is_saved
        assert "c.png" in tagged(shutil.copy(project.path, tmp_path / "copy.project"))


def test_a_class_id_is_not_reused_after_reopening(folder):
    with Project(folder) as project:
        project.apply(edits.delete_class(project.snapshot, 1))
    with Project(folder) as project:
        project.apply(edits.add_class(project.snapshot, "sky"))
        assert list(project.snapshot.classes) == [2]


def test_a_second_instance_is_read_only_until_it_saves_a_copy(folder, tmp_path):
    with Project(folder) as first, Project(folder) as second:
        assert (first.read_only, second.read_only) == (False, True)
        with pytest.raises(TagSegError, match="read-only"):
            tag(second, "c.png")
        with pytest.raises(TagSegError, match="another TagSeg"):
            second.save_as(first.path)
        second.save_as(tmp_path / "copy.project")
        tag(second, "c.png")
    assert "c.png" not in tagged(folder)
    assert "c.png" in tagged(tmp_path / "copy.project")
    assert read_project(tmp_path / "copy.project").root == folder


def test_a_failed_write_stays_in_memory_and_goes_out_with_the_next(folder, tmp_path):
    with Project(folder) as project:
        project.path.rename(tmp_path / "away")
        tag(project, "c.png")
        with pytest.raises(TagSegError, match="cannot be written"):
            project.flush()
        assert not project.is_saved
        assert not project.path.exists()
        (tmp_path / "away").rename(project.path)
        tag(project, "d.png")
        project.flush()
        assert project.save_error is None
    assert tagged(folder) == {"a.png", "b.png", "c.png", "d.png"}


def test_an_unexpected_error_in_a_save_is_shown_and_logged(folder, logs, monkeypatch):
    with Project(folder) as project:
        with monkeypatch.context() as patch:
            patch.setattr("tagseg.project.database.update", lambda *_: 1 / 0)
            tag(project, "c.png")
            with pytest.raises(TagSegError, match=r"was not saved \(ZeroDivisionError.*tagseg\.log"):
                project.flush()
        tag(project, "d.png")
    assert "Traceback" in (logs / "tagseg.log").read_text()
    assert {"c.png", "d.png"} <= tagged(folder)


def test_a_file_that_was_swapped_while_open_is_not_written_to(folder):
    older = (folder / DEFAULT_NAME).read_bytes()
    with Project(folder) as project:
        tag(project, "c.png")
        project.flush()
        project.path.write_bytes(older)
        tag(project, "d.png")
        with pytest.raises(TagSegError, match="changed by another program"):
            project.flush()
        assert project.path.read_bytes() == older
        project.save_as(project.path)
    assert len(tagged(folder)) == 4


def drop_a_table(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DROP TABLE tags")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (drop_a_table, "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_a_damaged_project_is_refused_untouched(folder, spoil, message):
    spoil(folder / DEFAULT_NAME)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(TagSegError, match=message):
        Project(folder)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_a_name_that_is_not_utf8_survives(folder):
    name = os.fsdecode(b"caf\xe9.png")
    with Project(folder) as project:
        tag(project, name)
    assert name in tagged(folder)


def test_labels_follow_a_renamed_image_and_a_replaced_one_is_flagged(folder):
    (folder / "a.png").rename(folder / "z.png")
    (folder / "b.png").write_text("something else")
    found = survey(read_project(folder), ["b.png", "c.png", "z.png"])
    assert (found.renamed, found.replaced) == ({"a.png": "z.png"}, {"b.png"})
    with Project(folder) as project:
        project.apply(edits.relink(project.snapshot, found.renamed))
    assert tagged(folder) == {"b.png", "z.png"}


def test_labels_stay_put_when_two_files_could_be_the_missing_image(folder):
    shutil.copy((folder / "a.png").rename(folder / "y.png"), folder / "z.png")
    assert not survey(read_project(folder), ["b.png", "c.png", "y.png", "z.png"]).renamed


def test_numpys_integers_are_stored_as_numbers(folder):
    with Project(folder) as project:
        one = np.int64(1)
        project.apply(edits.toggle_slice_tag(project.snapshot, "c.png", one, one))
        project.apply(edits.set_boxes(project.snapshot, "c.png", [(slice(one, 5), slice(0, one))]))
        project.apply(edits.paint(project.snapshot, "c.png", (one, one), (0, 0), np.ones((1, 1), bool), one))
    assert read_project(folder).snapshot == project.snapshot


def test_a_batch_run_never_takes_a_damaged_project_for_an_empty_one(folder, tmp_path):
    (folder / DEFAULT_NAME).write_text("ruined")
    with pytest.raises(Damaged):
        tagseg.train(folder / DEFAULT_NAME, features="dct")
    with pytest.raises(Damaged):
        create_project(folder, {"c.png": ["sky"]})
    assert (folder / DEFAULT_NAME).read_text() == "ruined"
