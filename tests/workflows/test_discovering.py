from PIL import Image

from tagseg.workflows.discovering import discover
from tests.large_pictures import shrink_limits, write_scene


def test_a_huge_picture_gets_an_overlay_of_its_overview(tmp_path, monkeypatch):
    shrink_limits(monkeypatch)
    write_scene(tmp_path / "x.tif", (450, 1150), 120)
    discover(tmp_path / "x.tif", tmp_path / "groups", features="dct")
    (overlay,) = (tmp_path / "groups" / "overlays").iterdir()
    assert Image.open(overlay).size == (288, 113)
