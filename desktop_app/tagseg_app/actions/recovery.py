"""The File menu's ways back."""

from tagseg_app.actions.command import Command

GROUP = [
    Command(
        "restore_backup",
        "Restore from a backup…",
        lambda w: w.restore_backup(w.work.document.project.path),
        enabled=lambda work: not work.document.project.read_only,
        tip="Go back to an earlier state of this project. The present one becomes a backup.",
    )
]
