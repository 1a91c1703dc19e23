"""The ways that work gets lost."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tagseg.errors import TagSegError
from tagseg.project import DEFAULT_NAME, Project, StoredModel, edits, read_project
from tagseg.project.survey import survey
from tagseg.segmentation import Settings


def tag(project, *names):
    project.apply(edits.import_tags(project.snapshot, {name: ["cow"] for name in names}))


def tagged(path):
    return set(read_project(path).snapshot.images)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "odd ?name#%20"
    folder.mkdir()
    for name in "abc":
        (folder / f"{name}.png").write_text(name)
    with Project(folder) as project:
        tag(project, "a.png", "b.png")
    return folder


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


def make_newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (make_newer, "newer TagSeg"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_a_damaged_or_newer_project_is_refused_untouched(folder, spoil, message):
    spoil(folder / DEFAULT_NAME)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(TagSegError, match=message):
        Project(folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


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


KEEPS_TAGGING = """
import itertools, pathlib, sys
from tagseg.project import Project, edits
project = Project(pathlib.Path(sys.argv[1]))
for number in itertools.count():
    project.apply(edits.toggle_tag(project.snapshot, [f"{number}.png"], 1))
    project.flush()
    print(f"{number}.png", flush=True)
"""


def test_every_edit_shown_as_saved_outlives_a_kill(folder):
    with subprocess.Popen(
        [sys.executable, "-c", KEEPS_TAGGING, folder], stdout=subprocess.PIPE, text=True
    ) as child:
        saved = {child.stdout.readline().strip() for _ in range(10)}
        child.kill()
        saved |= set(child.stdout.read().split())
    with Project(folder) as project:
        assert not project.read_only
        assert saved <= set(project.snapshot.images)
