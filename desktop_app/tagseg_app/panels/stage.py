"""The picture or a volume's three views, with the tools above and the way onward below."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tagseg_app.document import Document
from tagseg_app.panels.pane import Pane
from tagseg_app.panels.scan_bar import ScanBar
from tagseg_app.review import Review
from tagseg_app.theme import plain_label
from tagseg_app.tools import TOOLS
from tagseg_app.tools.toolbox import Toolbox

_STROKE_OPACITY = 0.85
_STRIP = 3
# In pixels. Between these two widths, the tools drop their names.
_MIN_WIDTH, _ROOMY_WIDTH = 500, 680


class Stage(QWidget):
    def __init__(
        self, document: Document, review: Review, toolbox: Toolbox, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._document, self._review, self._toolbox = document, review, toolbox
        self.panes = [Pane(number, review, toolbox) for number in range(3)]
        self.canvas = self.panes[0]
        self._views = QGridLayout()
        self.scan_bar = ScanBar(review, actions["auto_window"], actions["interpolate"])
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
        review.overlay_changed.connect(self._describe)
        document.flagged.connect(self._describe)
        toolbox.changed.connect(self._show_tool)
        self.problem.hide()
        self._show_opacity()
        self._show_tool()

    @property
    def pane(self) -> Pane:
        """The one that keys act on: that under the mouse, or the large one."""
        return next((pane for pane in self.panes if pane.underMouse() and pane.isVisible()), self._large)

    def hide_overlay(self, hidden: bool) -> None:
        for pane in self.panes:
            for layer in (pane.overlay, pane.strokes, pane.marks):
                layer.setVisible(not hidden)

    def hold_space(self, held: bool) -> None:
        for pane in self.panes:
            pane.hold_space(held)

    def fit(self) -> None:
        for pane in self.panes:
            pane.fit()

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
        self._views.setSpacing(2)
        self._views.setColumnStretch(0, 3)
        self._arrange(self.canvas)
        for pane in self.panes[1:]:
            pane.hide()
        for widget in (top, self.problem, self.scan_bar, bottom):
            column.addWidget(widget)
        column.insertLayout(2, self._views, stretch=1)

    def _arrange(self, large: Pane) -> None:
        self._large = large
        for pane in self.panes:
            self._views.removeWidget(pane)
        self._views.addWidget(large, 0, 0, 2, 1)
        for row, pane in enumerate(pane for pane in self.panes if pane is not large):
            self._views.addWidget(pane, row, 1)
            self._views.setRowStretch(row, 1)

    def _show_picture(self) -> None:
        if not (subject := self._review.subject):
            return
        # In a thin sagittal or coronal stack, the axial view is a mere strip.
        areas = [math.prod(plane.shape[axis] for axis in plane.axes) for plane in subject.planes]
        large = self.panes[areas.index(max(areas)) if max(areas) > _STRIP * areas[0] else 0]
        if large is not self._large:
            self._arrange(large)
        self._views.setColumnStretch(1, 2 * self._review.is_volume)
        for pane in self.panes[1:]:
            pane.setVisible(self._review.is_volume)
        self._show_opacity()
        if not self._sized:
            self._sized = True
            self._toolbox.resize(max(subject.shape) // 30)

    def _show_opacity(self) -> None:
        """On a scan, strokes may cover the whole tumor, so they let it show through as the mask does."""
        subject, opacity = self._review.subject, self.opacity.value() / 100
        for pane in self.panes:
            pane.overlay.setOpacity(opacity)
            pane.strokes.setOpacity(opacity / 2 + 0.1 if subject and subject.scan else _STROKE_OPACITY)

    def _show_tool(self) -> None:
        self._size.setText(f"{self._toolbox.size} px" if self._toolbox.tool.sized else "")

    def _describe(self) -> None:
        document, name = self._document, self._document.current
        problem = document.problems.get(name or "")
        self.problem.setText(problem.message if problem else "")
        self.problem.setVisible(problem is not None)
        if name is not None:
            state = "accepted  ·  " if self._review.accepted is not None else ""
            self._caption.setText(f"{document.rows[name] + 1} of {len(document.names)}  ·  {state}{name}")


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
