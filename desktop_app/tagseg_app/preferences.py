"""What belongs to this user on this machine, not to a project."""

import json
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

T = TypeVar("T")

_PROJECTS = 50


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
    folder = get("weights", "")
    return Path(folder) if folder else None


def set_weights_folder(folder: Path | None) -> None:
    put("weights", str(folder or ""))


def last_image(project: Path) -> str | None:
    """The image that was on show when `project` was closed."""
    return get("last_images", dict[str, str]()).get(str(project))


def set_last_image(project: Path, name: str) -> None:
    others = [entry for entry in get("last_images", dict[str, str]()).items() if entry[0] != str(project)]
    put("last_images", dict([(str(project), name), *others][:_PROJECTS]))


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "tagseg", "tagseg")
