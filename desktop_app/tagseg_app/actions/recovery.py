"""The File menu's ways back."""

from tagseg_app.actions.command import Command

GROUP: list[Command] = []
