import numpy as np
import pytest
import tifffile
from PIL import Image

from tagseg.errors import TagSegError
from tagseg.images import large_picture, read_image, read_rgb, read_thumbnail, to_rgb
from tagseg.progress import Cancelled
from tests.large_pictures import scene, shrink_limits

RGB = scene(0, 0, 701, 603, 96)[0]
GREY = RGB[..., 0]
KINDS = {
    "plain": (RGB, {}),
    "jpeg": (RGB, {"compression": "jpeg"}),
    "grey lzw": (GREY, {"compression": "lzw", "predictor": True}),
    "12 bits, big-endian BigTIFF": (
        RGB * np.uint16(16),
        {"compression": "zlib", "bigtiff": True, "byteorder": ">"},
    ),
    "planes": (np.moveaxis(RGB, 2, 0), {"planarconfig": "separate", "photometric": "rgb"}),
    "inverted": (GREY, {"photometric": "miniswhite"}),
    "alpha": (np.dstack([RGB, np.where(GREY < 60, 0, 255).astype(np.uint8)]), {}),
    "palette": (GREY, {"colormap": np.arange(768, dtype=np.uint16).reshape(3, 256) * 85}),
    "float": (GREY / np.float32(255), {}),
}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    shrink_limits(monkeypatch)


def saved(path, pixels, **options):
    tifffile.imwrite(path, pixels, **{"tile": (48, 80)} | options)
    return large_picture(path)


@pytest.mark.parametrize("kind", KINDS)
def test_regions_equal_a_whole_read(tmp_path, kind):
    large = saved(tmp_path / "x.tif", KINDS[kind][0], **KINDS[kind][1])
    whole, rng = to_rgb(read_image(tmp_path / "x.tif")), np.random.default_rng(0)
    boxes = [
        tuple(slice(*sorted(rng.choice(side, 2, replace=False).tolist())) for side in large.shape)
        for _ in range(5)
    ]
    for box in [np.s_[0:701, 0:603], *boxes]:
        assert np.array_equal(large.read(box), whole[box])
    reduced = np.asarray(Image.fromarray(whole).reduce(4), int)
    assert np.abs(large.overview() - reduced).mean() < (4 if kind == "alpha" else 0.5)


def test_one_window_serves_the_whole_picture(tmp_path):
    ramp = np.broadcast_to(np.linspace(20_000, 22_000, 603).astype(np.uint16), (701, 603))
    large = saved(tmp_path / "x.tif", ramp)
    assert large.read(np.s_[0:50, 0:50]).max() < 25 < 230 < large.read(np.s_[0:50, 553:603]).min()


def test_a_pyramid_is_used_at_its_own_reductions(tmp_path):
    with tifffile.TiffWriter(tmp_path / "x.tif") as file:
        file.write(GREY, tile=(64, 64), subifds=1)
        file.write(255 - GREY[::2, ::2], tile=(64, 64), subfiletype=1)  # told apart by being inverted
    large, box = large_picture(tmp_path / "x.tif"), np.s_[100:300, 400:600]
    assert np.array_equal(large.read(box)[..., 0], GREY[box])
    assert np.array_equal(large.read(box, (100, 100), gap=1)[..., 0], 255 - GREY[box][::2, ::2])
    assert abs(large.overview().mean() - (255 - GREY.mean())) < 2


def test_the_overview_can_be_cancelled_and_is_made_once(tmp_path):
    def cancel(*_):
        raise Cancelled

    large = saved(tmp_path / "x.tif", RGB)
    with pytest.raises(Cancelled):
        large.overview(cancel)
    assert np.array_equal(read_rgb(tmp_path / "x.tif"), large.overview(cancel))
    assert read_thumbnail(tmp_path / "x.tif", 64).shape == (64, 55, 3)


def test_only_tiled_files_pass_the_limit(tmp_path, monkeypatch):
    shrink_limits(monkeypatch, most=300_000)
    assert saved(tmp_path / "small.tif", RGB[:100]) is None
    assert saved(tmp_path / "strips.tif", RGB, tile=None) is None
    with pytest.raises(TagSegError, match="tiled TIFF"):
        read_rgb(tmp_path / "strips.tif")
    assert saved(tmp_path / "tiles.tif", RGB).is_huge
    with pytest.raises(TagSegError, match="above the limit"):
        read_image(tmp_path / "tiles.tif")


def test_a_file_that_is_cut_short(tmp_path):
    saved(tmp_path / "x.tif", RGB)
    (tmp_path / "y.tif").write_bytes((tmp_path / "x.tif").read_bytes()[:-50_000])
    with pytest.raises(TagSegError, match="damaged or cut short"):
        read_rgb(tmp_path / "y.tif")
