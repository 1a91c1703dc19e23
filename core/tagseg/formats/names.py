"""Finding the image that a table's cell or a label file means."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from tagseg.images import files_of


def folded(name: str) -> str:
    """Names that fold alike are one file on Windows or macOS."""
    return unicodedata.normalize("NFC", name.casefold())


def without_extension(name: str) -> str:
    """`x.nii.gz` gives `x`. The numbers that end many a DICOM file's name are no extension."""
    stem, extension = posixpath.splitext(name)
    if extension.lower() == ".gz":
        return posixpath.splitext(stem)[0]
    return name if extension[1:].isdigit() else stem


class ImageNames:
    """Given the images' paths too, it knows a DICOM series by any of its files, and by its folders."""

    def __init__(self, names: Iterable[str] | Mapping[str, Path]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._stems: dict[str, list[str]] = defaultdict(list)
        self._folders: dict[str, list[str]] = defaultdict(list)
        for name in names:
            files = files_of(names[name]) if isinstance(names, Mapping) else []
            aliases = {name}
            if len(files) > 1:
                aliases |= {str(PurePosixPath(name).with_name(file.name)) for file in files}
                for folder in PurePosixPath(name).parents:
                    self._folders[folded(str(folder))].append(name)
            for whole in set(map(folded, aliases)):
                self._whole[whole].append(name)
            for stem in {folded(without_extension(alias)) for alias in aliases}:
                self._stems[stem].append(name)

    def matching(self, written: str) -> list[str]:
        """The images that `written` may mean, forgiving backslashes, case and a missing extension."""
        name = posixpath.normpath(written.replace("\\", "/")) if written else ""
        key = folded(name)
        found = self._whole.get(key) or self._stems.get(key) or self._folders.get(key, [])
        return [image for image in found if name in (image, without_extension(image))] or found
