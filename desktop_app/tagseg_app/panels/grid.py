"""The thumbnails: a list view that reads only those on screen."""

from bisect import bisect_left
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSize,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView

from tagseg.errors import TagSegError
from tagseg.images import read_thumbnail
from tagseg_app.current.cache import ByteCache
from tagseg_app.finding.suggestions import Suggestions
from tagseg_app.folder.document import Document
from tagseg_app.folder.worklist import Worklist
from tagseg_app.jobs import Lane, Task
from tagseg_app.panels.thumbnail import ThumbnailDelegate
from tagseg_app.theme import color

_MIN_CELL_WIDTH = 120
_THUMBNAIL_SIZE = 256
_THUMBNAIL_BUDGET = 64 << 20
_MASK_BUDGET = 32 << 20
_BATCH = 6
_NO_MATCH = "No image passes this filter.\nClear it with the cross above."


class Grid(QListView):
    looked = Signal()
    """`document.visible` is up to date."""

    def __init__(self, document: Document, worklist: Worklist, suggestions: Suggestions) -> None:
        super().__init__()
        self._document = document
        self.thumbnails = ByteCache[QImage](_THUMBNAIL_BUDGET)
        self.masks = ByteCache[QImage](_MASK_BUDGET)
        # Qt's own model: laying out asks it about every row, which is too slow through Python.
        self._model = QStringListModel(self)
        self._names: list[str] = []
        self._is_rearranging = False
        self._delegate = ThumbnailDelegate(document, worklist, suggestions, self.thumbnails, self.masks)
        self.setModel(self._model)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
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
        document.arranged.connect(self._rearrange)
        document.listed.connect(self._repaint)
        document.replaced.connect(self._on_replaced)
        document.moved.connect(self._follow)
        document.edited.connect(self._repaint)
        document.problems_changed.connect(self._repaint)
        worklist.changed.connect(self._repaint)
        suggestions.changed.connect(self._repaint)

    def show_masks(self, shown: bool) -> None:
        self._delegate.with_masks = shown
        self._repaint()

    def reveal_current(self) -> None:
        self.scrollTo(self.currentIndex())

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
        if self._document.names and not self._names:
            with QPainter(self.viewport()) as painter:
                painter.setPen(color("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(12, 0, -12, 0), flags, _NO_MATCH)
        self._fetch_soon.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Letters and Space belong to the window, not to the list's search."""
        if event.text().isprintable() and event.text():
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _rearrange(self) -> None:
        """The selection, and the thumbnails on screen, stay where they are as far as they can."""
        document, bar = self._document, self.verticalScrollBar()
        rows, (first, last) = document.shown_rows, self._rows_on_screen()
        anchor = next((row for row in range(first, last) if self._names[row] in rows), None)
        place = (
            (rows[self._names[anchor]], self._top_of(anchor)) if anchor is not None and bar.value() else None
        )
        scrolled, selected = bar.value(), [name for name in document.selection if name in rows]
        self._is_rearranging, self._names = True, document.shown
        self._model.setStringList(self._names)
        self.setAutoScroll(False)
        if document.current in rows:
            current, flags = self._model.index(rows[document.current]), QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(current, flags.NoUpdate)
            selected = selected or [document.current]
        spans = self._spans(sorted(rows[name] for name in selected))
        self.selectionModel().select(spans, QItemSelectionModel.SelectionFlag.Select)
        self.setAutoScroll(True)
        self._is_rearranging = False
        self.executeDelayedItemsLayout()
        bar.setValue(bar.value() + self._top_of(place[0]) - place[1] if place else scrolled)
        if selected != document.selection:
            document.select(selected)

    def _spans(self, rows: list[int]) -> QItemSelection:
        spans = QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            pairs = list(run)
            spans.select(self._model.index(pairs[0][1]), self._model.index(pairs[-1][1]))
        return spans

    def _repaint(self) -> None:
        self.viewport().update()

    def _follow(self) -> None:
        row = self._document.shown_rows.get(self._document.current or "")
        if row is not None and self.currentIndex().row() != row:
            replace = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(self._model.index(row), replace)
        self._on_selection()

    def _on_current(self, index: QModelIndex) -> None:
        if index.isValid() and self._document.scanned and not self._is_rearranging:
            self._document.go_to(self._names[index.row()])

    def _on_selection(self) -> None:
        if self._document.scanned and not self._is_rearranging:
            names, selection = self._names, self.selectionModel().selection()
            spans = (selection.at(index) for index in range(selection.count()))
            self._document.select([name for span in spans for name in names[span.top() : span.bottom() + 1]])

    def _rows_on_screen(self) -> tuple[int, int]:
        first, last = (
            bisect_left(range(len(self._names)), y, key=self._top_of)
            for y in (-self._delegate.cell.height(), self.viewport().height())
        )
        return first, last

    def _fetch(self) -> None:
        document = self._document
        document.visible = self._names[slice(*self._rows_on_screen())]
        if not self.isVisible():
            return
        wanted = [
            name
            for name in document.visible
            if document.content_key(name) not in self.thumbnails and document.is_readable(name)
        ]
        if wanted and not document.jobs.task(Lane.THUMBNAILS):
            paths = {document.content_key(name): document.root / name for name in wanted[:_BATCH]}
            document.jobs.start(Lane.THUMBNAILS, partial(_read, paths), self._keep, document.refused.emit)
        self.looked.emit()

    def _on_replaced(self) -> None:
        """A read that is under way may yet call the new file unreadable."""
        self._document.jobs.cancel(Lane.THUMBNAILS)
        self._repaint()

    def _top_of(self, row: int) -> int:
        return self.visualRect(self._model.index(row)).top()

    def _keep(self, images: dict[str, QImage]) -> None:
        for key, image in images.items():
            self.thumbnails.put(key, image, image.sizeInBytes())
        self._repaint()


def _read(paths: dict[str, Path], task: Task) -> dict[str, QImage]:
    images = {}
    for key, path in paths.items():
        task.checkpoint()
        try:
            rgb = np.ascontiguousarray(read_thumbnail(path, _THUMBNAIL_SIZE))
        except TagSegError as error:
            task.skip(path, error)
        else:
            borrowed = QImage(
                rgb.data, rgb.shape[1], rgb.shape[0], rgb.strides[0], QImage.Format.Format_RGB888
            )
            images[key] = borrowed.convertToFormat(QImage.Format.Format_RGB32)
    return images
