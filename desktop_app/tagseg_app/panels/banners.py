"""Messages across the top of the window. They never block it."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from tagseg_app.theme import plain_label, push_button, small_button


class Banners(QWidget):
    """One message to a topic: a newer one takes the older one's place."""

    def __init__(self) -> None:
        super().__init__()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(1)
        self._shown: dict[str, QFrame] = {}
        self.messages: dict[str, str] = {}

    def post(
        self,
        topic: str,
        message: str,
        offers: Mapping[str, Callable[[], object]] = {},
        *,
        alarm: bool = True,
        closable: bool = True,
    ) -> None:
        if self.messages.get(topic) == message:
            return
        self.dismiss(topic)
        banner = QFrame()
        banner.setObjectName("alarm" if alarm else "notice")
        row = QHBoxLayout(banner)
        row.setContentsMargins(16, 8, 10, 8)
        label = plain_label(message, wrap=True)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        row.addWidget(label, 1)
        for title, act in offers.items():
            button = push_button(title, title)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _=False, act=act: act())
            row.addWidget(button)
        if closable:
            close = small_button("close", "Dismiss")
            close.clicked.connect(lambda: self.dismiss(topic))
            row.addWidget(close)
        self._column.addWidget(banner)
        self._shown[topic], self.messages[topic] = banner, message

    def dismiss(self, *topics: str) -> None:
        for topic in topics:
            if banner := self._shown.pop(topic, None):
                del self.messages[topic]
                banner.hide()
                banner.deleteLater()
