"""The switch that says where the selected images' masks come from."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from tagseg_app.theme import plain_label


class SourceSwitch(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.buttons = {source: QToolButton() for source in ("bank", "tumor")}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(plain_label("Masks come from", role="muted"), 0, 0, 1, 2)
        for column, (source, button) in enumerate(self.buttons.items()):
            button.setDefaultAction(actions[f"source.{source}"])
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            grid.addWidget(button, 1, column)
