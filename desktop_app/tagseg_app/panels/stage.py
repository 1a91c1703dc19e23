"""The canvas, with the tools above it and the way onward below."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tagseg.arrays import UNLABELLED, Flags
from tagseg.project import edits
from tagseg_app.canvas.colors import by_class, by_doubt
from tagseg_app.canvas.view import Canvas
from tagseg_app.document import Document
from tagseg_app.review import Review
from tagseg_app.theme import plain_label
from tagseg_app.tools import TAG, TOOLS
from tagseg_app.tools.gesture import Gesture, Point, Surface
from tagseg_app.tools.toolbox import Toolbox

_STROKE_OPACITY = 0.85
# In pixels. Between these two widths, the tools drop their names.
_MIN_WIDTH, _ROOMY_WIDTH = 500, 680


class Stage(QWidget):
    def __init__(
        self, document: Document, review: Review, toolbox: Toolbox, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._document, self._review, self._toolbox = document, review, toolbox
        self.canvas = Canvas()
        self.buttons: dict[str, QToolButton] = {}
        self.problem = plain_label(role="problem", wrap=True)
        self._caption = plain_label(role="muted")
        self._caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._size = plain_label(role="muted")
        self._size.setToolTip("Brush size: [ and ]")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(50)
        self.opacity.setMaximumWidth(90)
        self.opacity.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.opacity.setToolTip("Overlay opacity. Hold S to hide it")
        self.opacity.setAccessibleName("Overlay opacity")
        self._sized = False
        self.setMinimumWidth(_MIN_WIDTH)
        self._lay_out(actions)

        self.opacity.valueChanged.connect(self._show_opacity)
        review.picture_changed.connect(self._show_picture)
        review.overlay_changed.connect(self._show_overlay)
        document.flagged.connect(self._describe)
        toolbox.changed.connect(self._show_tool)
        self.problem.hide()
        self._show_opacity()
        self._show_tool()

    def hide_overlay(self, hidden: bool) -> None:
        self.canvas.overlay.setVisible(not hidden)
        self.canvas.strokes.setVisible(not hidden)

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles = Qt.ToolButtonStyle
        style = styles.ToolButtonIconOnly if self.width() < _ROOMY_WIDTH else styles.ToolButtonTextBesideIcon
        for tool in TOOLS:
            self.buttons[f"tool.{tool.id}"].setToolButtonStyle(style)

    def _lay_out(self, actions: Mapping[str, QAction]) -> None:
        def button(key: str, *, text: bool = True) -> QToolButton:
            made = self.buttons[key] = QToolButton()
            made.setIconSize(QSize(18, 18))
            made.setDefaultAction(actions[key])
            if text and not actions[key].icon().isNull():
                made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            return made

        views = [button(f"view.{view}") for view in ("mask", "patches", "confidence")]
        top = _bar([*(button(f"tool.{tool.id}") for tool in TOOLS), self._size], [*views, self.opacity])
        steps = [button("previous", text=False), button("next", text=False), self._caption]
        bottom = _bar(steps, [button("least_certain"), button("accept")])
        self.buttons["accept"].setObjectName("primary")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (top, self.problem, self.canvas, bottom):
            column.addWidget(widget, stretch=widget is self.canvas)

    def _show_picture(self) -> None:
        rgb = self._review.rgb
        self.canvas.show_picture(rgb)
        if rgb is not None and not self._sized:
            self._sized = True
            self._toolbox.resize(max(rgb.shape) // 30)

    def _show_overlay(self) -> None:
        review, classes = self._review, self._document.classes
        if review.view == "confidence" and review.prediction and review.accepted is None:
            self.canvas.overlay.display(review.prediction.confidence, by_doubt)
        else:
            self.canvas.overlay.display(review.mask, by_class(classes[1:]))
        self.canvas.strokes.display(review.strokes, by_class(classes))
        self._describe()

    def _show_opacity(self) -> None:
        self.canvas.overlay.setOpacity(self.opacity.value() / 100)
        self.canvas.strokes.setOpacity(_STROKE_OPACITY)

    def _show_tool(self) -> None:
        drawing = self._toolbox.tool is not TAG
        self.canvas.use_tool(self._begin if drawing else None, self._toolbox.size)
        self._size.setText(f"{self._toolbox.size} px" if drawing else "")

    def _describe(self) -> None:
        document, name = self._document, self._document.current
        problem = document.problems.get(name or "")
        self.problem.setText(problem.message if problem else "")
        self.problem.setVisible(problem is not None)
        if name is not None:
            state = "accepted  ·  " if self._review.accepted is not None else ""
            self._caption.setText(f"{document.rows[name] + 1} of {len(document.names)}  ·  {state}{name}")

    def _begin(self, start: Point) -> Gesture | None:
        review, toolbox, name = self._review, self._toolbox, self._document.current
        if review.rgb is None or name is None or toolbox.tool.begin is None:
            return None
        shape = (review.rgb.shape[0], review.rgb.shape[1])
        if review.strokes is None:
            review.strokes = np.full(shape, UNLABELLED, np.uint16)
            self._show_overlay()
        commit = partial(self._commit, name, shape)
        surface = Surface(review.strokes, self.canvas.strokes.refresh, commit, toolbox.class_id, toolbox.size)
        return toolbox.tool.begin(surface, start)

    def _commit(
        self, name: str, shape: tuple[int, int], origin: tuple[int, int], where: Flags, value: int
    ) -> None:
        if not self._document.edit(lambda now: edits.paint(now, name, shape, origin, where, value)):
            self._review.reload_labels()


def _bar(left: list[QWidget], right: list[QWidget]) -> QFrame:
    """The last widget on the left takes the spare room."""
    bar = QFrame()
    bar.setObjectName("panel")
    row = QHBoxLayout(bar)
    row.setContentsMargins(10, 7, 12, 7)
    row.setSpacing(5)
    for widget in left + right:
        row.addWidget(widget, stretch=widget is left[-1])
    return bar
