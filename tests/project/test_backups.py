import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from tagseg.errors import TagSegError
from tagseg.project import DEFAULT_NAME, Damaged, Project, backups, backups_of, edits, read_project, restore
from tests.project.model import tag, tagged


@pytest.fixture
def file(folder):
    return folder / DEFAULT_NAME


def test_backups_are_made_when_due_and_on_closing_by_the_writers_thread(file, monkeypatch):
    threads, back_up = [], backups.back_up
    monkeypatch.setattr(
        backups, "back_up", lambda path: threads.append(threading.get_ident()) or back_up(path)
    )
    Project(file).close()
    with Project(file) as project:
        for name, interval in (("c.png", 600), ("d.png", 0), ("e.png", 600)):
            monkeypatch.setattr(backups, "INTERVAL", timedelta(seconds=interval))
            tag(project, name)
            project.flush()
    assert [backup.counts()[0] for backup in backups_of(file)] == [5, 4, 2]
    assert threading.get_ident() not in threads


def test_the_latest_are_kept_and_the_last_of_each_day(file, monkeypatch):
    times = [datetime(2100, 1, day, hour).astimezone() for day in range(1, 10) for hour in (9, 12, 15)]
    for time in times:
        monkeypatch.setattr(backups, "_now", lambda time=time: time)
        backups.back_up(file)
    assert [backup.made for backup in backups_of(file)][::-1] == times[8:-6:3] + times[-6:]


def test_a_restore_can_itself_be_taken_back_and_frees_no_class_id(file, folder):
    (old,) = backups_of(file)
    with Project(file) as project:
        project.apply(edits.import_tags(project.snapshot, {"c.png": ["sky"]}))
        with pytest.raises(TagSegError, match="another TagSeg"):
            restore(file, old)
    backups_of(file)[0].path.unlink()
    assert restore(file, old) is None
    restored = read_project(file)
    assert (restored.root, set(restored.snapshot.images)) == (folder, {"a.png", "b.png"})
    assert restored.snapshot.last_class_id == 2
    restore(file, backups_of(file)[0])
    assert read_project(file).snapshot == project.snapshot


def test_a_damaged_project_is_set_aside_and_never_becomes_a_backup(file):
    (sound,) = backups_of(file)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("DELETE FROM classes")
    damaged = file.read_bytes()
    with pytest.raises(Damaged):
        backups.back_up(file)
    assert restore(file, sound).read_bytes() == damaged
    assert list(sound.path.parent.iterdir()) == [sound.path]
    assert tagged(file) == {"a.png", "b.png"}


def test_saving_over_a_damaged_project_sets_it_aside(file):
    with Project(file) as project:
        file.write_text("ruined")
        project.save_as(file)
    assert [path.read_text() for path in file.parent.glob("*.damaged-*")] == ["ruined"]


def test_a_damaged_backup_and_a_newer_project_stop_a_restore(file):
    (backup,) = backups_of(file)
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 2")
    before = file.read_bytes()
    with pytest.raises(TagSegError, match="newer TagSeg"):
        restore(file, backup)
    backup.path.write_bytes(backup.path.read_bytes()[:9000])
    with pytest.raises(TagSegError, match="Restore another backup"):
        restore(file, backup)
    assert file.read_bytes() == before


def test_a_backup_that_fails_does_not_fail_the_save(tmp_path):
    (tmp_path / f".{DEFAULT_NAME}.backups").touch()
    with Project(tmp_path) as project:
        tag(project, "a.png")
    assert project.save_error is None
    assert tagged(tmp_path) == {"a.png"}


def test_an_unexpected_error_in_a_backup_is_logged(tmp_path, logs, monkeypatch):
    monkeypatch.setattr(backups, "back_up", lambda path: 1 / 0)
    with Project(tmp_path) as project:
        tag(project, "a.png")
    assert project.save_error is None
    assert "ZeroDivisionError" in (logs / "tagseg.log").read_text()


def test_the_journal_of_a_deleted_project_is_not_rolled_into_a_new_one(file, tmp_path):
    with closing(sqlite3.connect(file)) as db:
        db.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM tags; DELETE FROM images;")
        db.execute("INSERT INTO models VALUES ('bank', '', zeroblob(500000))")
        shutil.copy(f"{file}-journal", tmp_path)
    with Project(tmp_path) as project:
        tag(project, "z.png")
    assert tagged(tmp_path) == {"z.png"}
