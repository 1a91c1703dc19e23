"""What the window shows before a folder is open."""

from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from tagseg_app.recents import Recents
from tagseg_app.theme import plain_label

_RECENT = 5
_STEPS = """1   Open a folder of images, and name what you are looking for.
2   Tag some images with the number keys. Masks follow by themselves.
3   Paint over mistakes, accept, and export."""


class Welcome(QWidget):
    def __init__(self, open_folder: QAction, open_project: QAction, recents: Recents) -> None:
        super().__init__()
        self._recents = recents
        buttons = QHBoxLayout()
        buttons.addStretch()
        for action in (open_folder, open_project):
            button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setDefaultAction(action)
            button.setObjectName("primary" if action is open_folder else "")
            buttons.addWidget(button)
        buttons.addStretch()

        column = QVBoxLayout(self)
        column.setSpacing(14)
        column.addStretch(2)
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(64))
        for widget in (
            logo,
            plain_label("Tag images, get masks", role="title"),
            plain_label(_STEPS, role="steps"),
        ):
            column.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addLayout(buttons)
        column.addWidget(
            plain_label("or drop one here", role="muted"), alignment=Qt.AlignmentFlag.AlignHCenter
        )
        self.recent = [QToolButton() for _ in range(_RECENT)]
        recent = QVBoxLayout()
        recent.setSpacing(0)
        for button in self.recent:
            button.setObjectName("link")
            recent.addWidget(button, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addLayout(recent)
        column.addStretch(3)
        recents.changed.connect(self._show_recent)
        self._show_recent()

    def _show_recent(self) -> None:
        for button, action in zip_longest(self.recent, self._recents.actions[:_RECENT]):
            button.setVisible(action is not None)
            if action:
                button.setDefaultAction(action)
