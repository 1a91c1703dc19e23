import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from tagseg.images import read_image, shapes


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_the_header_gives_the_shape_that_the_reader_does(tmp_path, monkeypatch, suffix, orientation):
    path, pixels, exif = tmp_path / f"x.{suffix}", np.zeros((20, 30, 3), np.uint8), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    if suffix == "tif":
        tifffile.imwrite(path, pixels, extratags=[(274, "H", 1, orientation)])
    else:
        Image.fromarray(pixels).save(path, **{"exif": exif} if orientation > 1 else {})
    expected = read_image(path).shape
    if (suffix, orientation) != ("png", 6):
        monkeypatch.delattr(shapes, "read_image")
    assert shapes.read_shape(path) == expected


def test_a_volume_is_budgeted_whole(tmp_path):
    voxels = np.zeros((64, 256, 256), np.uint8)
    tifffile.imwrite(tmp_path / "x.tif", voxels, compression="zlib")
    assert shapes.decoding_memory(tmp_path / "x.tif") > voxels.nbytes
