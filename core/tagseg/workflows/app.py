"""Starting the window, which the core knows only as an entry point."""

import os
import sys
from importlib.metadata import entry_points
from pathlib import Path

from tagseg.errors import TagSegError


def has_display() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def open(path: str | Path | None = None, *, notice: str | None = None) -> int:
    """Show the window on a folder of images or a project, and return its exit status once it is closed."""
    if path is not None and not Path(path).exists():
        raise TagSegError(f"{path}: there is no such folder or project. Check the path.")
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise TagSegError(
            "There is no display for the window. `tagseg train` and `tagseg segment` need none."
        )
    for window in entry_points(group="tagseg.app"):
        return int(window.load()(None if path is None else Path(path), notice=notice))
    raise TagSegError("TagSeg's window is not installed. Install TagSeg again, with pip.")
