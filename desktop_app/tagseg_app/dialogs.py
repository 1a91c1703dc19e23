"""The few questions that must be answered before going on."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Buttons = QMessageBox.StandardButton


def ask(parent: QWidget, question: str, buttons: Buttons) -> Buttons:
    """Enter and Esc both cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "TagSeg", question, buttons | Buttons.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(Buttons.Cancel)
    answer = Buttons(box.exec())
    box.deleteLater()
    return answer


def choose_new_file(parent: QWidget, title: str, suggestion: Path, kinds: str) -> Path | None:
    """Its suffix is the suggestion's, so that it can never be one of the images."""
    name = QFileDialog.getSaveFileName(parent, title, str(suggestion), kinds)[0]
    if not name or name.endswith(suggestion.suffix):
        return Path(name) if name else None
    path = Path(name + suggestion.suffix)
    if path.exists() and ask(parent, f"{path} exists. Replace it?", Buttons.Yes) != Buttons.Yes:
        return None
    return path
