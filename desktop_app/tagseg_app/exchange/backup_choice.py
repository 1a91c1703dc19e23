"""The question of which backup to restore."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.project import Backup, backups_of
from tagseg_app.theme import described, plain_label, push_button


class BackupChoice(QDialog):
    def __init__(self, rows: list[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Restore from a backup")
        self.resize(520, 340)
        self.rows = described(QListWidget(), "Backups", "Newest first")
        self.rows.addItems(rows)
        self.rows.setCurrentRow(0)
        buttons, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        buttons.addButton(push_button("Restore", "Open the project as it was then"), roles.AcceptRole)
        buttons.addButton(push_button("Cancel", "Leave the project as it is"), roles.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(plain_label("The project as it is now is kept too, so nothing is lost.", wrap=True))
        column.addWidget(self.rows, 1)
        column.addWidget(buttons)


def choose_backup(parent: QWidget, project: Path) -> Backup | None:
    """None if the user cancels."""
    rows = {}
    for backup in backups_of(project):
        with suppress(TagSegError):  # a damaged one is not offered
            labelled, accepted = backup.counts()
            rows[backup] = f"{when(backup)}    Labelled images: {labelled:,}    Accepted: {accepted:,}"
    if not rows:
        raise TagSegError(f"{project}: has no backup yet. They are made as you work.")
    dialog = BackupChoice(list(rows.values()), parent)
    chosen = list(rows)[dialog.rows.currentRow()] if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def when(backup: Backup) -> str:
    return f"{backup.made.astimezone():%a %d %b %Y, %H:%M:%S}"
