"""The strip below the thumbnails that accepts the surest suggestions at once."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from tagseg_app.finding.suggestions import Suggestions
from tagseg_app.folder.worklist import Worklist
from tagseg_app.theme import described, plain_label, push_button

_SETTLE_MS = 100
_IMAGES_PER_MS = 50  # a large folder is counted less often


class SuggestionBar(QWidget):
    def __init__(self, suggestions: Suggestions, worklist: Worklist) -> None:
        super().__init__()
        self._suggestions, self._worklist = suggestions, worklist
        self.problem = plain_label(role="hint", wrap=True)
        self.button = push_button(
            "Accept suggestions", "Tag the images in this filter whose suggested tags are all this sure"
        )
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.threshold = described(
            QSpinBox(minimum=0, maximum=99, singleStep=5, prefix="≥ ", suffix="%"),
            "Least confidence",
            "How sure a suggestion must be, to be accepted with the others",
        )
        self.threshold.setKeyboardTracking(False)
        self.threshold.setValue(round(100 * suggestions.threshold))
        self._controls = QWidget()
        row = QHBoxLayout(self._controls)
        row.setContentsMargins(8, 6, 8, 6)
        row.addWidget(self.button, 1)
        row.addWidget(self.threshold)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for part in (self.problem, self._controls):
            column.addWidget(part)
            part.hide()

        # Counting walks the whole folder, and suggestions arrive by the batch.
        self._settle = QTimer(self, singleShot=True)
        self._settle.timeout.connect(self._describe)
        for signal in (suggestions.changed, worklist.changed):
            signal.connect(self._describe_soon)
        self.button.clicked.connect(self.accept_sure)
        self.threshold.valueChanged.connect(self._on_threshold)

    def accept_sure(self) -> None:
        self._suggestions.accept(self._suggestions.sure(self._worklist.passing))

    def _on_threshold(self, percent: int) -> None:
        self._suggestions.set_threshold(percent / 100)

    def _describe_soon(self) -> None:
        if not self._settle.isActive():
            self._settle.start(max(_SETTLE_MS, len(self._worklist.passing) // _IMAGES_PER_MS))

    def _describe(self) -> None:
        suggestions, names = self._suggestions, self._worklist.passing
        count = len(suggestions.sure(names))
        self.problem.setText(suggestions.problem)
        self.problem.setVisible(bool(suggestions.problem))
        self._controls.setVisible(suggestions.has_any(names))
        self.button.setText(f"Accept {count:,} suggested")
        self.button.setEnabled(bool(count))
