"""How one image looks in the grid."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tagseg_app.cache import ByteCache
from tagseg_app.document import Document
from tagseg_app.theme import class_color, color, icon, ink_on

Index = QModelIndex | QPersistentModelIndex

_CHIP = 17


def draw_chip(painter: QPainter, area: QRect, fill: QColor, text: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(ink_on(fill))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


class ThumbnailDelegate(QStyledItemDelegate):
    def __init__(self, document: Document, thumbnails: ByteCache[QImage]) -> None:
        super().__init__(document)
        self._document, self._thumbnails = document, thumbnails
        self._accepted, self._painted = icon("check-bold", "canvas"), icon("brush", "canvas")
        self.cell = QSize(128, 122)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.cell

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name = self._document.names[index.row()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        card = option.rect.adjusted(3, 3, -3, -3)
        photo = card.adjusted(4, 4, -4, -22)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(color("accent"), 1.5) if selected else Qt.PenStyle.NoPen)
        painter.setBrush(color("chosen" if selected else "panel"))
        painter.drawRoundedRect(card, 6, 6)
        if image := self._thumbnails.get(name):
            area = QRectF(0, 0, 0, 0)
            area.setSize(image.size().scaled(photo.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(QRectF(photo).center())
            painter.drawImage(area, image)

        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(color("text" if selected else "muted"))
        caption = QRect(photo.left(), photo.bottom() + 2, photo.width(), 19)
        elided = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, caption.width())
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, elided)
        self._draw_tags(painter, photo.adjusted(3, 3, -3, -3), name)
        self._draw_badges(painter, photo.adjusted(3, 3, -3, -3), name)
        painter.restore()

    def _draw_tags(self, painter: QPainter, area: QRect, name: str) -> None:
        """By name where they fit, else by number."""
        tags = self._document.snapshot.annotation(name).all_tags
        shown = {str(number): each for number, each in enumerate(self._document.classes) if each.id in tags}
        measure = painter.fontMetrics().horizontalAdvance
        by_name = sum(measure(each.name) + 10 for each in shown.values()) <= area.width() + 2
        chip = QRect(area.left(), area.bottom() - _CHIP + 1, 0, _CHIP)
        for number, each in shown.items():
            text = each.name if by_name else number
            chip.setWidth(max(measure(text) + 8, _CHIP))
            if chip.right() > area.right() + 3:
                chip.moveTo(area.left(), chip.top() - _CHIP - 2)
            if chip.top() >= area.top():
                draw_chip(painter, chip, class_color(each), text)
            chip.moveLeft(chip.right() + 3)

    def _draw_badges(self, painter: QPainter, area: QRect, name: str) -> None:
        annotation = self._document.snapshot.annotation(name)
        if annotation.pixel_labels or annotation.boxes:
            corner = QRect(area.right() - _CHIP + 1, area.top(), _CHIP, _CHIP)
            draw_chip(painter, corner, color("good" if annotation.accepted else "text"), "")
            (self._accepted if annotation.accepted else self._painted).paint(
                painter, corner.adjusted(2, 2, -2, -2)
            )
        if problem := self._document.problems.get(name):
            width = painter.fontMetrics().horizontalAdvance(problem.badge) + 10
            draw_chip(painter, QRect(area.left(), area.top(), width, _CHIP), color("warning"), problem.badge)
