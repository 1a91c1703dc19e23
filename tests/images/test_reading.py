import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from tagseg.errors import TagSegError
from tagseg.images import find_images, read_image, read_thumbnail, to_rgb

RGB = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)
DEEP = np.random.default_rng(1).integers(0, 65536, (12, 20, 3), np.uint16)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_agrees_with_pillow(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save(tmp_path / "x.png", exif=exif)
    Image.fromarray(RGB).save(tmp_path / "x.webp", exif=exif, lossless=True)
    tifffile.imwrite(tmp_path / "x.tif", RGB, extratags=[(274, "H", 1, orientation)])
    with Image.open(tmp_path / "x.png") as image:
        expected = np.array(ImageOps.exif_transpose(image))
    for name in ("x.png", "x.webp", "x.tif"):
        np.testing.assert_array_equal(read_image(tmp_path / name).pixels, expected)


def test_sixteen_bit_colour_keeps_its_depth_whatever_the_file_is_called(tmp_path):
    (tmp_path / "x.jpg").write_bytes(imagecodecs.png_encode(DEEP))
    np.testing.assert_array_equal(read_image(tmp_path / "x.jpg").pixels, DEEP, strict=True)


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (DEEP, {"byteorder": ">", "compression": "lzw"}, DEEP),
        (DEEP.transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate"}, DEEP),
        (DEEP[..., :2].transpose(2, 0, 1), {"imagej": True, "metadata": {"axes": "CYX"}}, DEEP[..., :2]),
        (255 - RGB[..., 0], {"photometric": "miniswhite"}, RGB[..., 0]),
        (np.dstack([255 - RGB, 0 * RGB[..., 0]]), {"photometric": "separated"}, RGB),
    ],
    ids=["big-endian", "planar", "channels", "inverted", "cmyk"],
)
def test_tiff_is_read_by_its_axes_and_photometric_tag(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "x.tif", stored, **options)
    picture = read_image(tmp_path / "x.tif")
    np.testing.assert_array_equal(picture.pixels, expected, strict=True)
    assert picture.pixels.flags.c_contiguous
    assert not picture.has_alpha


@pytest.mark.parametrize("name", ["x.png", "x.gif", "x.bmp", "x.tif"])
def test_a_palette_gives_colours_or_indices(tmp_path, name):
    indexed = Image.fromarray(RGB).quantize(16)
    indexed.save(tmp_path / name)
    np.testing.assert_array_equal(read_image(tmp_path / name).pixels, indexed.convert("RGB"))
    np.testing.assert_array_equal(read_image(tmp_path / name, indices=True).pixels, indexed)


def test_three_slices_are_not_taken_for_colour(tmp_path):
    tifffile.imwrite(tmp_path / "x.tif", RGB.transpose(2, 0, 1), photometric="minisblack")
    picture = read_image(tmp_path / "x.tif")
    np.testing.assert_array_equal(picture.pixels, RGB.transpose(2, 0, 1))
    assert picture.geometry.slice_count == 3


@pytest.mark.parametrize("name", ["x.jpg", "x.png", "x.tif", "x.webp", "x.bmp"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.6])
def test_a_file_cut_short_is_named(tmp_path, name, kept):
    path = tmp_path / name
    Image.fromarray(np.tile(RGB, (8, 8, 1))).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(TagSegError, match=f"{name}: is (damaged|empty)"):
        read_image(path)


def test_the_pixel_limit_is_checked_from_the_header(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "x.png")
    content = (tmp_path / "x.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 50_000) + content[24:29]
    (tmp_path / "x.png").write_bytes(content[:12] + header + zlib.crc32(header).to_bytes(4) + content[33:])
    with pytest.raises(TagSegError, match="60000 x 50000 pixels is above the limit of 250 megapixels"):
        read_image(tmp_path / "x.png")


def test_every_sample_file_opens_or_says_why_not(data):
    causes = {"multipage.tiff": "stack", "iss634.webp": "animation"}
    for path in find_images(data / "formats"):
        if cause := causes.get(path.name):
            with pytest.raises(TagSegError, match=cause):
                read_image(path)
        else:
            picture = read_image(path)
            assert to_rgb(picture).shape == (*picture.shape[-2:], 3)


@pytest.mark.parametrize(
    ("pattern", "tolerance"),
    [
        ("exif/*.jpg", 2),
        ("tiff/exampletiffs/shapes_[dlmu]*", 5),  # one has only 32 colours
        ("jpeg/pil_sample_*", 5),  # CMYK, without its colour profile
        ("pngsuite/bas?2c16.png", 0),
    ],
)
def test_versions_of_one_sample_look_alike(data, pattern, tolerance):
    first, *others = (read_thumbnail(path, 128).astype(int) for path in (data / "formats").glob(pattern))
    assert max(np.abs(other - first).mean() for other in others) <= tolerance
