"""From annotation files to the images that they describe."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from PIL import ExifTags, Image

from tagseg.arrays import Labels
from tagseg.errors import Skip, TagSegError
from tagseg.formats.names import ImageNames, without_extension
from tagseg.formats.readers import SUFFIXES, OtherFormat, read_annotations
from tagseg.formats.readers.drawing import Drawing, explained
from tagseg.images import read_draft, read_geometry, read_image, relative_name
from tagseg.images.picture import TURNED, upright
from tagseg.progress import Progress


class Described(NamedTuple):
    file: Path
    drawing: Drawing

    def labels(self, image: Path, ids: Mapping[str, int], *, whole: bool) -> Labels:
        """Upright, as the image is shown. `ids` are by `class_key`."""
        shape = (read_geometry(image) or read_draft(image, 1) or read_image(image)).shape
        if len(shape) != 2:
            raise TagSegError(
                f"{self.file}: annotates a picture, but {image.name} is a volume. Use NIfTI masks."
            )
        size, orientation = self.drawing.size or (shape[0], shape[1]), None
        # A tool that ignores EXIF draws on the picture as it is stored.
        if size != shape and not (size == shape[::-1] and (orientation := _orientation(image)) in TURNED):
            raise TagSegError(
                f"{self.file}: was drawn on {size[1]} x {size[0]} pixels, but {image.name} is "
                f"{shape[1]} x {shape[0]}. Use the images that were annotated."
            )
        with explained(f"{self.file}, for {image.name}"):
            return upright(self.drawing.labels(size, ids, whole=whole), orientation, has_alpha=False).pixels


@dataclass
class Matches:
    formats: set[str] = field(default_factory=set)
    by_image: dict[str, Described] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)


def match_annotations(
    source: Path, root: Path, names: Collection[str], *, progress: Progress, skip: Skip
) -> Matches:
    """Read the file `source`, or all annotation files beneath it. `names` are the images in `root`."""
    files, images = _files(source), _Images(root, names)
    matches, claims = Matches(), defaultdict[str, list[Described]](list)
    for done, file in enumerate(files):
        progress("Reading annotations", done, len(files))
        try:
            format, drawings = read_annotations(file)
        except TagSegError as error:
            if file == source:
                raise
            if not isinstance(error, OtherFormat):
                skip(file, error)
            continue
        matches.formats.add(format)
        own_name = relative_name(file, source)
        for drawing in drawings:
            found = images.meant(drawing.image, file, own_name if len(drawings) == 1 else "")
            if not (found or drawing.image) and file == source and len(names) == 1:
                found = list(names)
            if len(found) == 1:
                claims[found[0]].append(Described(file, drawing))
            elif found:
                problem = (
                    f"could describe {found[0]} or {found[1]}. Import it into the folder that it is for."
                )
                skip(file, TagSegError(f"{file}: {drawing.image or 'it'} {problem}"))
            else:
                matches.unmatched.append(drawing.image or own_name)
    for name, (first, *others) in claims.items():
        if others:
            problem = f"is described twice, in {first.file} and in {others[0].file}. Import one of them."
            skip(root / name, TagSegError(f"{name}: {problem}"))
        else:
            matches.by_image[name] = first
    return matches


class _Images:
    """A tool writes paths from a root of its own, which may lie above or below ours."""

    def __init__(self, root: Path, names: Collection[str]) -> None:
        self._root, self._whole = root, ImageNames(names)
        self._by_tail = defaultdict[str, list[str]](list)
        for name in names:
            for tail in _tails(name):
                self._by_tail[tail].append(name)
        self._tails = ImageNames(list(self._by_tail))

    def meant(self, written: str, file: Path, own_name: str) -> list[str]:
        """`own_name` is the file's, if it describes a single image and so may be named after it."""
        written = posixpath.normpath(written.replace("\\", "/")) if written else ""
        return next(filter(None, self._readings(written, file, without_extension(own_name))), [])

    def _readings(self, written: str, file: Path, stem: str) -> Iterator[list[str]]:
        """The surest first."""
        if written:
            beside = Path(os.path.normpath(file.parent.resolve() / written))
            if beside.is_relative_to(self._root):
                yield self._whole.matching(beside.relative_to(self._root).as_posix())
            if folder := posixpath.dirname(stem):  # the files mirror the images' tree
                yield self._whole.matching(f"{folder}/{posixpath.basename(written)}")
        for name in filter(None, (written, stem)):
            yield from map(self._whole.matching, _tails(name))
            yield [image for tail in self._tails.matching(name) for image in self._by_tail[tail]]
        yield self._whole.matching(f"{stem}.ome")


def _tails(name: str) -> list[str]:
    parts = PurePosixPath(name).parts[-32:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    found = (path for path in source.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file())
    return sorted(
        path for path in found if not any(part.startswith(".") for part in path.relative_to(source).parts)
    )


def _orientation(image: Path) -> object:
    with suppress(OSError), Image.open(image) as opened:
        return opened.getexif().get(ExifTags.Base.Orientation)
    return None
