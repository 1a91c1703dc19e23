"""What the window shows before a folder is open."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from tagseg_app.theme import plain_label

_STEPS = """1   Open a folder of images, and name what you are looking for.
2   Tag some images with the number keys. Masks follow by themselves.
3   Paint over mistakes, accept, and export."""


class Welcome(QWidget):
    def __init__(self, open_folder: QAction, open_project: QAction) -> None:
        super().__init__()
        buttons = QHBoxLayout()
        buttons.addStretch()
        for action in (open_folder, open_project):
            button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setDefaultAction(action)
            button.setObjectName("primary" if action is open_folder else "")
            buttons.addWidget(button)
        buttons.addStretch()

        column = QVBoxLayout(self)
        column.setSpacing(22)
        column.addStretch(2)
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(88))
        for widget in (
            logo,
            plain_label("Tag images, get masks", role="title"),
            plain_label(_STEPS, role="steps"),
        ):
            column.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addLayout(buttons)
        column.addStretch(3)
