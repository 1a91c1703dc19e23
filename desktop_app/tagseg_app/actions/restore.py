"""Restoring, in the Tools menu."""

from tagseg_app.actions.command import Menus

MENUS: Menus = {}
