import pytest
from PIL import Image

from tagseg.errors import TagSegError
from tagseg.images import find_images, fingerprint, read_image, relative_name
from tagseg.project import Project, read_project
from tests.project.model import tag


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


def test_a_folders_files_stay_together_and_long_numbers_sort_by_value(tmp_path):
    wanted = [
        "a/9.png",
        "a/x.png",
        "a2/1.png",
        "a10/1.png",
        "a b/1.png",
        "b/999999999999.png",
        "b/1000000000000.png",
    ]
    for name in wanted:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [relative_name(path, tmp_path) for path in find_images(tmp_path)] == wanted


@pytest.mark.parametrize("name", ["牛/写真 1", "بقرة/صورة٣", "Коровы/e\u0301té²", "गाय/🐄 #1 100%"])
def test_names_in_any_script_are_found_read_and_remembered(tmp_path, name):
    names = [name + suffix for suffix in (".jpg", ".png", ".tif")]
    (tmp_path / name).parent.mkdir()
    for each in names:
        Image.new("L", (5, 3), 99).save(tmp_path / each)
    found = find_images(tmp_path)
    assert [relative_name(path, tmp_path) for path in found] == names
    assert all((read_image(path).pixels == 99).all() for path in found)
    with Project(found[0].parent) as project:
        tag(project, found[0].name)
    assert read_project(project.path).fingerprints == {found[0].name: fingerprint(found[0])}
