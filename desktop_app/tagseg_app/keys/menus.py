"""Turns the table of commands into Qt's actions and menus."""

import html
from collections.abc import Callable, Iterator

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from tagseg_app.actions import MENUS, Command, commands
from tagseg_app.keys.keymap import Binding, Keymap
from tagseg_app.theme import icon
from tagseg_app.workspace import Workspace


def bindings() -> Iterator[Binding]:
    for place, groups in MENUS.items():
        for group in groups:
            for command in group:
                yield Binding(command.id, place.replace("&", ""), command.title, command.keys)


def make_action(command: Command, run: Callable[[Command], None], parent: QWidget) -> QAction:
    action = QAction(command.title, parent, checkable=bool(command.checked or command.preferred))
    action.setAutoRepeat(command.repeats)
    action.setIconText(command.short or command.title)
    action.setIconVisibleInMenu(False)
    if command.icon:
        action.setIcon(icon(command.icon))
    action.triggered.connect(lambda: run(command))
    return action


def apply_keys(keymap: Keymap, actions: dict[str, QAction]) -> None:
    for command in commands():
        key = keymap.label(command.id)
        heading = f"{command.title}  ({key})" if key else command.title
        # Only rich text is wrapped.
        explained = f"<b>{html.escape(heading)}</b><br>{html.escape(command.tip)}"
        actions[command.id].setShortcuts(keymap.keys(command.id))
        actions[command.id].setToolTip(explained if command.tip else heading)


def fill_menu_bar(bar: QMenuBar, actions: dict[str, QAction]) -> dict[str, QMenu]:
    """Returns the menus, by place."""
    menus: dict[str, QMenu] = {}
    for place, groups in MENUS.items():
        top, _, sub = place.partition(" > ")
        if top not in menus:
            menus[top] = bar.addMenu(top)
        if sub:
            menus[place] = menus[top].addMenu(sub)
        for group in groups:
            menus[place].addSeparator()
            menus[place].addActions([actions[command.id] for command in group])
    return menus


def refresh(actions: dict[str, QAction], work: Workspace | None) -> None:
    for command in commands():
        action = actions[command.id]
        action.setEnabled(command.enabled is None or bool(work and command.enabled(work)))
        checked = work and command.checked and command.checked(work)
        action.setChecked(command.preferred() if command.preferred else bool(checked))
    histories = (work.document.project.done, work.document.project.undone) if work else ([], [])
    for verb, history in zip(("Undo", "Redo"), histories, strict=True):
        title = f"{verb} {history[-1].title}" if history else verb
        actions[verb.lower()].setText(title.replace("&", "&&"))
