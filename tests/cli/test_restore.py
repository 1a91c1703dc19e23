import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from typer.testing import CliRunner

import tagseg
from tagseg.cli.commands import app
from tagseg.images import find_images
from tests.restoration.pictures import noisy, rings, rms

CLEAN = rings()


def restore(*arguments):
    return CliRunner().invoke(app, ["restore", *map(str, arguments)], catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images" / "sub").mkdir(parents=True)
    Image.fromarray(noisy(CLEAN)).save(tmp_path / "images" / "sub" / "a.png")
    return tmp_path / "images"


def test_the_tree_depth_and_alpha_are_kept_and_bad_files_are_named(images, tmp_path):
    deep = np.dstack([noisy(np.dstack([CLEAN] * 3)), CLEAN]) * np.uint16(257)
    (images / "deep.png").write_bytes(imagecodecs.png_encode(deep))
    tifffile.imwrite(images / "deep.tif", noisy(CLEAN).astype(np.float32))
    tifffile.imwrite(images / "stack.tif", np.stack([CLEAN] * 5))
    (images / "broken.jpg").write_bytes(b"no picture")
    out = tmp_path / "out"
    result = restore(images, "-o", out, "--atoms")
    assert result.exit_code == 1
    assert "broken.jpg: is damaged" in result.output
    assert "stack.tif: is a volume" in result.output
    assert find_images(out) == [out / "deep.png.png", out / "deep.tif.tif", out / "sub" / "a.png"]
    assert (out / "sub" / "a.atoms.png").is_file()
    copy = tagseg.read_image(out / "deep.png.png")
    np.testing.assert_array_equal(copy.pixels[..., 3], deep[..., 3], strict=True)
    assert rms(copy.pixels[..., :3] / 257, CLEAN[..., None]) < 8
    assert tagseg.read_image(out / "deep.tif.tif").pixels.dtype == np.float32
    assert "Wrote 0 pictures" in restore(images, "-o", out, "--atoms", "--resume").output


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_the_colour_profile_is_kept(name, tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(CLEAN).convert("RGB").save(tmp_path / name, icc_profile=profile)
    [written] = tagseg.restore(tmp_path / name, tmp_path / "out", noise=0).values()
    with Image.open(written.path) as copy, Image.open(tmp_path / name) as source:
        assert copy.info["icc_profile"] == profile
        np.testing.assert_array_equal(copy, source)


def test_earlier_output_is_replaced_or_kept_only_on_request(images):
    out = images / "restored"
    assert "noise level 1" in restore(images, "-o", out).output
    assert "--overwrite" in restore(images, "-o", out).output
    assert "these settings" in restore(images, "-o", out, "--resume", "--noise", 5).output
    Image.fromarray(noisy(CLEAN)).save(images / "b.bmp")
    assert list(tagseg.restore(images, out, resume=True, strength=1)) == [images / "b.bmp"]
    assert "Wrote 2 pictures" in restore(images, "-o", out, "--overwrite", "--noise", 5).output


def test_no_output_can_replace_a_picture(images, tmp_path):
    Image.fromarray(CLEAN).save(images / "sub" / "a.bmp")
    (tmp_path / "link").symlink_to(images / "sub")
    before = contents(images)
    for source, out in (("a.png", images / "sub"), ("a.png", tmp_path / "link"), ("a.bmp", images / "sub")):
        assert "would be replaced" in restore(images / "sub" / source, "-o", out, "--overwrite").output
    assert contents(images) == before


@pytest.mark.parametrize("kind", ["white.png", "red.png", "strokes.png", "lossy.jpg"])
def test_masks_as_people_save_them(kind, images, tmp_path):
    marked = np.zeros(CLEAN.shape, np.uint8)
    marked[20:23, 5:50] = 255
    layers = {"red.png": [marked, 0 * marked, 0 * marked], "strokes.png": [0 * marked] * 3 + [marked]}
    (tmp_path / "masks" / "sub").mkdir(parents=True)
    mask = np.dstack(layers[kind]) if kind in layers else marked
    Image.fromarray(mask).save(tmp_path / "masks" / "sub" / f"a{kind[-4:]}")
    result = restore(images, "-o", tmp_path / "out", "--job", "fill", "--mask", tmp_path / "masks")
    assert "filled in 135 pixels" in result.output


def test_recovery_leaves_every_copy_of_the_picture_out_of_its_lessons(images, tmp_path):
    Image.open(images / "sub" / "a.png").resize((112, 96)).save(images / "copy.jpg")
    options = {"job": "recover", "method": "ksvd", "overwrite": True}
    with pytest.raises(tagseg.TagSegError, match="no other picture to learn from"):
        tagseg.restore(images / "sub", tmp_path / "out", learn_from=images, **options)
    Image.fromarray(CLEAN[::-1]).save(images / "other.png")
    scores = [
        tagseg.restore(images / "sub", tmp_path / "out", learn_from=each, **options).popitem()[1].psnr
        for each in (images, images / "other.png")
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--job", "fill"], "Give a mask"),
        (["--job", "recover", "--noise", "3"], "--noise belongs to --job denoise"),
        (["--job", "recover", "--share", "25"], "goes from 0.03125 to 1"),
        (["--noise", "nan"], "must be a number of 0 or more"),
        (["--overwrite", "--resume"], "Choose one"),
    ],
)
def test_mistakes_are_explained(options, message, images, tmp_path):
    result = restore(images, "-o", tmp_path / "out", *options)
    assert (result.exit_code, message in result.output) == (1, True)
    assert not (tmp_path / "out").exists()
