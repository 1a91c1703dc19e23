"""How one image looks in the grid."""

from functools import cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QIcon, QImage, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from tagseg_app.current.cache import ByteCache
from tagseg_app.finding.suggestions import Suggestions
from tagseg_app.folder.document import Document
from tagseg_app.folder.worklist import Worklist
from tagseg_app.glyphs import Glyph
from tagseg_app.theme import class_color, color, ink_on, plain_tooltip

Index = QModelIndex | QPersistentModelIndex

_CHIP = 17
# Icon and fill. Each state has a shape of its own, so that colour is never all that tells them apart.
_BADGES = {
    "untagged": ("circle-outline", "raised"),
    "tagged": ("tag", "muted"),
    "corrected": ("brush", "accent"),
    "accepted": ("check-bold", "good"),
    "flagged": ("flag", "warning"),
}


def draw_chip(painter: QPainter, area: QRect, fill: QColor, text: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(ink_on(fill))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


@cache
def _glyph(shape: str, ink: str) -> QPixmap:
    return QIcon(Glyph(shape, lambda _: QColor(ink))).pixmap(2 * _CHIP)


class ThumbnailDelegate(QStyledItemDelegate):
    def __init__(
        self,
        document: Document,
        worklist: Worklist,
        suggestions: Suggestions,
        thumbnails: ByteCache[QImage],
        masks: ByteCache[QImage],
    ) -> None:
        super().__init__(document)
        self._document, self._thumbnails, self._masks = document, thumbnails, masks
        self._worklist, self._suggestions = worklist, suggestions
        self.with_masks = False
        self.cell = QSize(128, 122)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.cell

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if index.isValid():
            name = self._document.shown[index.row()]
            said = self._document.snapshot.annotation(name)
            tags = ", ".join(each.name for each in self._document.classes if each.id in said.all_tags)
            offered = (
                f"Suggested: {s.label.name}, {_percent(s.confidence)}" for s in self._suggestions.of(name)
            )
            lines = (name, said.state.capitalize(), tags, *offered)
            QToolTip.showText(event.globalPos(), plain_tooltip("\n".join(filter(None, lines))), view)
        return index.isValid()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name = self._document.shown[index.row()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        card = option.rect.adjusted(3, 3, -3, -3)
        photo = card.adjusted(4, 4, -4, -22)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(color("accent"), 1.5) if selected else Qt.PenStyle.NoPen)
        painter.setBrush(color("chosen" if selected else "panel"))
        painter.drawRoundedRect(card, 6, 6)
        if image := self._thumbnails.get(self._document.content_key(name)):
            area = QRectF(0, 0, 0, 0)
            area.setSize(image.size().scaled(photo.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(QRectF(photo).center())
            painter.drawImage(area, image)
            if self.with_masks and (mask := self._masks.get(name)):
                painter.drawImage(area, mask)

        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(color("text" if selected else "muted"))
        caption = QRect(photo.left(), photo.bottom() + 2, photo.width(), 19)
        elided = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, caption.width())
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, elided)
        inset = photo.adjusted(3, 3, -3, -3)
        self._draw_tags(painter, inset, name)
        self._draw_suggestions(painter, inset, name)
        self._draw_badges(painter, inset, name)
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

    def _draw_suggestions(self, painter: QPainter, area: QRect, name: str) -> None:
        """Hollow and dashed, so that none passes for a tag. The best is on top."""
        metrics, found = painter.fontMetrics(), self._suggestions.of(name)[: area.height() // (_CHIP + 2) - 1]
        for place, (label, confidence) in enumerate(reversed(found)):
            tail = f"? {_percent(confidence)}"
            room = area.width() - metrics.horizontalAdvance(tail) - 8
            text = metrics.elidedText(label.name, Qt.TextElideMode.ElideRight, room) + tail
            chip = QRect(area.left(), area.bottom() - _CHIP + 1, metrics.horizontalAdvance(text) + 8, _CHIP)
            chip.translate(0, -place * (_CHIP + 2))
            draw_chip(painter, chip, color("panel"), text)
            painter.setPen(QPen(class_color(label), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(chip, 4, 4)

    def _draw_badges(self, painter: QPainter, area: QRect, name: str) -> None:
        annotation = self._document.snapshot.annotation(name)
        states = [annotation.state, *(["accepted"] if annotation.flagged and annotation.accepted else [])]
        for place, state in enumerate(states):
            corner = QRect(area.right() - _CHIP + 1 - place * (_CHIP + 2), area.top(), _CHIP, _CHIP)
            shape, fill = _BADGES[state]
            draw_chip(painter, corner, color(fill), "")
            painter.drawPixmap(corner.adjusted(2, 2, -2, -2), _glyph(shape, ink_on(color(fill)).name()))
        problem, ranking = self._document.problems.get(name), self._worklist.ranking
        note = ranking.notes.get(name, "") if ranking and ranking.notes else ""
        text, fill = (problem.badge, "warning") if problem else (note, "accent")
        if text:
            width = painter.fontMetrics().horizontalAdvance(text) + 10
            draw_chip(painter, QRect(area.left(), area.top(), width, _CHIP), color(fill), text)


def _percent(chance: float) -> str:
    """Rounded down, so that it reaches any threshold that it seems to, and is never certain."""
    return f"{min(int(100 * chance), 99)}%"
