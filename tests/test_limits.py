"""Each limit in docs/files.md that no reader's own tests cover. The files are little but headers."""

import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

from tagseg.archive import Archive
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.formats.readers.drawing import Drawing, Shape
from tagseg.formats.tables import MAX_TEXT_BYTES, read_text
from tagseg.images import read_image
from tagseg.project import Snapshot, edits
from tests.scans import write_series


@pytest.mark.parametrize(
    ("shape", "tags", "message"),
    [
        ((8, 8), {"ImageWidth": 60_000, "ImageLength": 50_000}, "250 megapixels"),
        ((8, 8, 9), {"ImageWidth": 12_000, "ImageLength": 12_000}, "in 9 channels is above"),
        ((5, 8, 8), {"ImageWidth": 12_000, "ImageLength": 12_000}, "500 million"),
    ],
)
def test_a_tiff(tmp_path, shape, tags, message):
    channels = {"planarconfig": "contig"} if shape[-1] == 9 else {}
    tifffile.imwrite(
        tmp_path / "x.tif", np.zeros(shape, np.uint8), photometric="minisblack", metadata=None, **channels
    )
    with tifffile.TiffFile(tmp_path / "x.tif", mode="r+") as file:
        for page in file.pages:
            for name, value in (tags | {"RowsPerStrip": tags["ImageLength"]}).items():
                page.tags[name].overwrite(value)
    with pytest.raises(TagSegError, match=message):
        read_image(tmp_path / "x.tif")


def test_a_jpeg(tmp_path):
    Image.new("RGB", (9, 7)).save(tmp_path / "x.jpg")
    content = (tmp_path / "x.jpg").read_bytes()
    (tmp_path / "x.jpg").write_bytes(content.replace(struct.pack(">BHH", 8, 7, 9), b"\x08" + b"\xea\x60" * 2))
    with pytest.raises(TagSegError, match="60000 x 60000 pixels is above the limit of 250 megapixels"):
        read_image(tmp_path / "x.jpg")


@pytest.mark.parametrize(("slices", "message"), [(1, "250 megapixels"), (3, "500 million")])
def test_dicom(tmp_path, slices, message):
    files = write_series(tmp_path, np.zeros((slices, 4, 4), np.uint16), Rows=20_000, Columns=20_000)
    with pytest.raises(TagSegError, match=message):
        read_image(files[0])


def test_a_table(tmp_path):
    with (tmp_path / "tags.csv").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(TagSegError, match="limit of 100 MB"):
        read_text(tmp_path / "tags.csv")


def test_classes():
    full = edits.add_class(Snapshot(last_class_id=65_533), "last").applied_to(Snapshot())
    with pytest.raises(TagSegError, match="at most 65,534 classes"):
        edits.add_class(full, "one more")


def test_a_class_id_in_an_archive():
    archive = Archive("filter bank", version=1)
    content = archive.write([BACKGROUND, LabelClass(65_535, "x", "#000000")], {}, {})
    with pytest.raises(TagSegError, match="damaged"):
        archive.read(content, lambda *parts: parts)


def test_shapes():
    crowded = Drawing("x.png", None, [Shape("cow", pytest.fail)] * 200_001, whole=True)
    with pytest.raises(ValueError, match="above the limit of 200,000"):
        crowded.labels((4, 4), {"cow": 1}, whole=True)
