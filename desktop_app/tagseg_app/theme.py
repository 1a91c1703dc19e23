"""Colours, icons and the style sheet.

The theme can change at any time. Ask for `color` while painting, or again on Qt's `PaletteChange` event.
"""

import html
from functools import cache
from importlib import resources
from string import Template
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QToolButton, QWidget

from tagseg.classes import BACKGROUND, LabelClass
from tagseg_app import preferences
from tagseg_app.glyphs import Glyph

W = TypeVar("W", bound=QWidget)

# Dark, then light.
_SHADES = {
    "canvas": ("#111317", "#e2e5ea"),
    "window": ("#191c22", "#f0f2f5"),
    "panel": ("#20242c", "#ffffff"),
    "raised": ("#2c313c", "#e9ecf1"),
    "line": ("#363c49", "#c9ced8"),
    "text": ("#e7eaf0", "#1b1f27"),
    "muted": ("#9aa3b4", "#545d6e"),
    "faint": ("#616a7b", "#9aa1ae"),
    "accent": ("#6ea8fe", "#1a59c2"),
    "chosen": ("#263a5c", "#d3e2fb"),
    "good": ("#58c98b", "#14733f"),
    "warning": ("#f2b350", "#925600"),
    "alarm": ("#4a3620", "#fde9c4"),
}
COLORS = {name: dark for name, (dark, _) in _SHADES.items()}
"""Those of the theme in use."""

_SCHEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}

_ROLES = {
    "window": ["Window"],
    "panel": ["Base", "AlternateBase", "HighlightedText"],
    "raised": ["Button", "ToolTipBase"],
    "text": ["WindowText", "Text", "ButtonText", "ToolTipText"],
    "muted": ["PlaceholderText"],
    "accent": ["Highlight", "Link", "Accent"],
}


def application() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    logo = QPixmap()
    logo.loadFromData(resources.files("tagseg_resources").joinpath("icon.svg").read_bytes())
    app.setWindowIcon(logo)
    _follow_choice()
    app.styleHints().colorSchemeChanged.connect(_recolor)


@cache
def chosen_theme() -> str:
    """One of "system", "light" and "dark"."""
    name = preferences.get("theme", "system")
    return name if name in _SCHEMES else "system"


def choose_theme(name: str) -> None:
    preferences.put("theme", name)
    chosen_theme.cache_clear()
    _follow_choice()


def _follow_choice() -> None:
    application().styleHints().setColorScheme(_SCHEMES[chosen_theme()])  # for title bars and file dialogs
    _recolor()


def _recolor() -> None:
    """Dark, if the system has no preference."""
    app, choice = application(), chosen_theme()
    scheme = app.styleHints().colorScheme() if choice == "system" else _SCHEMES[choice]
    COLORS.update({name: shades[scheme == Qt.ColorScheme.Light] for name, shades in _SHADES.items()})
    palette = QPalette(color("raised"), color("window"))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], color(name))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], color("faint"))
    app.setPalette(palette)
    sheet = resources.files("tagseg_resources").joinpath("theme.qss").read_text()
    app.setStyleSheet(Template(sheet).substitute(COLORS))


def color(name: str) -> QColor:
    return QColor(COLORS[name])


def class_color(label_class: LabelClass) -> QColor:
    """Background is black in files, which would not show on a dark screen."""
    return QColor("#c9ced8" if label_class.id == BACKGROUND.id else label_class.color)


def ink_on(fill: QColor) -> QColor:
    luma = 0.3 * fill.redF() + 0.59 * fill.greenF() + 0.11 * fill.blueF()
    return QColor("#111317" if luma > 0.5 else "white")


def icon(name: str, tint: str = "text") -> QIcon:
    return QIcon(Glyph(name, lambda mode: color("faint" if mode == QIcon.Mode.Disabled else tint)))


def described(control: W, name: str, tip: str = "") -> W:
    """Give a control its name for screen readers, and its tooltip."""
    control.setAccessibleName(name)
    control.setToolTip(tip or name)
    return control


def push_button(title: str, tip: str) -> QPushButton:
    return described(QPushButton(title, autoDefault=False), title, tip)


def plain_label(text: str = "", *, role: str = "", wrap: bool = False) -> QLabel:
    """Left to itself, a label would read a name like `<b>x</b>` as markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(role)
    return label


def small_button(icon_name: str, purpose: str) -> QToolButton:
    button = QToolButton()
    button.setObjectName("small")
    button.setIcon(icon(icon_name, "muted"))
    return described(button, purpose)


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"
