from tagseg.project import DEFAULT_NAME, Project, backups_of
from tagseg_app.exchange.backup_choice import BackupChoice
from tests.project.model import tag


def choose(user, row):
    user.monkeypatch.setattr(
        BackupChoice, "exec", lambda dialog: dialog.rows.setCurrentRow(row or 0) or row is not None
    )


def two_sittings(folder):
    for name in ("a.png", "b.png"):
        with Project(folder) as project:
            tag(project, name)
    return folder


def test_a_backup_is_restored_from_the_menu(user, tmp_path):
    user.start(two_sittings(tmp_path))
    choose(user, None)
    user.menu("restore_backup")
    assert len(user.snapshot.images) == 2
    choose(user, 1)
    user.menu("restore_backup")
    user.wait(lambda: "Restored" in user.messages)
    assert set(user.snapshot.images) == {"a.png"}
    assert backups_of(tmp_path / DEFAULT_NAME)[0].counts() == (2, 0)


def test_a_damaged_project_is_offered_its_backups(user, tmp_path):
    (two_sittings(tmp_path) / DEFAULT_NAME).write_text("ruined")
    user.start(tmp_path)
    choose(user, 0)
    user.qtbot.wait(1)  # a banner shows at the next turn of the event loop
    user.take_offer("Restore from a backup…")
    user.wait(lambda: "Restored" in user.messages)
    (aside,) = tmp_path.glob("*.damaged-*")
    assert aside.name in user.messages
    assert aside.read_text() == "ruined"
    assert len(user.snapshot.images) == 2


def test_having_no_backup_is_explained(user, tmp_path):
    user.start(tmp_path)
    user.menu("restore_backup")
    assert "no backup yet" in user.messages
