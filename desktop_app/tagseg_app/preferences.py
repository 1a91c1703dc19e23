"""What belongs to this user on this machine, not to a project."""

import json
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

T = TypeVar("T")


def get(key: str, default: T) -> T:
    """What was `put` under `key`, unless it is missing, damaged or of another type than `default`."""
    try:
        value = json.loads(str(_store().value(key, "")))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def put(key: str, value: object) -> None:
    """`value` is anything that JSON holds."""
    _store().setValue(key, json.dumps(value))


def weights_folder() -> Path | None:
    folder = _store().value("weights")
    return Path(str(folder)) if folder else None


def set_weights_folder(folder: Path | None) -> None:
    _store().setValue("weights", str(folder or ""))


def last_image(project: Path) -> str | None:
    """The image that was on show, if `project` is the one that was closed last."""
    store = _store()
    return str(store.value("last/image")) if store.value("last/project") == str(project) else None


def set_last_image(project: Path, name: str) -> None:
    store = _store()
    store.setValue("last/project", str(project))
    store.setValue("last/image", name)


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "tagseg", "tagseg")
