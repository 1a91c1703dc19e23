"""The popover that sets how the picture and its mask are drawn."""

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QSlider, QWidget

from tagseg_app.current.review import Review
from tagseg_app.theme import described, push_button


class Display(QFrame):
    def __init__(self, review: Review, reset: QAction, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._review, self._look = review, review.look
        self.setObjectName("panel")
        self.setAccessibleName("Display")
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or its button would open it again
        self._form = QFormLayout(self)
        self._form.setContentsMargins(14, 14, 14, 12)
        self._form.setSpacing(12)
        self.opacity = self._slider("Overlay", 0, "How strongly the mask is tinted")
        drag = "For the screen only. Or drag over the picture with the right button"
        self.brightness = self._slider("Brightness", -100, drag)
        self.contrast = self._slider("Contrast", -100, drag)
        self.channel = QComboBox()
        self._add("Channel", self.channel, "Show one channel in grey. The model still sees them all")
        self.reset = push_button("Reset picture", reset.toolTip())
        self._form.addRow("", self.reset)

        self._show_settings()
        self.opacity.valueChanged.connect(self._set_opacity)
        self.brightness.valueChanged.connect(self._set_tone)
        self.contrast.valueChanged.connect(self._set_tone)
        self.channel.currentIndexChanged.connect(self._set_channel)
        self.reset.clicked.connect(reset.trigger)
        self._look.toned.connect(self._show_settings)

    def open_under(self, button: QWidget) -> None:
        subject, chosen = self._review.subject, self._look.channel
        names = [each.name for each in subject.channels] if subject else []
        with QSignalBlocker(self.channel):
            self.channel.clear()
            self.channel.addItems(["All", *names])
        self._form.setRowVisible(self.channel, bool(names) or chosen is not None)
        self._show_settings()
        self.adjustSize()
        self.move(button.mapToGlobal(QPoint(button.width() - self.width(), button.height() + 6)))
        self.show()

    def _slider(self, name: str, least: int, tip: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(least, 100)
        slider.setMinimumWidth(160)
        self._add(name, slider, tip)
        return slider

    def _add(self, name: str, control: QWidget, tip: str) -> None:
        self._form.addRow(name, described(control, name, tip))

    def _show_settings(self) -> None:
        look = self._look
        shares = {self.opacity: look.opacity, self.brightness: look.brightness, self.contrast: look.contrast}
        for slider, share in shares.items():
            with QSignalBlocker(slider):
                slider.setValue(round(100 * share))
        row = 0 if look.channel is None else look.channel + 1
        with QSignalBlocker(self.channel):
            self.channel.setCurrentIndex(row if row < self.channel.count() else 0)

    def _set_opacity(self, percent: int) -> None:
        self._look.set_opacity(percent / 100)

    def _set_tone(self) -> None:
        self._look.set_tone(self.brightness.value() / 100, self.contrast.value() / 100)

    def _set_channel(self, row: int) -> None:
        self._look.set_channel(row - 1 if row else None)
