"""Every command, as one row of a table: its menu, its keys, what it does and when. One module a menu."""

from collections.abc import Iterator

from tagseg_app.actions import edit, file, find, help, model, restore, review, tools, view
from tagseg_app.actions.command import Command, Menus

__all__ = ["MENUS", "Command", "commands"]

MENUS: Menus = {
    place: groups
    for menu in (file, edit, tools, review, find, view, model, restore, help)
    for place, groups in menu.MENUS.items()
}


def commands() -> Iterator[Command]:
    return (command for groups in MENUS.values() for group in groups for command in group)
