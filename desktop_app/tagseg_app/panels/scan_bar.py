"""Under a scan: its window and level, and the size of each part of its mask."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QHBoxLayout, QToolButton

from tagseg.arrays import Labels
from tagseg.tumor.measures import millilitres, voxel_counts
from tagseg_app.current.review import Review
from tagseg_app.current.subject import Subject
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane
from tagseg_app.theme import described, plain_label


class _Number(QDoubleSpinBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        described(self, name, f"{name}. Or drag over the scan with the right button")
        self.setRange(-1e12, 1e12)
        self.setFixedWidth(64)
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def event(self, event: QEvent) -> bool:
        """Enter ends the typing; it must not accept the mask."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.KeyPress:
                self.clearFocus()
            event.accept()
            return True
        return super().event(event)


class ScanBar(QFrame):
    def __init__(
        self, document: Document, review: Review, auto_window: QAction, interpolate: QAction
    ) -> None:
        super().__init__()
        self._document, self._review, self._viewpoint = document, review, review.viewpoint
        self.setObjectName("panel")
        self.width_field, self.level_field = _Number("Window"), _Number("Level")
        self.sizes = plain_label(wrap=True)  # cut short, a number would read as another
        self.sizes.setMinimumWidth(1)
        self.sizes.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        auto, self._interpolate = QToolButton(), QToolButton()
        auto.setDefaultAction(auto_window)
        self._interpolate.setDefaultAction(interpolate)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 5, 12, 0)
        row.setSpacing(5)
        for field in (self.width_field, self.level_field):
            row.addWidget(plain_label(field.accessibleName(), role="muted"))
            row.addWidget(field)
            field.valueChanged.connect(self._set_window)
        for widget in (auto, self._interpolate, self.sizes):
            row.addWidget(widget, stretch=widget is self.sizes)
        review.picture_changed.connect(self._open)
        review.overlay_changed.connect(self._measure)
        self._viewpoint.windowed.connect(self._show_window)
        self.hide()

    def _open(self) -> None:
        self.sizes.clear()
        if subject := self._review.subject:
            self.setVisible(subject.scan is not None)
            self._interpolate.setVisible(subject.has_depth)
            self._show_window()

    def _show_window(self) -> None:
        view = self._viewpoint
        for field, value in ((self.width_field, view.width), (self.level_field, view.level)):
            with QSignalBlocker(field):
                field.setDecimals(0 if view.width >= 100 else 2 if view.width >= 1 else 5)
                field.setSingleStep(view.width / 20)
                field.setValue(value)

    def _set_window(self) -> None:
        self._viewpoint.set_window(self.level_field.value(), self.width_field.value())

    def _measure(self) -> None:
        review, subject = self._review, self._review.subject
        if subject and subject.scan and review.is_whole and (seen := review.seen_later()):
            self._document.jobs.start(
                Lane.SIZES, lambda _: _sizes(subject, seen()), self._show_sizes, self._document.refused.emit
            )
        else:
            self._document.jobs.cancel(Lane.SIZES)
            self.sizes.clear()

    def _show_sizes(self, sizes: dict[int, str]) -> None:
        classes = self._review.outliner.classes
        self.sizes.setText(
            "  ·  ".join(f"{each.name} {sizes[each.id]}" for each in classes if each.id in sizes)
        )


def _sizes(subject: Subject, mask: Labels) -> dict[int, str]:
    if subject.scan and subject.in_millimetres:
        return {key: f"{ml:.2f} ml" for key, ml in millilitres(mask, subject.scan.spacing).items()}
    unit = "voxels" if mask.ndim == 3 else "px"
    return {key: f"{count:,} {unit}" for key, count in voxel_counts(mask).items()}
