"""What the system may do to a project that is being edited: kill it, fill its disk, or forbid writing."""

import multiprocessing
import os
import shutil
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.project import Project, StoredModel, backups, backups_of, database, read_project
from tests.project.model import Editor, Model, tag, tagged

resource = pytest.importorskip("resource", reason="needs POSIX processes and permissions")

# Children come from a process that has imported everything, and has none of the suite's threads.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pytest", "numpy.random", "tagseg.project"])


def next_edit(rng, snapshot):
    return Editor(rng, snapshot, Model(snapshot)).random_edit()


def keep_editing(folder, seed, report):
    if seed % 2:
        backups.INTERVAL = timedelta(0)  # so that kills land in backups too
    rng, pace, project = np.random.default_rng(seed), np.random.default_rng(seed), Project(folder)
    while True:
        if project.is_saved:
            report.send(project.snapshot.revision)
        project.apply(next_edit(rng, project.snapshot))
        if pace.random() < 0.6:
            project.flush()


def replayed(snapshot, seed, revision):
    rng = np.random.default_rng(seed)
    while snapshot.revision < revision:
        if edit := next_edit(rng, snapshot):
            snapshot = replace(edit.applied_to(snapshot), revision=snapshot.revision + 1)
    return snapshot


def test_every_edit_shown_as_saved_outlives_a_kill(tmp_path, pytestconfig):
    """`pytest tests/project --kills 200` is the full run."""
    kills, mid_commit, saved = pytestconfig.getoption("kills", None) or 6, 0, 0
    for seed, delay in enumerate(np.random.default_rng(0).uniform(0, 0.12, kills)):
        folder = tmp_path / str(seed // 5)
        folder.mkdir(exist_ok=True)
        before = read_project(folder).snapshot
        reports, report = FORKS.Pipe(duplex=False)
        child = FORKS.Process(target=keep_editing, args=(folder, seed, report))
        child.start()
        report.close()
        for _ in range(1 + seed % 7):
            shown = reports.recv()
        time.sleep(delay)
        child.kill()
        child.join()
        assert child.exitcode == -9
        with reports, suppress(EOFError):
            while True:
                shown = reports.recv()
        mid_commit += any(folder.glob("*.project-journal"))
        saved += shown - before.revision
        with Project(folder) as project:
            assert not project.read_only
            assert project.snapshot.revision >= shown
            assert project.snapshot == replayed(before, seed, project.snapshot.revision)
        for backup in backups_of(project.path):
            assert database.read(backup.path).snapshot.revision <= project.snapshot.revision
    print(f"{kills} kills, {mid_commit} of them within a commit; {saved} edits shown as saved")


def edit_on_a_full_disk(folder, room):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Project(folder) as project:
        before = project.snapshot
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        project.keep_bank(StoredModel(bytes(300_000), "lesson"))
        tag(project, "c.png")
        with pytest.raises(TagSegError, match="cannot be written"):
            project.flush()
        with pytest.raises(TagSegError, match="cannot be written"):
            project.save_as(folder / "copy.project")
        assert not project.is_saved
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert read_project(folder).snapshot == before
        project.retry_save()
        project.flush()


@pytest.mark.parametrize("room", [0, 10_000, 100_000], ids=["none", "half a journal", "half the pages"])
def test_a_full_disk_spoils_nothing_and_the_edit_is_saved_once_there_is_room(folder, room):
    before = set(folder.iterdir())
    child = FORKS.Process(target=edit_on_a_full_disk, args=(folder, room))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert "c.png" in tagged(folder)
    assert set(folder.iterdir()) == before


@contextmanager
def forbidden(folder):
    """Root may write anywhere, so it acts as nobody meanwhile."""
    user = os.geteuid()
    folder.chmod(0o555)
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o755)


def test_a_read_only_folder_opens_and_its_work_is_saved_elsewhere(folder, tmp_path):
    with tempfile.TemporaryDirectory() as name:  # only its owner can reach `tmp_path`
        shelf = shutil.copytree(folder, Path(name).resolve(), dirs_exist_ok=True)
        (shelf / "tagseg.project").chmod(0o444)
        with forbidden(shelf):
            project = Project(shelf)
            tag(project, "c.png")
            with pytest.raises(TagSegError, match="cannot be written"):
                project.flush()
        with project:
            project.save_as(tmp_path / "mine.project")
        assert tagged(shelf) == {"a.png", "b.png"}
        assert tagged(project.path) == {"a.png", "b.png", "c.png"}
        assert read_project(project.path).root == shelf


def test_work_follows_a_folder_that_is_moved_while_open(folder, tmp_path):
    with Project(folder) as project:
        moved = folder.rename(tmp_path / "moved")
        tag(project, "c.png")
        with pytest.raises(TagSegError, match="cannot be written"):
            project.flush()
        project.save_as(moved / "rescued.project")
    assert not folder.exists()
    assert "c.png" in tagged(project.path)
    assert read_project(project.path).root == moved
