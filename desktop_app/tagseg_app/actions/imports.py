"""The File menu's ways in."""

from tagseg_app.actions.command import Command
from tagseg_app.exchange.importing import ANNOTATIONS, TABLES, Import, import_file, import_folder

# fmt: off
GROUP = [
    Command("tag_by_folder", "Tag from subfolder names…", lambda w: Import(w.work, None).start()),
    Command("import_tags", "Load tags from CSV…", lambda w: import_file(w.work, "Load tags", TABLES)),
    Command("import_annotations", "Import COCO, labelme, CVAT or QuPath file…",
            lambda w: import_file(w.work, "Import annotations", ANNOTATIONS)),
    Command("import_masks", "Import a folder of masks or annotations…", lambda w: import_folder(w.work)),
]
# fmt: on
