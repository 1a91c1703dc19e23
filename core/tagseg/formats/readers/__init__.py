"""Other tools' annotation files. A format is one module here, and one row of `READERS`."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from tagseg.errors import TagSegError
from tagseg.formats.readers import coco, cvat, labelme, qupath
from tagseg.formats.readers.drawing import Drawing, explained
from tagseg.formats.tables import read_text

SUFFIXES = (".json", ".geojson", ".xml")
_OPENING = re.compile(r'\s*(<[?!a-z]|\{\s*["}]|\[\s*[{\]])')


class Reader(NamedTuple):
    name: str
    recognises: Callable[[Any], bool]
    drawings: Callable[[Any], list[Drawing]]


READERS = (
    Reader("COCO", coco.recognises, coco.drawings),
    Reader("labelme", labelme.recognises, labelme.drawings),
    Reader("CVAT", cvat.recognises, cvat.drawings),
    Reader("QuPath", qupath.recognises, qupath.drawings),
)


class Annotations(NamedTuple):
    format: str
    drawings: list[Drawing]


class OtherFormat(TagSegError):
    """A sound file, but not one of annotations."""


def is_structured(path: Path) -> bool:
    """Whether it is JSON or XML, rather than a table."""
    return path.suffix.lower() in SUFFIXES or bool(_OPENING.match(read_text(path)))


def read_annotations(path: Path) -> Annotations:
    """The format is recognised from the content."""
    document = _parsed(path)
    for reader in READERS:
        if reader.recognises(document):
            with explained(path):
                return Annotations(reader.name, reader.drawings(document))
    known = ", ".join(reader.name for reader in READERS)
    raise OtherFormat(f"{path}: holds no annotations in a format that TagSeg reads ({known}).")


def _parsed(path: Path) -> Any:
    text = read_text(path)
    try:
        if text.lstrip().startswith("<"):
            return ElementTree.fromstring(text.lstrip(), forbid_dtd=True)
        return json.loads(text)
    except DefusedXmlException as error:
        raise TagSegError(f"{path}: declares a DTD or entities, which is unsafe. Export it again.") from error
    except (ParseError, ValueError, RecursionError) as error:
        raise TagSegError(f"{path}: is not sound JSON or XML ({error}). Export it again.") from error
