"""How pictures and masks are drawn. None of it reaches training or an export."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.images import grey_levels
from tagseg.images.picture import Pixels
from tagseg_app.canvas.raster import Shade, strided
from tagseg_app.current.subject import Subject


class Look(QObject):
    toned = Signal()
    """The brightness, the contrast or the channel changed."""
    tinted = Signal()
    """The opacity or the heat map's class changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.opacity = 0.35
        self.heat_class: int | None = None
        self.brightness = self.contrast = 0.0
        """From -1 to 1."""
        self.channel: int | None = None
        """None shows them all, as does a picture that lacks this one."""

    @property
    def is_plain(self) -> bool:
        return not (self.brightness or self.contrast) and self.channel is None

    def set_opacity(self, opacity: float) -> None:
        self.opacity = opacity
        self.tinted.emit()

    def set_heat_class(self, class_id: int) -> None:
        if class_id != self.heat_class:
            self.heat_class = class_id
            self.tinted.emit()

    def set_tone(self, brightness: float, contrast: float) -> None:
        self.brightness, self.contrast = np.clip((brightness, contrast), -1, 1).tolist()
        self.toned.emit()

    def set_channel(self, channel: int | None) -> None:
        self.channel = channel
        self.toned.emit()

    def reset(self) -> None:
        self.channel = None
        self.set_tone(0, 0)

    def toned_levels(self, shown: Pixels) -> Pixels:
        """8-bit values, brightened along a curve that keeps black and white, then spread about mid-grey."""
        if not (self.brightness or self.contrast):
            return shown
        curve = np.linspace(0, 1, 256) ** (4.0**-self.brightness)
        table = np.rint(255 * ((curve - 0.5) * 6.0**self.contrast + 0.5).clip(0, 1)).astype(np.uint8)
        return np.frombuffer(shown.tobytes().translate(table.tobytes()), np.uint8).reshape(shown.shape)

    def of_rgb(self, rgb: Pixels) -> Pixels:
        return self.toned_levels(rgb[..., self.channel] if self.channel in range(3) else rgb)

    def of_photo(self, subject: Subject) -> tuple[list[Pixels], Shade]:
        """The copies to draw from, and how to shade them."""
        channel = self.channel
        if channel is None or channel >= len(subject.channels):
            return list(subject.levels), self.toned_levels
        if subject.native is subject.rgb:
            return [level[..., channel] for level in subject.levels], self.toned_levels
        assert subject.native is not None
        return strided(subject.native[..., channel]), partial(
            self._stretched, *subject.channels[channel].limits
        )

    def _stretched(self, low: float, high: float, values: Pixels) -> Pixels:
        return self.toned_levels(grey_levels(values, (low, high)))
