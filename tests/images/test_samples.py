"""Files that other programs wrote, against a second decoder where there is one."""

import imagecodecs
import numpy as np
import pi_heif
import pytest
import tifffile
from PIL import Image, ImageOps

from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.images import picture, read_image, read_thumbnail, to_rgb
from tagseg.segmentation import Example, Settings, predict, train_bank


def test_every_png_agrees_with_libpng(data):
    paths = sorted((data / "formats").rglob("*.png"))
    assert len(paths) > 150
    for path in paths:
        expected = imagecodecs.png_decode(path.read_bytes())
        np.testing.assert_array_equal(read_image(path).pixels, expected, path.name, strict=True)


def test_tiffs_agree_with_libtiff(data):
    beyond_pillow = ("shapes_lzw_12bps", "shapes_lzw_predictor3", "tiff_16bit_RGB", "multipage")
    for path in (data / "formats/tiff").rglob("*.tif*"):
        if path.stem not in beyond_pillow and path.parent.name != "ome":
            with Image.open(path) as image:
                expected = np.array(image.convert({"1": "L", "P": "RGB"}.get(image.mode, image.mode)))
            np.testing.assert_allclose(read_image(path).pixels, expected, atol=0, err_msg=path.name)


def test_photos_are_upright_as_pillow_would_turn_them(data):
    for pattern in ("avif/*.avif", "jpeg/*.jpg", "webp/[fht]*.webp"):
        for path in (data / "formats").glob(pattern):
            with Image.open(path) as image:
                expected = ImageOps.exif_transpose(image).convert(image.mode.replace("CMYK", "RGB"))
            np.testing.assert_array_equal(read_image(path).pixels, expected, path.name)


def test_heic_keeps_its_depth_and_alpha(data):
    ten, twelve, alpha = (
        read_image(data / f"formats/heic/{name}__29x100.heif") for name in ("RGB_10", "L_12", "RGBA_8")
    )
    assert (ten.pixels.dtype, twelve.pixels.dtype, twelve.pixels.shape) == (np.uint16, np.uint16, (100, 29))
    assert len(np.unique(ten.pixels)) > 256
    eight = pi_heif.open_heif(data / "formats/heic/RGB_10__29x100.heif", convert_hdr_to_8bit=True)
    assert np.abs(to_rgb(ten).astype(int) - eight).mean() < 1.5
    assert (alpha.has_alpha, ten.has_alpha) == (True, False)


def test_heic_is_turned_once_whatever_it_is_called(data, tmp_path):
    """The phone recorded a quarter turn both in the container and in EXIF."""
    content = (data / "formats/heic/arrow.heic").read_bytes()
    (tmp_path / "unturned.jpg").write_bytes(content.replace(b"irot\3", b"irot\0"))
    upright = read_image(data / "formats/heic/arrow.heic").pixels
    assert upright.shape == (4032, 3024, 3)
    assert np.array_equal(upright, np.rot90(read_image(tmp_path / "unturned.jpg").pixels, -1))


def test_a_heic_that_is_cut_short_or_too_large_says_so(data, tmp_path, monkeypatch):
    path = data / "formats/heic/RGB_8__29x100.heif"
    (tmp_path / "x.heic").write_bytes(path.read_bytes()[:2000])
    with pytest.raises(TagSegError, match=r"x\.heic: is damaged"):
        read_image(tmp_path / "x.heic")
    monkeypatch.setattr(picture, "MAX_PIXELS", 2000)
    with pytest.raises(TagSegError, match="29 x 100 pixels is above the limit"):
        read_image(path)


def test_the_eight_exif_versions_give_one_mask(data, tmp_path):
    """They differ in JPEG noise, and in the digit that each shows."""
    paths = sorted((data / "formats/exif").glob("*.jpg"))
    small = read_thumbnail(paths[0], 900)
    examples = []
    for class_id, part in enumerate((small[:120, :400], small[-160:]), 1):
        Image.fromarray(part).save(tmp_path / f"{class_id}.png")
        examples.append(Example(tmp_path / f"{class_id}.png", frozenset({class_id})))
    classes = (LabelClass(1, "sky", "#0000ff"), LabelClass(2, "ground", "#00ff00"))
    bank = train_bank(examples, classes, Settings(features="dct"))
    first, *others = (predict(bank, Example(path)).mask for path in paths)
    agreement = [(mask == first).mean() for mask in others]
    assert len(others) == 7
    assert min(agreement) > 0.98
    assert max((first == flipped).mean() for flipped in (first[::-1], first[:, ::-1])) < 0.9


def test_grey_colour_and_floats_with_nan_train_together(tmp_path):
    noise = np.random.default_rng(0).random((48, 48, 3), np.float32)
    Image.fromarray((255 * noise).astype(np.uint8)).save(tmp_path / "colour.png")
    Image.new("L", (48, 48), 99).save(tmp_path / "grey.png")
    tifffile.imwrite(tmp_path / "nan.tif", np.where(np.eye(48), np.nan, noise[..., 0]), byteorder=">")
    tags = {"colour.png": 1, "grey.png": 0, "nan.tif": 1}
    examples = [Example(tmp_path / name, frozenset({tag})) for name, tag in tags.items()]
    bank = train_bank(examples, [LabelClass(1, "noise", "#ff0000")], Settings(features="dct"))
    assert np.isfinite(bank.filters).all()
    assert not predict(bank, Example(tmp_path / "grey.png")).mask.any()
