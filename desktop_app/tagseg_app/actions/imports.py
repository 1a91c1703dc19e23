"""The File menu's ways in."""

from tagseg_app.actions.command import Command

# fmt: off
GROUP = [
    Command("tag_by_folder", "Tag from subfolder names", lambda w: w.work.transfers.tag_by_folder()),
    Command("import_tags", "Load tags from CSV…", lambda w: w.work.transfers.import_tags()),
    Command("import_masks", "Import masks…", lambda w: w.work.tumor_transfers.import_masks()),
]
# fmt: on
