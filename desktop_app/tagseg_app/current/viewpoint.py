"""Where the user is looking in a scan, and through what window of grey values."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import Floats
from tagseg.tumor.scan import Box
from tagseg_app.current.subject import Plane, Subject, Voxel


class Viewpoint(QObject):
    moved = Signal()
    windowed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._subject: Subject | None = None
        self.at: Voxel = ()
        """The voxel under the crosshair."""
        self.level, self.width = 0.5, 1.0

    @property
    def index(self) -> int | None:
        """Of the slice that tags go on. A picture has none."""
        axis = self._subject.planes[0].normal if self._subject else None
        return None if axis is None else self.at[axis]

    def reset(self, subject: Subject | None, box: Box | None) -> None:
        """Silently, since the picture is about to be shown afresh."""
        self._subject = subject
        if subject:
            self.at = centre(box or tuple(slice(0, size) for size in subject.shape))
            self.level, self.width = _window(subject)

    def go_to(self, voxel: Voxel) -> None:
        if self._subject:
            inside = tuple(np.clip(voxel, 0, np.subtract(self._subject.shape, 1)).tolist())
            if inside != self.at:
                self.at = inside
                self.moved.emit()

    def step(self, plane: Plane, by: int) -> None:
        self.go_to(tuple(index + by * (axis == plane.normal) for axis, index in enumerate(self.at)))

    def set_window(self, level: float, width: float) -> None:
        if self._subject and self._subject.scan:
            self.level, self.width = level, max(width, _window(self._subject)[1] / 1000)
            self.windowed.emit()

    def nudge_window(self, across: float, down: float) -> None:
        """By screen pixels: right widens it, and down darkens."""
        self.set_window(self.level + self.width * down / 300, self.width * 2 ** (across / 150))

    def auto_window(self) -> None:
        if self._subject:
            self.set_window(*_window(self._subject))

    def grey(self, values: Floats) -> NDArray[np.uint8]:
        levels = (values - self.level) * (255 / self.width) + 128
        return np.ascontiguousarray(levels.clip(0, 255), np.uint8)


def centre(box: Box) -> Voxel:
    return tuple((span.start + span.stop) // 2 for span in box)


def _window(subject: Subject) -> tuple[float, float]:
    low, high = subject.limits
    return (low + high) / 2, high - low
