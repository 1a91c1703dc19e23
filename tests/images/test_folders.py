import pytest

from tagseg.errors import TagSegError
from tagseg.images import find_images, fingerprint, relative_name


def test_images_are_found_in_natural_order_without_litter(tmp_path):
    wanted = ["2.jpg", "10.JPG", "a/牛.png", "B/1.tif", "phone.heic"]
    for name in [*wanted, "._2.jpg", "Thumbs.db", ".trash/1.jpg", "__MACOSX/2.jpg", "tags.csv"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [relative_name(path, tmp_path) for path in find_images(tmp_path)] == wanted


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    for name in ("root", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/x.png").touch()
    (tmp_path / "root/cow").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "root")
    assert find_images(tmp_path / "root") == [tmp_path / "root/cow/x.png"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(TagSegError, match="nowhere: cannot be opened"):
        find_images(tmp_path / "nowhere")


def test_a_fingerprint_follows_content_not_name(tmp_path):
    first, second = tmp_path / "a", tmp_path / "b"
    first.write_text("one")
    second.write_text("one")
    assert fingerprint(first) == fingerprint(second)
    second.write_text("other")
    assert fingerprint(first) != fingerprint(second)
