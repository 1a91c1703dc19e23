"""What a row of the menu tables is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tagseg_app.jobs import Lane
from tagseg_app.workspace import Workspace

if TYPE_CHECKING:
    from tagseg_app.window import Window

Test = Callable[[Workspace], object]


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Callable[["Window"], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    short: str = ""
    """On a button, if not the title."""
    enabled: Test | None = lambda work: True
    """None needs no open project."""
    checked: Test | None = None
    preferred: Callable[[], bool] | None = None
    """In place of `checked`, for a tick that needs no project."""
    repeats: bool = False
    """While its key is held. Enter must not: it would accept masks unseen."""
    tip: str = ""
    """A sentence for the tooltip, below the title and the key."""


Menus = dict[str, list[list[Command]]]
"""A menu is a list of groups, with a line between them. "A > B" is a submenu."""


def is_volume(work: Workspace) -> bool:
    return work.review.is_volume


def can_export(work: Workspace, what: object) -> bool:
    """Exports share a lane, so a second would end the first half way."""
    return bool(what) and not work.document.jobs.task(Lane.EXPORT)
