"""Areas, counts and intensities, as a table and a CSV file."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QTableView, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.workflows.measuring import Measurement, measure, measure_project, write_measurements
from tagseg_app.dialogs import choose_new_file
from tagseg_app.jobs import Lane, Task
from tagseg_app.theme import described, plain_label

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex

_UNITS = {"mm2": "mm²", "ml": "ml"}
_COLUMNS: dict[str, Callable[[Measurement], str]] = {
    "Image": lambda each: each.image,
    "Class": lambda each: f"{each.class_name or 'all'} {each.number or ''}",
    "Size": lambda each: (
        f"{each.pixels:,} px" if each.size is None else f"{each.size:.4g} {_UNITS[each.unit]}"
    ),
    "Share": lambda each: f"{each.share:.1%}",
    "Count": lambda each: f"{each.count:,}",
    "Centre": lambda each: ", ".join(f"{place:.0f}" for place in each.centre),
    "Intensity": lambda each: "" if each.intensity is None else f"{each.intensity:.4g}",
}
_TITLES, _TEXT_COLUMNS = list(_COLUMNS), 2
_LEVELS = {"By class": "class", "By object": "object", "By image": "image"}


class _Table(QAbstractTableModel):
    rows: tuple[Measurement, ...] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.TextAlignmentRole and index.column() >= _TEXT_COLUMNS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        shown = role == Qt.ItemDataRole.DisplayRole
        return _COLUMNS[_TITLES[index.column()]](self.rows[index.row()]) if shown else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        shown = (orientation, role) == (Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
        return _TITLES[section] if shown else None


class MeasuresPanel(QWidget):
    def __init__(self, work: "Workspace") -> None:
        super().__init__()
        self._work, self._document = work, work.document
        self._measured: list[Measurement] = []
        self.model, self._table = _Table(self), QTableView(showGrid=False, wordWrap=False)
        self._table.setModel(self.model)
        self._table.verticalHeader().hide()
        self._table.horizontalHeader().setResizeContentsPrecision(30)
        self._table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.scope, self.level = QComboBox(), QComboBox()
        self.scope.addItems(["This image", "All images"])
        self.level.addItems(list(_LEVELS))
        self.export = QPushButton("Export all as CSV…")
        self.note = plain_label(role="muted", wrap=True)
        for widget, purpose in [
            (self.scope, "Which images to measure"),
            (self.level, "What each row stands for"),
            (self._table, "Measurements; double-click a row to open its image"),
            (self.export, "Write the rows of every image, class and object"),
        ]:
            described(widget, purpose)
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        choices = QHBoxLayout()
        choices.addWidget(self.scope)
        choices.addWidget(self.level)
        column = QVBoxLayout(self)
        column.addLayout(choices)
        for widget in (self._table, self.note, self.export):
            column.addWidget(widget)

        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._measure)
        work.review.overlay_changed.connect(self._on_mask)
        self._document.edited.connect(self._pause.start)
        self.scope.currentIndexChanged.connect(self._measure)
        self.level.currentIndexChanged.connect(self._fill)
        self._table.doubleClicked.connect(self._open)
        self.export.clicked.connect(self._export)

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()

    def _on_mask(self) -> None:
        if not self.scope.currentIndex():
            self._pause.start()

    def _measure(self) -> None:
        if not self.isVisible():
            return
        document, review, name = self._document, self._work.review, self._document.current
        if self.scope.currentIndex():
            self._start(self._of_folder())
        elif name and review.is_whole and (seen := review.seen_later()):
            path, classes, accepted = document.root / name, document.classes, review.accepted is not None
            self._start(lambda _: measure(path, name, seen(), classes, accepted=accepted))
        else:
            document.jobs.cancel(Lane.MEASURE)
            self._adopt([])

    def _of_folder(self) -> Callable[[Task], list[Measurement]]:
        document = self._document
        work = partial(
            measure_project,
            document.root,
            document.snapshot,
            list(document.names),
            weights=self._work.learner.weights,
        )
        return lambda task: list(work(progress=task.progress, skip=task.skip))

    def _start(self, work: Callable[[Task], list[Measurement]]) -> None:
        self.note.setText("Measuring…")
        self._document.jobs.start(Lane.MEASURE, work, self._adopt, self._fail)

    def _adopt(self, measured: list[Measurement]) -> None:
        self._measured = measured
        self._fill()

    def _fail(self, error: TagSegError) -> None:
        self._adopt([])
        self.note.setText(str(error))

    def _fill(self) -> None:
        level = _LEVELS[self.level.currentText()]
        self.model.beginResetModel()
        self.model.rows = tuple(each for each in self._measured if each.level == level)
        self.model.endResetModel()
        self._table.setColumnHidden(0, not self.scope.currentIndex())
        self._table.setColumnHidden(_TITLES.index("Count"), level == "object")
        self._table.resizeColumnsToContents()
        empty = "It is all background." if self._measured else "There is no whole mask to measure yet."
        self.note.setText("Centres are in pixels." if self.model.rows else empty)

    def _open(self, index: QModelIndex) -> None:
        if (name := self.model.rows[index.row()].image) in self._document.rows:
            self._document.go_to(name)

    def _export(self) -> None:
        root, transfers = self._document.root, self._work.transfers
        if self._document.jobs.task(Lane.EXPORT):
            transfers.report("Another export is running. Wait for it, or cancel it.", alarm=True)
        elif path := choose_new_file(
            self, "Export measurements", root.parent / "measurements.csv", "CSV (*.csv)"
        ):
            rows = self._of_folder()

            def work(task: Task) -> str:
                write_measurements(path, rows(task))
                return f"Saved the measurements as {path}."

            self._document.jobs.start(Lane.EXPORT, work, transfers.report, transfers.fail, title="Measuring")
