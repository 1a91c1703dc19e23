"""Finding the image that a table's cell or a label file means."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def folded(name: str) -> str:
    """Names that fold alike are one file on Windows or macOS."""
    return unicodedata.normalize("NFC", name.casefold())


def without_extension(name: str) -> str:
    return posixpath.splitext(name)[0]


class ImageNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._stems: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._whole[folded(name)].append(name)
            self._stems[folded(without_extension(name))].append(name)

    def matching(self, written: str) -> list[str]:
        """The images that `written` may mean, forgiving backslashes, case and a missing extension."""
        name = posixpath.normpath(written.replace("\\", "/"))
        found = self._whole.get(folded(name)) or self._stems.get(folded(name), [])
        return [image for image in found if name in (image, without_extension(image))] or found
