"""The window that tries the ways to suggest tags on the user's own, and lets them take the best."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from tagseg.errors import TagSegError
from tagseg.recognition.methods import SUGGESTERS
from tagseg.workflows.comparing import Comparison, compare_recipes, recipes_for
from tagseg_app.jobs import Lane, Task
from tagseg_app.theme import color, described, plain_label, push_button

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

_SLOW = ("votes", "local")
_KEY = Qt.ItemDataRole.UserRole
_INTRODUCTION = "Each ticked method is trained on two thirds of your tagged images, and tested on the rest."


class Matrix(QTableWidget):
    """Numbers on a tint that deepens with their share of the row."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)

    def display(self, rows: Sequence[str], columns: Sequence[str], values: ArrayLike, form: str) -> None:
        cells = np.reshape(values, (len(rows), len(columns)))
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(len(columns))
        self.setVerticalHeaderLabels(rows)
        self.setHorizontalHeaderLabels(columns)
        for row, column in np.argwhere(cells).tolist():
            item, tint = QTableWidgetItem(format(cells[row, column], form)), color("accent")
            tint.setAlphaF(0.6 * float(cells[row, column] / cells[row].max()))
            item.setBackground(tint)
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.setItem(row, column, item)
        self.resizeColumnsToContents()


class ComparisonDialog(QDialog):
    def __init__(self, work: "Workspace") -> None:
        super().__init__(work)
        self._work, self._jobs = work, work.document.jobs
        self.found: Comparison | None = None
        self.setWindowTitle("Compare the ways to suggest tags")
        self.resize(1080, 520)
        self.note = plain_label(_INTRODUCTION, role="muted", wrap=True)
        self.methods = described(QTreeWidget(), "Methods", "Tick those to compare")
        self.methods.setRootIsDecorated(False)
        self.methods.setHeaderLabels(["Method", "Score", "Seconds"])
        for name, method in SUGGESTERS.items():
            item = QTreeWidgetItem(self.methods, [method.title])
            item.setData(0, _KEY, name)
            item.setCheckState(0, Qt.CheckState.Unchecked if name in _SLOW else Qt.CheckState.Checked)
        header = self.methods.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.confusion = Matrix("Confusion", "Images by the tag that you gave (rows) and the one suggested")
        self.weights = Matrix("Kernel weights", "How much each method leans on each descriptor")
        self.alignment = Matrix(
            "Kernel likeness", "Kernels near 1 say the same; those far apart add to each other"
        )
        self.run = push_button("Compare", "Cross-validate the ticked methods")
        self.use = push_button("Use this method", "Suggest tags with the selected method")
        self._lay_out()
        self.run.clicked.connect(self._run_or_cancel)
        self.use.clicked.connect(self._use)
        self.methods.currentItemChanged.connect(self._show_method)
        self._jobs.changed.connect(self._show_running)
        self._show_method()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._jobs.cancel(Lane.COMPARE)

    @property
    def _items(self) -> dict[str, QTreeWidgetItem]:
        items = map(self.methods.topLevelItem, range(self.methods.topLevelItemCount()))
        return {item.data(0, _KEY): item for item in items if item}

    @property
    def _selected(self) -> str:
        item = self.methods.currentItem()
        return str(item.data(0, _KEY)) if item else ""

    def _lay_out(self) -> None:
        tabs = described(QTabWidget(documentMode=True), "Details")
        for matrix in (self.confusion, self.weights, self.alignment):
            tabs.setTabToolTip(tabs.addTab(matrix, matrix.accessibleName()), matrix.toolTip())
        column, body, foot = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        body.addWidget(self.methods, 2)
        body.addWidget(tabs, 3)
        foot.addWidget(self.note, 1)
        foot.addWidget(self.use)
        foot.addWidget(self.run)
        column.addLayout(body, 1)
        column.addLayout(foot)

    def _run_or_cancel(self) -> None:
        ticked = [name for name, item in self._items.items() if item.checkState(0) == Qt.CheckState.Checked]
        if self._jobs.task(Lane.COMPARE):
            self._jobs.cancel(Lane.COMPARE)
        elif ticked:
            descriptions = self._work.descriptions
            recipes = recipes_for(ticked, descriptions.features, descriptions.weights)
            gather = descriptions.collection()

            def work(task: Task) -> Comparison:
                return compare_recipes(gather(), recipes, descriptions.for_task(task), task.progress)

            self.note.setText(_INTRODUCTION)
            self._jobs.start(Lane.COMPARE, work, self._adopt, self._fail, title="Comparing")

    def _show_running(self) -> None:
        self.run.setText("Cancel" if self._jobs.task(Lane.COMPARE) else "Compare")

    def _fail(self, error: TagSegError) -> None:
        self.note.setText(str(error))

    def _adopt(self, found: Comparison) -> None:
        self.found, items = found, self._items
        self.note.setText(f"Cross-validated on {found.images:,} tagged images.")
        self.methods.headerItem().setText(1, found.measure[0].upper() + found.measure[1:])
        for name, item in items.items():
            trial = found.trials.get(name)
            item.setText(1, f"{trial.score:.1%}" if trial else "")
            item.setText(2, f"{trial.seconds:.1f}" if trial else "")
        for name in reversed(found.trials):
            self.methods.takeTopLevelItem(self.methods.indexOfTopLevelItem(items[name]))
            self.methods.insertTopLevelItem(0, items[name])
        self.weights.display(
            [SUGGESTERS[name].title for name in found.weights],
            found.kernels,
            list(found.weights.values()),
            ".2f",
        )
        self.alignment.display(found.kernels, found.kernels, found.alignment, ".2f")
        self.methods.setCurrentItem(items[next(iter(found.trials))])
        self._show_method()

    def _show_method(self) -> None:
        self.use.setEnabled(bool(self._selected))
        if self.found and (trial := self.found.trials.get(self._selected)):
            names = [label.name for label in self.found.classes]
            self.confusion.display(names, names, trial.confusion, "d")
        else:
            self.confusion.display([], [], [], "d")

    def _use(self) -> None:
        self._work.browser.suggestions.use_method(self._selected)
        self.close()


def show_comparison(work: "Workspace") -> ComparisonDialog:
    dialog = work.findChild(ComparisonDialog) or ComparisonDialog(work)
    dialog.show()
    dialog.raise_()
    return dialog
