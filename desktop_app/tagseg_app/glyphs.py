"""Icons drawn from the Material Design font, in a colour that is asked for each time they are painted."""

import json
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap


class Glyph(QIconEngine):
    def __init__(self, name: str, ink: Callable[[QIcon.Mode], QColor]) -> None:
        super().__init__()
        self._name, self._ink = name, ink
        self._family, codes = _font()
        self._character = chr(int(codes[name], 16))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(self._family)
        font.setPixelSize(max(1, min(rect.width(), rect.height())))
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        painter.save()
        painter.setFont(font)
        painter.setPen(self._ink(mode))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return Glyph(self._name, self._ink)


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and its code points by name. Importing qtawesome would load eleven more fonts."""
    package = find_spec("qtawesome")
    assert package
    assert package.origin
    folder = Path(package.origin).with_name("fonts")
    (font,), (codes,) = (folder.glob(f"materialdesignicons6-*.{suffix}") for suffix in ("ttf", "json"))
    (family, *_) = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))
    return family, json.loads(codes.read_bytes())
