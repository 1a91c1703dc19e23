"""The thumbnails: a list view that reads only those on screen."""

from bisect import bisect_left
from pathlib import Path

import numpy as np
from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QKeyEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView

from tagseg.errors import TagSegError
from tagseg.images import read_thumbnail
from tagseg_app.cache import ByteCache
from tagseg_app.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.panels.thumbnail import Index, ThumbnailDelegate
from tagseg_app.theme import plain_tooltip

_MIN_CELL_WIDTH = 120
_THUMBNAIL_SIZE = 256
_THUMBNAIL_BUDGET = 64 << 20
_BATCH = 6


class _Names(QAbstractListModel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._document.names)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        name = self._document.names[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            tags = self._document.snapshot.annotation(name).all_tags
            listed = ", ".join(each.name for each in self._document.classes if each.id in tags)
            return plain_tooltip(f"{name}\n{listed or 'No tags'}")
        return name if role == Qt.ItemDataRole.DisplayRole else None


class Grid(QListView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.thumbnails = ByteCache[QImage](_THUMBNAIL_BUDGET)
        self._names = _Names(document)
        self._delegate = ThumbnailDelegate(document, self.thumbnails)
        self.setModel(self._names)
        self.setItemDelegate(self._delegate)
        self.setAccessibleName("Images")
        self.setObjectName("grid")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(_MIN_CELL_WIDTH + 30)

        self._fetch_soon = QTimer(self, singleShot=True, interval=0)
        self._fetch_soon.timeout.connect(self._fetch)
        self.selectionModel().currentChanged.connect(self._on_current)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        document.listed.connect(self._relist)
        document.moved.connect(self._follow)
        document.edited.connect(self._repaint)
        document.flagged.connect(self._repaint)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The list keeps room for a scroll bar, besides the one that it shows.
        room = self.viewport().width() - self.verticalScrollBar().sizeHint().width() - 1
        width = room // max(1, room // _MIN_CELL_WIDTH)
        self._delegate.cell = QSize(width, width * 3 // 4 + 26)
        self.setGridSize(self._delegate.cell)
        self.verticalScrollBar().setSingleStep(24)
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._fetch_soon.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Letters and Space belong to the window, not to the list's search."""
        if event.text().isprintable() and event.text():
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _relist(self) -> None:
        self._names.beginResetModel()
        self._names.endResetModel()

    def _repaint(self) -> None:
        self.viewport().update()

    def _follow(self) -> None:
        current = self._document.current
        if current is not None and self.currentIndex().row() != (row := self._document.rows[current]):
            replace = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(self._names.index(row), replace)
        self._on_selection()

    def _on_current(self, index: QModelIndex) -> None:
        if index.isValid():
            self._document.go_to(self._document.names[index.row()])

    def _on_selection(self) -> None:
        names, selection = self._document.names, self.selectionModel().selection()
        spans = (selection.at(index) for index in range(selection.count()))
        self._document.select([name for span in spans for name in names[span.top() : span.bottom() + 1]])

    def _fetch(self) -> None:
        document = self._document
        first, last = (
            bisect_left(range(len(document.names)), y, key=self._top_of)
            for y in (-self._delegate.cell.height(), self.viewport().height())
        )
        document.visible = document.names[first:last]
        wanted = [
            name for name in document.visible if name not in self.thumbnails and document.is_readable(name)
        ]
        if wanted and self.isVisible() and not document.jobs.task(Lane.THUMBNAILS):
            paths = {name: document.root / name for name in wanted[:_BATCH]}
            document.jobs.start(
                Lane.THUMBNAILS, lambda task: _read(paths, task), self._keep, document.refused.emit
            )

    def _top_of(self, row: int) -> int:
        return self.visualRect(self._names.index(row)).top()

    def _keep(self, images: dict[str, QImage]) -> None:
        for name, image in images.items():
            self.thumbnails.put(name, image, image.sizeInBytes())
        self._repaint()


def _read(paths: dict[str, Path], task: Task) -> dict[str, QImage]:
    images = {}
    for name, path in paths.items():
        task.checkpoint()
        try:
            rgb = np.ascontiguousarray(read_thumbnail(path, _THUMBNAIL_SIZE))
        except TagSegError as error:
            task.skip(path, error)
        else:
            borrowed = QImage(
                rgb.data, rgb.shape[1], rgb.shape[0], rgb.strides[0], QImage.Format.Format_RGB888
            )
            images[name] = borrowed.convertToFormat(QImage.Format.Format_RGB32)
    return images
