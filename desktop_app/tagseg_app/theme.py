"""Colours, icons and the style sheet."""

import html
from importlib import resources
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QToolButton

from tagseg.classes import BACKGROUND, LabelClass

COLORS = {
    "canvas": "#111317",
    "window": "#191c22",
    "panel": "#20242c",
    "raised": "#2c313c",
    "line": "#363c49",
    "text": "#e7eaf0",
    "muted": "#9aa3b4",
    "faint": "#616a7b",
    "accent": "#6ea8fe",
    "chosen": "#263a5c",
    "good": "#58c98b",
    "warning": "#f2b350",
    "alarm": "#4a3620",
}

_ROLES = {
    "window": ["Window"],
    "panel": ["Base", "AlternateBase"],
    "raised": ["Button", "ToolTipBase"],
    "text": ["WindowText", "Text", "ButtonText", "ToolTipText"],
    "muted": ["PlaceholderText"],
    "accent": ["Highlight", "Link", "Accent"],
    "canvas": ["HighlightedText"],
}


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    palette = QPalette(color("raised"), color("window"))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], color(name))
    app.setPalette(palette)
    files = resources.files("tagseg_resources")
    app.setStyleSheet(Template(files.joinpath("theme.qss").read_text()).substitute(COLORS))
    logo = QPixmap()
    logo.loadFromData(files.joinpath("icon.svg").read_bytes())
    app.setWindowIcon(logo)


def color(name: str) -> QColor:
    return QColor(COLORS[name])


def class_color(label_class: LabelClass) -> QColor:
    """Background is black in files, which would not show on a dark screen."""
    return QColor("#c9ced8" if label_class.id == BACKGROUND.id else label_class.color)


def ink_on(fill: QColor) -> QColor:
    luma = 0.3 * fill.redF() + 0.59 * fill.greenF() + 0.11 * fill.blueF()
    return color("canvas") if luma > 0.5 else QColor("white")


def icon(name: str, tint: str = "text") -> QIcon:
    import qtawesome

    return QIcon(qtawesome.icon(f"mdi6.{name}", color=COLORS[tint], color_disabled=COLORS["faint"]))


def plain_label(text: str = "", *, role: str = "", wrap: bool = False) -> QLabel:
    """Left to itself, a label would read a name like `<b>x</b>` as markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(role)
    return label


def small_button(icon_name: str, purpose: str) -> QToolButton:
    button = QToolButton()
    button.setObjectName("small")
    button.setIcon(icon(icon_name, "muted"))
    button.setToolTip(purpose)
    button.setAccessibleName(purpose)
    return button


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"
