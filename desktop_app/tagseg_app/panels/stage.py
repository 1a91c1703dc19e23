"""The picture or a volume's three views, with the tools beside it and the way onward below."""

from collections.abc import Mapping
from typing import get_args

from PySide6.QtCore import QCoreApplication, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tagseg_app.current.review import Review, View
from tagseg_app.folder.document import Document
from tagseg_app.panels.display import Display
from tagseg_app.panels.pane import Pane
from tagseg_app.panels.scan_bar import ScanBar
from tagseg_app.theme import icon, plain_label
from tagseg_app.tools import TOOLS
from tagseg_app.tools.toolbox import Toolbox

_RESIZE = 3
"""The brush is sized afresh for an image that is this many times larger or smaller."""


class Stage(QWidget):
    def __init__(
        self, document: Document, review: Review, toolbox: Toolbox, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._document, self._review, self._toolbox = document, review, toolbox
        self.panes = [Pane(number, review, toolbox) for number in range(3)]
        self.canvas = self.panes[0]
        self._views = QGridLayout()
        self.scan_bar = ScanBar(document, review, actions["auto_window"], actions["interpolate"])
        self.buttons: dict[str, QToolButton] = {}
        self.problem = plain_label(role="problem", wrap=True)
        self._caption = plain_label(role="muted")
        self._caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._size = plain_label(role="muted")
        self._size.setToolTip("Brush size, in pixels")
        self._size.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._class_id = toolbox.class_id
        self.display = Display(review, actions["reset_look"], self)
        self._sized_for = 0
        self._lay_out(actions)

        document.arranged.connect(self._describe)
        review.look.toned.connect(self._show_tone)
        review.picture_changed.connect(self._show_picture)
        review.overlay_changed.connect(self._describe)
        document.problems_changed.connect(self._describe)
        toolbox.changed.connect(self._show_tool)
        self.problem.hide()
        self._show_tool()

    @property
    def pane(self) -> Pane:
        """The one that keys act on: that under the mouse, or the large one."""
        return next((pane for pane in self.panes if pane.underMouse() and pane.isVisible()), self.canvas)

    def hide_overlay(self, hidden: bool) -> None:
        for pane in self.panes:
            for layer in (pane.heat, pane.overlay, pane.strokes, pane.marks):
                layer.setVisible(not hidden)

    def hold_space(self, held: bool) -> None:
        for pane in self.panes:
            pane.hold_space(held)

    def fit(self) -> None:
        for pane in self.panes:
            pane.fit()

    def open_display(self) -> None:
        self.display.open_under(self.buttons["display"])

    def show_heat(self) -> None:
        """Of the class in hand or, if a heat map is on show, of the next class."""
        look, ids = self._review.look, [each.id for each in self._document.classes]
        now = look.heat_class if look.heat_class in ids else self._toolbox.class_id
        look.set_heat_class(ids[(ids.index(now) + (self._review.view == "heat")) % len(ids)])
        self._review.show_view("heat")

    def _lay_out(self, actions: Mapping[str, QAction]) -> None:
        def button(key: str, *, text: bool = True) -> QToolButton:
            made = self.buttons[key] = QToolButton()
            made.setIconSize(QSize(18, 18))
            made.setDefaultAction(actions[key])
            made.setAccessibleName(actions[key].text())
            if text and not actions[key].icon().isNull():
                made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            return made

        views: list[QWidget] = [button(f"view.{view}") for view in get_args(View)]
        top = _bar([*views, QWidget()], [button("display", text=False)])
        strip = QFrame()
        strip.setObjectName("panel")
        tools = QVBoxLayout(strip)
        tools.setContentsMargins(5, 7, 5, 0)
        tools.setSpacing(1)
        for widget in (*(button(f"tool.{tool.id}", text=False) for tool in TOOLS), self._size):
            tools.addWidget(widget)
        tools.addStretch()
        steps = [button("previous", text=False), button("next", text=False), self._caption]
        bottom = _bar(steps, [button("least_certain"), button("accept")])
        self.buttons["accept"].setObjectName("primary")
        row, column = QHBoxLayout(self), QVBoxLayout()
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(strip)
        row.addLayout(column, stretch=1)
        self._views.setSpacing(2)
        self._views.setColumnStretch(0, 3)
        self._views.addWidget(self.canvas, 0, 0, 2, 1)
        for place, pane in enumerate(self.panes[1:]):
            self._views.addWidget(pane, place, 1)
            self._views.setRowStretch(place, 1)
            pane.hide()
        for widget in (top, self.problem, self.scan_bar, bottom):
            column.addWidget(widget)
        column.insertLayout(2, self._views, stretch=1)

    def _show_picture(self) -> None:
        if not (subject := self._review.subject):
            return
        self._views.setColumnStretch(1, 2 * subject.has_depth)
        for pane in self.panes[1:]:
            pane.setVisible(subject.has_depth)
        side = max(subject.shape)
        if not self._sized_for / _RESIZE < side < self._sized_for * _RESIZE:
            self._sized_for = side
            self._toolbox.resize(side // 30)

    def _show_tone(self) -> None:
        """A picture that is not shown as it is must not pass for one that is."""
        tint = "text" if self._review.look.is_plain else "warning"
        self.buttons["display"].defaultAction().setIcon(icon("tune-variant", tint))

    def _show_tool(self) -> None:
        # Qt merges the moves that queue up on a busy machine, which would cut a path's corners.
        merging = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
        QCoreApplication.setAttribute(merging, not self._toolbox.tool.traces)
        self._size.setText(str(self._toolbox.size) if self._toolbox.tool.sized else "")
        if self._toolbox.class_id != self._class_id:
            self._class_id = self._toolbox.class_id
            self._review.look.set_heat_class(self._class_id)

    def _describe(self) -> None:
        document, name = self._document, self._document.current
        problem = document.problems.get(name or "")
        self.problem.setText(problem.message if problem else "")
        self.problem.setVisible(problem is not None)
        if name is not None:
            state = "accepted  ·  " if self._review.accepted is not None else ""
            row = document.shown_rows.get(name)
            place = "" if row is None else f"{row + 1} of {len(document.shown)}  ·  "
            self._caption.setText(f"{place}{state}{name}")


def _bar(left: list[QWidget], right: list[QWidget]) -> QFrame:
    """The last widget on the left takes the spare room."""
    bar = QFrame()
    bar.setObjectName("panel")
    row = QHBoxLayout(bar)
    row.setContentsMargins(6, 7, 10, 7)
    row.setSpacing(2)
    for widget in left + right:
        row.addWidget(widget, stretch=widget is left[-1])
    return bar
