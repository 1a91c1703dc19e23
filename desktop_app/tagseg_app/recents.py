"""The projects that were open lately, and the image that each was left at."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDir, QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from tagseg.project import DEFAULT_NAME, Project
from tagseg_app import preferences
from tagseg_app.theme import plain_tooltip

_KEPT = 10


class Recents(QObject):
    """None is looked for on disk until it is chosen: a share that is offline would stall the window."""

    changed = Signal()

    def __init__(self, open_path: Callable[[Path], None], parent: QObject) -> None:
        super().__init__(parent)
        self._open = open_path
        self.actions: list[QAction] = []
        self.menu = QMenu("Open recent", toolTipsVisible=True)
        self._show()

    def add(self, project: Project) -> None:
        """A folder stands for its own project, which has no file until the first edit."""
        is_own = project.path == (project.root / DEFAULT_NAME).resolve()
        path = str(project.root if is_own else project.path)
        self._keep([path, *(other for other in _paths() if other != path)][:_KEPT])

    def _keep(self, paths: list[str]) -> None:
        preferences.put("recent", paths)
        self._show()

    def _show(self) -> None:
        for action in self.menu.actions():  # one of them may be what is running now
            self.menu.removeAction(action)
            action.deleteLater()
        self.actions = [self._action(Path(path)) for path in _paths()]
        self.menu.addActions(self.actions)
        self.menu.addSeparator()
        self.menu.addAction("Clear this list", lambda: self._keep([]))
        self.menu.setEnabled(bool(self.actions))
        self.changed.emit()

    def _action(self, path: Path) -> QAction:
        home = Path(QDir.homePath())
        folder = str("~" / path.parent.relative_to(home) if path.parent.is_relative_to(home) else path.parent)
        title = f"{path.name[:40]}   ·   {folder if len(folder) < 40 else '…' + folder[-38:]}"
        action = QAction(title.replace("&", "&&"), self)
        action.setToolTip(plain_tooltip(str(path)))
        action.triggered.connect(lambda: self._open(path))
        return action


def _paths() -> list[str]:
    return [str(path) for path in preferences.get("recent", list[object]())]
