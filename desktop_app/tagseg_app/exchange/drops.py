"""What the window does with a file or folder that is dropped on it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData

from tagseg.errors import TagSegError
from tagseg.formats.readers import SUFFIXES
from tagseg.images import is_image_name
from tagseg.project import SUFFIX
from tagseg_app.exchange.importing import Import

if TYPE_CHECKING:
    from tagseg_app.window import Window

_LABELS, _BANK = (".csv", ".tsv", ".txt", *SUFFIXES), ".npz"


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def take(window: "Window", paths: list[Path]) -> None:
    """Raises `TagSegError` if there is nothing to do with them."""
    path, suffix = paths[0], paths[0].suffix.lower()
    if all(is_image_name(each.name) and each.is_file() and each.parent == path.parent for each in paths):
        _show_image(window, path.parent.resolve() / path.name)
    elif len(paths) > 1:
        raise TagSegError("Drop one thing at a time, or several images from one folder.")
    elif path.is_dir() or suffix == SUFFIX:
        window.open(path)
    elif suffix not in (*_LABELS, _BANK):
        raise TagSegError(f"{path.name}: is not a folder, a project, an image, a file of labels or a bank.")
    elif not window.has_project:
        raise TagSegError(f"Open the folder of images first, then drop {path.name} on it.")
    elif suffix == _BANK:
        window.work.transfers.load_bank(path)
    else:
        Import(window.work, path).start()


def _show_image(window: "Window", path: Path) -> None:
    """In the open project if it lies there; or else its folder is opened."""
    if not (window.has_project and path.is_relative_to(window.work.document.root)):
        window.open(path.parent, image=path.name)
        return
    document = window.work.document
    if (name := path.relative_to(document.root).as_posix()) not in document.rows:
        raise TagSegError(f"{name}: is in this project's folder, but is not listed among its images.")
    document.go_to(name)
