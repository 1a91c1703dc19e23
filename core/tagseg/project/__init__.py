"""The user's work: classes, tags, strokes and accepted masks, in one SQLite file with one history."""

from tagseg.project.backups import Backup, backups_of, restore
from tagseg.project.database import Contents
from tagseg.project.difference import Edit
from tagseg.project.project import DEFAULT_NAME, SUFFIX, Project, project_file, read_project
from tagseg.project.snapshot import Annotation, Snapshot, Source, State, StoredModel
from tagseg.project.sqlite_file import Damaged
from tagseg.tiles import TiledLabels

__all__ = [
    "DEFAULT_NAME",
    "SUFFIX",
    "Annotation",
    "Backup",
    "Contents",
    "Damaged",
    "Edit",
    "Project",
    "Snapshot",
    "Source",
    "State",
    "StoredModel",
    "TiledLabels",
    "backups_of",
    "project_file",
    "read_project",
    "restore",
]
