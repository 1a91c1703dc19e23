"""Crops of patches in a scrolling list. Only those on screen are cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tagseg.arrays import Rgb
from tagseg.features.tiling import Zoom
from tagseg.segmentation.discovery import Spot
from tagseg.workflows.inspection import CROP, crops
from tagseg_app.current.cache import ByteCache
from tagseg_app.panels.bank_jobs import BankJobs
from tagseg_app.theme import color, described, plain_tooltip

_Index = QModelIndex | QPersistentModelIndex

_SIDE, _PAD, _LINE = 58, 3, 18
_BATCH = 8
_BUDGET = 40 << 20
_OWN_KEYS = (
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_Delete,
    Qt.Key.Key_Escape,
)


@dataclass(frozen=True)
class Tile:
    key: int | None
    """None is a heading, which cannot be selected."""
    figure: str
    spots: Sequence[Spot] = ()
    title: str = ""
    """A tile with a title takes a whole row."""
    swatch: QColor | None = None
    tip: str = ""


class Gallery(QListWidget):
    chosen = Signal()
    """`key` changed."""
    delete_pressed = Signal()

    def __init__(self, name: str, tip: str, jobs: BankJobs) -> None:
        super().__init__()
        self._topic, self._jobs = name, jobs
        self.tiles: Sequence[Tile] = ()
        self._zoom: Zoom = "coarse"
        self._crops = ByteCache[QImage](_BUDGET)
        self._wanted: dict[Spot, None] = {}
        self._fetch = QTimer(self, singleShot=True, interval=0)
        self._fetch.timeout.connect(self._cut_wanted)
        described(self, name, tip)
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Painter(self))
        self.itemSelectionChanged.connect(self.chosen)

    @property
    def key(self) -> int | None:
        return next((self.tiles[index.row()].key for index in self.selectedIndexes()), None)

    def fill(self, tiles: Sequence[Tile], zoom: Zoom, selected: int | None = None) -> None:
        """It stays scrolled as it was, and doesn't announce the selection."""
        offset = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self.tiles, self._zoom = tiles, zoom
        for tile in tiles:
            item = QListWidgetItem(f"{tile.title} {tile.figure}", self)
            item.setToolTip(plain_tooltip(tile.tip or tile.title))
            if tile.key is None:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            elif tile.key == selected:
                item.setSelected(True)
        self.blockSignals(False)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(offset)

    def select(self, key: int) -> None:
        self.setCurrentRow([tile.key for tile in self.tiles].index(key))
        self.currentItem().setSelected(True)
        self.scrollToItem(self.currentItem())

    def crop(self, spot: Spot) -> QImage | None:
        """None until it has been cut."""
        image = self._crops.get(repr((spot, self._zoom)))
        if image is None:
            self._wanted[spot] = None
            self._fetch.start()
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        if event.rect() == self.viewport().rect():
            self._wanted.clear()  # what has scrolled away
        super().paintEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.indexAt(event.position().toPoint()) in self.selectedIndexes():
            self.clearSelection()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A shaky click would select again what it has just deselected."""

    def event(self, event: QEvent) -> bool:
        ours = isinstance(event, QKeyEvent) and event.key() in _OWN_KEYS and self.key is not None
        if ours and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        elif event.text().strip("\r\t"):  # held keys such as S are the window's
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _cut_wanted(self) -> None:
        if self._wanted and not self._jobs.has(self._topic):
            spots, zoom = list(self._wanted)[:_BATCH], self._zoom
            keep = partial(self._keep, spots, zoom)
            self._jobs.start(
                self._topic, lambda task: crops(spots, zoom, task.checkpoint), keep, lambda _: keep({})
            )

    def _keep(self, spots: list[Spot], zoom: Zoom, cut: dict[Spot, Rgb]) -> None:
        for spot in spots:
            self._wanted.pop(spot, None)
            image = QImage()
            if spot in cut:
                image = QImage(cut[spot].data, CROP, CROP, 3 * CROP, QImage.Format.Format_RGB888).copy()
            self._crops.put(repr((spot, zoom)), image, 3 * CROP**2)
        self.viewport().update()


class _Painter(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        tile, cell = self._gallery.tiles[index.row()], _SIDE + 2 * _PAD
        # Room is kept for the scroll bar, so that its coming doesn't change the layout.
        width = self._gallery.width() - self._gallery.verticalScrollBar().sizeHint().width() - 2
        if tile.title:
            return QSize(width, _LINE + 3 * _PAD + (cell if tile.spots else 0))
        return QSize(width // max(1, width // cell), cell + _LINE)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        tile, box = self._gallery.tiles[index.row()], option.rect.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(color("accent"), 2))
            painter.setBrush(color("chosen"))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), 4, 4)
        painter.setPen(color("muted"))
        if tile.title:
            self._heading(painter, tile, QRect(box.left() + 2, box.top() + 2, box.width() - 4, _LINE))
            for number, spot in enumerate(tile.spots[: box.width() // (_SIDE + _PAD)]):
                left = box.left() + 2 + number * (_SIDE + _PAD)
                self._crop(painter, spot, QRect(left, box.bottom() - _SIDE - 1, _SIDE, _SIDE))
        else:
            painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, tile.figure)
            for spot in tile.spots:
                self._crop(painter, spot, QRect(box.center().x() - _SIDE // 2 + 1, box.top(), _SIDE, _SIDE))
        painter.restore()

    def _heading(self, painter: QPainter, tile: Tile, line: QRect) -> None:
        metrics, middle = painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, tile.figure)
        painter.fillRect(line.left(), line.top() + 3, 12, 12, tile.swatch or color("muted"))
        room = line.adjusted(18, 0, -metrics.horizontalAdvance(tile.figure) - 8, 0)
        painter.setPen(color("text"))
        painter.drawText(
            room, middle, metrics.elidedText(tile.title, Qt.TextElideMode.ElideRight, room.width())
        )

    def _crop(self, painter: QPainter, spot: Spot, square: QRect) -> None:
        painter.fillRect(square, color("raised"))
        if image := self._gallery.crop(spot):
            painter.drawImage(square, image)
