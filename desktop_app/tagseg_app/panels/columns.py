"""The panels side by side, at the widths that the user left them."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from tagseg_app import preferences

# The stage takes the rest. Thumbnails stand in two columns where there is room, and else in one.
_WIDTHS = {"classes": 208, "browser": 372, "inspector": 288}
_ONE_COLUMN = 216
_STAGE_SHARE = 0.45
"""Of the width. Unless the user drags them wider, the other panels give way before the stage has less."""


class Columns(QSplitter):
    """In a window too narrow for all four, the thumbnails make room for the inspector."""

    rearranged = Signal()

    def __init__(self, classes: QWidget, browser: QWidget, stage: QWidget, inspector: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._sides = {"classes": classes, "browser": browser, "inspector": inspector}
        self._stage = stage
        for panel in (classes, browser, stage, inspector):
            self.addWidget(panel)
        self._wants_browser = preferences.get("layout/browser", True)
        inspector.setVisible(preferences.get("layout/inspector", False))
        inspector.installEventFilter(self)
        self.splitterMoved.connect(self._remember_widths)

    def is_open(self, side: str) -> bool:
        return not self._sides[side].isHidden()

    def toggle(self, side: str) -> None:
        opening = not self.is_open(side)
        if side == "inspector":
            self._sides[side].setVisible(opening)
            return
        self._wants_browser = opening
        preferences.put("layout/browser", opening)
        if opening and not self._all_fit():
            self._sides["inspector"].hide()
        self._arrange()

    def reset(self) -> None:
        preferences.put("layout/widths", {})
        self._sides["inspector"].hide()
        if not self.is_open("browser"):
            self.toggle("browser")
        self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The inspector also opens itself, when it has something to show."""
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            preferences.put("layout/inspector", self.is_open("inspector"))
            self._arrange()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _open_sides(self) -> list[str]:
        return list(filter(self.is_open, self._sides))

    def _all_fit(self) -> bool:
        stage = max(_narrowest(self._stage), _STAGE_SHARE * self.width())
        return sum(map(_narrowest, self._sides.values())) + stage <= self.width()

    def _arrange(self) -> None:
        crowded = self.is_open("inspector") and not self._all_fit()
        self._sides["browser"].setVisible(self._wants_browser and not crowded)
        sides = self._open_sides()
        widths = preferences.get("layout/widths", dict[str, list[int]]()).get(" ".join(sides))
        if widths is None or sum(widths) + _narrowest(self._stage) > self.width():
            roomy = sum(_WIDTHS[side] for side in sides) <= self.width() * (1 - _STAGE_SHARE)
            widths = [_WIDTHS[side] if roomy or side != "browser" else _ONE_COLUMN for side in sides]
        sizes = dict.fromkeys(self._sides, 0) | dict(zip(sides, widths, strict=True))
        stage = max(1, self.width() - sum(sizes.values()) - len(sides) * self.handleWidth())
        self.setSizes([sizes["classes"], sizes["browser"], stage, sizes["inspector"]])
        self.rearranged.emit()

    def _remember_widths(self) -> None:
        sides = self._open_sides()
        widths = {" ".join(sides): [self._sides[side].width() for side in sides]}
        preferences.put("layout/widths", preferences.get("layout/widths", dict[str, list[int]]()) | widths)


def _narrowest(panel: QWidget) -> int:
    return panel.minimumWidth() or panel.minimumSizeHint().width()
