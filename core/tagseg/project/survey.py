"""What became of the labelled images while the project was closed."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.images import fingerprint
from tagseg.progress import Progress, silent
from tagseg.project.database import Contents


@dataclass(frozen=True)
class Survey:
    replaced: frozenset[str]
    """Still there, with other content."""
    renamed: Mapping[str, str]
    """Old name to new, where exactly one missing image and one unlabelled file have the same content."""


def survey(contents: Contents, present: Collection[str], *, progress: Progress = silent) -> Survey:
    labelled, known, there = contents.snapshot.images.keys(), contents.fingerprints, set(present)
    now = _fingerprints(contents.root, labelled & there & known.keys(), progress)
    replaced = frozenset(name for name in now if now[name] != known[name])
    lost = _by_content({name: known[name] for name in (labelled - there) & known.keys()})
    found = _by_content(_fingerprints(contents.root, there - labelled, progress)) if lost else {}
    pairs = ((names, found.get(content, [])) for content, names in lost.items())
    return Survey(replaced, {old[0]: new[0] for old, new in pairs if len(old) == len(new) == 1})


def _fingerprints(root: Path, names: Collection[str], progress: Progress) -> dict[str, str]:
    found = {}
    for done, name in enumerate(names):
        progress("Checking images", done, len(names))
        with suppress(TagSegError, OSError):  # whoever reads its pixels reports it
            found[name] = fingerprint(root / name)
    return found


def _by_content(fingerprints: Mapping[str, str]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, content in fingerprints.items():
        names[content].append(name)
    return names
