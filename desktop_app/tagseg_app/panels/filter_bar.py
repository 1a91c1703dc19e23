"""The bar above the thumbnails: search, filters, order, and how many images pass."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar, get_args

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QActionGroup, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from tagseg_app.folder.document import Document
from tagseg_app.folder.previews import Previews
from tagseg_app.folder.query import OPEN, STATES, Filter, Order
from tagseg_app.folder.worklist import Worklist
from tagseg_app.theme import described, plain_label, plain_tooltip, small_button
from tagseg_app.wording import count

T = TypeVar("T")

_ORDERS = ("Name", "State: flagged first, accepted last", "Class", "Uncertainty: least certain first")


class _Search(QLineEdit):
    left = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        if _leaves(event):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        """Enter, typed here, must not accept a mask."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and _leaves(event):
            event.accept()
            return True
        return super().event(event)


def _leaves(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down)


class FilterBar(QWidget):
    filtered = Signal()
    sorted = Signal()

    def __init__(self, document: Document, worklist: Worklist, previews: Previews) -> None:
        super().__init__()
        self._document, self._worklist, self._previews = document, worklist, previews
        self.search = _Search(placeholderText="Find by name", clearButtonEnabled=True)
        described(self.search, "Find by name", "Show the images whose paths hold every word that you type")
        self.search.setMinimumWidth(60)
        self.search.textChanged.connect(self._on_text)
        self.states = _menu_button("filter-variant", "Filter by state", self._list_states)
        self.classes = _menu_button("tag-outline", "Filter by class", self._list_classes)
        self.orders = _menu_button("sort", "Sort", self._list_orders)
        self.masks = _button("layers-outline", "Show masks on the thumbnails")
        self.masks.clicked.connect(previews.toggle)
        self.count = plain_label(role="muted")
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.count.setMinimumHeight(24)
        self.sort_again = small_button("refresh", "Sort again: labels or rankings have changed")
        self.sort_again.clicked.connect(lambda: self._sort(worklist.order))
        self.show_all = small_button("close", "Clear the filter")
        self.show_all.clicked.connect(self.clear)

        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 0)
        column.setSpacing(2)
        controls = (self.search, self.states, self.classes, self.orders, self.masks)
        for first, *rest in (controls, (self.count, self.sort_again, self.show_all)):
            column.addLayout(row := QHBoxLayout())
            row.addWidget(first, 1)
            for button in rest:
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                row.addWidget(button)
        worklist.changed.connect(self._describe)
        previews.changed.connect(self._tick)
        self._describe()

    def clear(self) -> None:
        if self._worklist.ranking:
            self._worklist.sort(self._worklist.order)
        self._narrow(Filter())
        self.search.clear()

    def _narrow(self, wanted: Filter) -> None:
        self._worklist.narrow(wanted)
        self.filtered.emit()

    def _sort(self, order: Order) -> None:
        self._worklist.sort(order)
        self.sorted.emit()

    def _on_text(self, text: str) -> None:
        if text.strip() != self._worklist.filter.text:
            self._narrow(replace(self._worklist.filter, text=text.strip()))

    def _list_states(self, menu: QMenu) -> None:
        now = self._worklist.filter
        titles = {None: "Any state"} | {state: state.capitalize() for state in (OPEN, *STATES)}
        _offer(menu, titles, now.state, lambda state: self._narrow(replace(now, state=state)))

    def _list_classes(self, menu: QMenu) -> None:
        now = self._worklist.filter
        titles = {None: "Any class"} | {each.id: each.name for each in self._document.classes}
        _offer(menu, titles, now.class_id, lambda chosen: self._narrow(replace(now, class_id=chosen)))

    def _list_orders(self, menu: QMenu) -> None:
        now = None if self._worklist.ranking else self._worklist.order
        _offer(menu, dict(zip(get_args(Order), _ORDERS, strict=True)), now, self._sort)

    def _describe(self) -> None:
        document, worklist = self._document, self._worklist
        wanted, total, ranking = worklist.filter, len(document.names), worklist.ranking
        is_narrowed = wanted or (ranking and ranking.notes)
        parts = [
            f"{len(worklist.passing):,} of {total:,}" if is_narrowed else count(total, "image"),
            wanted.state,
            *(each.name for each in document.classes if each.id == wanted.class_id),
            ranking.title if ranking else f"by {worklist.order}" * (worklist.order != "name"),
        ]
        self.count.setText(" · ".join(filter(None, parts)) if document.scanned else "Listing…")
        self.count.setToolTip(plain_tooltip(self.count.text()))
        self.show_all.setVisible(bool(wanted or ranking))
        self.sort_again.setVisible(worklist.may_be_unsorted)
        self._tick()

    def _tick(self) -> None:
        self.states.setChecked(self._worklist.filter.state is not None)
        self.classes.setChecked(self._worklist.filter.class_id is not None)
        self.orders.setChecked(self._worklist.order != "name" or bool(self._worklist.ranking))
        self.masks.setChecked(self._previews.enabled)


def _button(icon_name: str, purpose: str) -> QToolButton:
    button = small_button(icon_name, purpose)
    button.setCheckable(True)
    button.setFixedSize(28, 28)
    return button


def _menu_button(icon_name: str, purpose: str, fill: Callable[[QMenu], None]) -> QToolButton:
    button = _button(icon_name, purpose)
    button.setMenu(menu := QMenu(button))
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    menu.aboutToShow.connect(partial(fill, menu))
    return button


def _offer(menu: QMenu, titles: Mapping[T, str], chosen: T | None, choose: Callable[[T], None]) -> None:
    menu.clear()
    group = menu.findChild(QActionGroup) or QActionGroup(menu)
    for value, title in titles.items():
        action = menu.addAction(title.replace("&", "&&"))
        action.setCheckable(True)
        action.setChecked(value == chosen)
        action.setActionGroup(group)
        action.triggered.connect(lambda _=False, value=value: choose(value))
