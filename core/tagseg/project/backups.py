"""Earlier states of a project, in a hidden folder beside it, and the way back to one."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.project import database
from tagseg.project.lock import Lock
from tagseg.project.snapshot import Snapshot
from tagseg.project.sqlite_file import Damaged, check, connected, drafting, reading, writing

INTERVAL = timedelta(minutes=10)
_LATEST_KEPT = 6
_DAYS_KEPT = 7
_NAME = "%Y%m%dT%H%M%S.%f%z.backup"


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime

    def counts(self) -> tuple[int, int]:
        """How many images it has labels for, and how many accepted masks."""
        with reading(self.path) as db:
            (labelled,) = db.execute("SELECT count(*) FROM images").fetchone()
            (accepted,) = db.execute("SELECT count(*) FROM layers WHERE kind = 'accepted'").fetchone()
        return labelled, accepted


def backups_of(project: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in _folder(project).glob("*.backup"):
        with suppress(ValueError):
            found.append(Backup(path, datetime.strptime(path.name, _NAME)))
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def is_due(project: Path) -> bool:
    now = _now()
    return not any(now - INTERVAL < backup.made <= now for backup in backups_of(project))


def back_up(project: Path) -> None:
    """The caller holds the lock. A copy that fails its check is dropped, and pushes no sound one out."""
    folder = _folder(project)
    with writing(folder):
        folder.mkdir(exist_ok=True)
        with drafting(folder / _now().strftime(_NAME)) as draft, connected(draft) as copy:
            with connected(project) as source:
                source.backup(copy)
            check(copy, project)
        every = backups_of(project)
        last_of_day = {backup.made.astimezone().date(): backup for backup in reversed(every)}
        kept = {*every[:_LATEST_KEPT], *list(last_of_day.values())[-_DAYS_KEPT:]}
        for path in (*(backup.path for backup in every if backup not in kept), *folder.glob(".*.part*")):
            path.unlink()


def preserve(project: Path) -> tuple[Snapshot, Path | None]:
    """Before a file is replaced: back it up and say what it held or, if it is damaged, where it went."""
    if not project.exists():
        return Snapshot(), None
    try:
        held = database.read(project).snapshot
    except Damaged:
        aside = project.with_stem(f"{project.stem}.damaged-{_now():%Y%m%d-%H%M%S-%f}")
        with drafting(aside) as draft:
            shutil.copyfile(project, draft)
        return Snapshot(), aside
    back_up(project)
    return held, None


def restore(project: Path, backup: Backup) -> Path | None:
    """Put a backup in the place of a closed project. Returns where a damaged one was set aside."""
    lock = Lock(project)
    lock.hold()
    try:
        try:
            contents = database.read(backup.path, home=project.parent)
        except Damaged as error:
            raise TagSegError(f"{backup.path}: is damaged. Restore another backup.") from error
        held, aside = preserve(project)
        # Masks exported since may hold the ids that were given out since.
        last_class_id = max(held.last_class_id, contents.snapshot.last_class_id)
        snapshot = replace(contents.snapshot, last_class_id=last_class_id)
        database.create(project, replace(contents, snapshot=snapshot))
        return aside
    finally:
        lock.release()


def _folder(project: Path) -> Path:
    return project.with_name(f".{project.name}.backups")


def _now() -> datetime:
    return datetime.now(UTC)
