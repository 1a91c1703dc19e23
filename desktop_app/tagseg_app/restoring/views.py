"""What the dialog shows: before and after, where that part lies, and the atoms."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import (
    QComboBox,
    QGraphicsItem,
    QGraphicsRectItem,
    QHBoxLayout,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from tagseg.arrays import Floats, Rgb
from tagseg.restoration.atom_sheet import atom_sheet
from tagseg_app.canvas.mouse import Canvas
from tagseg_app.canvas.raster import Raster
from tagseg_app.restoring.bench import Look
from tagseg_app.theme import color, described, plain_label

_STEPS = 1000


class Comparison(QWidget):
    """One picture to zoom and pan: as it is left of a divider, and restored right of it."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = described(Canvas(), "Before and after", "Scroll to zoom, and drag to pan")
        self._right = _outline(self.canvas)
        self._right.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        self._after = Raster()
        self._after.setParentItem(self._right)
        self._after.setFlag(QGraphicsItem.GraphicsItemFlag.ItemStacksBehindParent)
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(0, _STEPS)
        slider.setSingleStep(_STEPS // 100)
        slider.setValue(_STEPS // 2)
        self.divider = described(slider, "Divider", "The original is on its left, the result on its right")
        self.divider.valueChanged.connect(self._divide)
        row = QHBoxLayout()
        for widget in (plain_label("Before", role="muted"), slider, plain_label("After", role="muted")):
            row.addWidget(widget)
        column = QVBoxLayout(self)
        column.addWidget(self.canvas, 1)
        column.addLayout(row)
        self.clear_result()

    def display(self, before: Rgb, after: Rgb | None = None) -> None:
        _show(self.canvas, before)
        self._after.display([] if after is None else [after], before.shape, np.asarray)
        self._right.setVisible(after is not None)
        self._divide()

    def clear_result(self) -> None:
        self._right.hide()

    def _divide(self) -> None:
        bounds = self.canvas.bounds
        self._right.setRect(bounds.adjusted(bounds.width() * self.divider.value() / _STEPS, 0, 0, 0))


class Overview(Canvas):
    """The whole picture, with the part on preview outlined. It is hidden if that part is all of it."""

    def __init__(self) -> None:
        super().__init__()
        described(self, "Whole image", "Click the part to preview")
        self.setMinimumHeight(150)
        self._part = _outline(self)
        self.hide()

    def display(self, look: Look) -> None:
        rows, columns = look.box
        self.frame(look.shape)
        self.picture.display([look.overview], look.shape, np.asarray)
        self._part.setRect(QRectF(columns.start, rows.start, *look.crop.shape[1::-1]))
        self.setVisible(look.crop.shape[:2] != look.shape)


class AtomViewer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._atoms: Floats = np.zeros((0, 0, 0, 0), np.float32)
        self.canvas = described(Canvas(), "Atoms", "Each tile is an 8 x 8 atom. Scroll to zoom")
        self.level = described(QComboBox(), "Level", "Each level learns what those before it left over")
        self.level.currentIndexChanged.connect(self._draw)
        self.note = plain_label(role="muted")
        row = QHBoxLayout()
        row.addWidget(self.level)
        row.addWidget(self.note, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.canvas, 1)
        column.addLayout(row)

    def display(self, atoms: Floats) -> None:
        if atoms is not self._atoms:
            self._atoms = atoms
            self.level.clear()
            self.level.addItems(["Every level", *(f"Level {each + 1}" for each in range(len(atoms)))])
            self.level.setVisible(len(atoms) > 1)

    def _draw(self, chosen: int) -> None:
        levels, members, count, _ = self._atoms.shape
        if chosen > 0:
            atoms, rows = self._atoms[chosen - 1, :, None], "A row for each member." if members > 1 else ""
        else:
            whose = ", from the first of its members" if members > 1 else ""
            atoms, rows = self._atoms[:, :1], f"A row for each level{whose}." if levels > 1 else ""
        _show(self.canvas, atom_sheet(atoms))
        self.note.setText(f"{levels * members * count:,} atoms in all. {rows}")


def _show(canvas: Canvas, pixels: Rgb) -> None:
    canvas.frame(pixels.shape)
    canvas.picture.display([pixels], pixels.shape, np.asarray)


def _outline(canvas: Canvas) -> QGraphicsRectItem:
    item, pen = QGraphicsRectItem(canvas.previews), QPen(color("accent"), 2)
    pen.setCosmetic(True)
    item.setPen(pen)
    return item
