"""What the Filters and Discover panels share: a gallery whose selection lights up the picture."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from tagseg.arrays import Floats
from tagseg.segmentation import Example
from tagseg_app.jobs import Task
from tagseg_app.panels.gallery import Gallery
from tagseg_app.theme import described, plain_label

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace


class GalleryPanel(QWidget):
    def __init__(self, work: "Workspace", things: str, tip: str) -> None:
        super().__init__()
        self.work, self.document, self.learner = work, work.document, work.learner
        self.jobs, self._topic = work.inspector.jobs, f"light up {things}"
        self._lit: Floats | None = None
        self.gallery = Gallery(things.title(), tip, self.jobs)
        self.note = plain_label(role="muted", wrap=True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(-3, 3)
        self.slider.setPageStep(1)
        self.slider.setTracking(False)
        described(
            self.slider,
            f"Fewer or more {things}",
            f"Each step to the right halves the price of adding {things}",
        )
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(10, 10, 6, 10)
        self.column.setSpacing(8)
        self.add_row(
            plain_label("Fewer", role="muted"), self.slider, plain_label(f"More {things}", role="muted")
        )
        for signal in (self.gallery.chosen, work.review.picture_changed, self.document.sliced):
            signal.connect(self.light_up)

    @property
    def on_show(self) -> Example | None:
        name = self.document.current
        if name is None or self.work.review.subject is None:
            return None
        return Example(self.document.root / name, slice=self.document.slice)

    def highlight(self, key: int, example: Example) -> Callable[[Task], Floats]:
        """The job that makes a map of the tile `key` in a picture."""
        raise NotImplementedError

    def add_row(self, *parts: QWidget) -> None:
        row = QHBoxLayout()
        for part in parts:
            row.addWidget(part)
        self.column.addLayout(row)

    def light_up(self) -> None:
        key, example = self.gallery.key, self.on_show
        if key is None or example is None:
            self.jobs.cancel(self._topic)
            self._show_map(None)
        else:
            self.jobs.start(
                self._topic, self.highlight(key, example), self._show_map, self.document.refused.emit
            )

    def hideEvent(self, event: QHideEvent) -> None:
        """Or the map would cover the mask with nothing in sight to say why."""
        self.gallery.clearSelection()

    def _show_map(self, plane: Floats | None) -> None:
        if plane is not None or self.work.review.response is self._lit:
            self.work.review.show_response(plane)
        self._lit = plane
