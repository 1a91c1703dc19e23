"""The Help menu."""

from tagseg_app.actions.command import Menus

MENUS: Menus = {}
