"""The zoomable picture, and the layers over it."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QFrame, QGraphicsItem, QGraphicsRectItem, QGraphicsScene, QGraphicsView, QWidget

from tagseg_app.canvas.layer import Layer
from tagseg_app.canvas.marks import Marks
from tagseg_app.canvas.raster import Raster
from tagseg_app.theme import color

_MAX_ZOOM = 64  # screen pixels to a picture's pixel
_FILLED = 0.96  # of the view, by a fitted picture


class Viewport(QWidget):
    placed = Signal()
    """It was panned, zoomed or resized."""

    def __init__(self) -> None:
        super().__init__()
        self._scene = QGraphicsScene(self)
        self._scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self._view = view = QGraphicsView(self._scene, self)
        view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        view.setAcceptDrops(False)
        view.setRenderHint(QPainter.RenderHint.Antialiasing)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setFrameShape(QFrame.Shape.NoFrame)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setBackgroundBrush(color("canvas"))

        self._root, self.previews = _holder(), _holder()
        self._scene.addItem(self._root)
        self.picture, self.closeup, self.heat = Raster(), Raster(), Raster(always_smooth=True)
        self.overlay, self.strokes = Layer(), Layer()
        for item in (self.picture, self.closeup, self.heat, self.overlay, self.strokes, self.previews):
            item.setParentItem(self._root)
        self.marks = Marks(self, self.to_screen)
        self.bounds = QRectF()
        self.pixel = (1.0, 1.0)
        """Its height and width."""
        self.step_size = 1
        """The side of one of its pixels, in those of the file."""
        self._fitted = True

    def frame(self, shape: tuple[int, ...], pixel: tuple[float, float] = (1, 1)) -> None:
        """Zoom is kept between pictures of one size, so that the same spot can be compared."""
        if (bounds := QRectF(0, 0, shape[1], shape[0])) != self.bounds or pixel != self.pixel:
            self.bounds, self.pixel = bounds, pixel
            self.fit()

    def fit(self) -> None:
        if not self.bounds.isEmpty():
            self._place(_FILLED * self._whole, self.bounds.center(), QRectF(self.rect()).center())
        self._fitted = True

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """`about` is the point of the screen that stays put."""
        if not self.bounds.isEmpty():
            about = QRectF(self.rect()).center() if about is None else about
            scale = min(
                max(self._scale * factor, self._whole / 2), max(_MAX_ZOOM * self.step_size, self._whole)
            )
            self._place(scale, self.to_picture(about), about)

    def pan(self, start: QPointF, end: QPointF) -> None:
        self._place(self._scale, self.to_picture(start), end)

    def to_screen(self, x: float, y: float) -> QPointF:
        return self._root.mapToScene(QPointF(x, y))

    def to_picture(self, position: QPointF) -> QPointF:
        return self._root.mapFromScene(position)

    @property
    def seen(self) -> QRectF:
        return self._root.mapRectFromScene(QRectF(self.rect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.marks.resize(self.size())
        self._view.resize(self.size())
        self._view.setSceneRect(QRectF(self.rect()))
        if self._fitted:
            self.fit()
        elif event.oldSize().isValid():
            grown = QSizeF(event.size() - event.oldSize()) / 2
            self.pan(QPointF(), QPointF(grown.width(), grown.height()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._view.setBackgroundBrush(color("canvas"))

    @property
    def _scale(self) -> float:
        return self._root.transform().m11() / self.pixel[1]

    @property
    def _whole(self) -> float:
        """The scale at which the picture just fits."""
        height, width = self.bounds.height() * self.pixel[0], self.bounds.width() * self.pixel[1]
        return min(max(self.width(), 1) / width, max(self.height(), 1) / height)

    def _place(self, scale: float, point: QPointF, on_screen: QPointF) -> None:
        down, across = (scale * side for side in self.pixel)
        left, top = on_screen.x() - across * point.x(), on_screen.y() - down * point.y()
        self._root.setTransform(QTransform(across, 0, 0, down, left, top))
        self._fitted = False
        self.marks.update()
        self.placed.emit()


def _holder() -> QGraphicsItem:
    item = QGraphicsRectItem()
    item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
    return item
