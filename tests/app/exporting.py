"""The export dialog, as a user fills it in."""

from tagseg_app.exchange.exports import ExportDialog


def open_dialog(user):
    user.press("Ctrl+E")
    return next(dialog for dialog in user.window.findChildren(ExportDialog) if dialog.isVisible())


def export(user, folder, dialog=None):
    dialog = dialog or open_dialog(user)
    user.pick(folder)
    user.click(dialog.browse)
    user.click(dialog.go)
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
