"""What belongs to this user on this machine, not to a project."""

from pathlib import Path

from PySide6.QtCore import QSettings


def weights_folder() -> Path | None:
    folder = _store().value("weights")
    return Path(str(folder)) if folder else None


def set_weights_folder(folder: Path | None) -> None:
    _store().setValue("weights", str(folder or ""))


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "tagseg", "tagseg")
