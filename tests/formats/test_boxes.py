import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.formats import read_boxes
from tests.scans import write_series


def boxes_in(folder, text, images=None):
    (folder / "boxes.csv").write_text(text)
    return read_boxes(folder / "boxes.csv", images or {"a/x.nii.gz": folder / "a/x.nii.gz"})


@pytest.mark.parametrize(
    "text",
    [
        "image,box\na/x.nii.gz,1:4 2:9 0:20\n",
        "a/x.nii.gz,1:4 2:9 0:20\na/x.nii.gz,1:4 2:9 0:20\n",
        "My boxes\n\nBox;time;Scan\n1 : 4  2:9 -2:23;12:30;A\\X\n",
        "image,box\na/x.nii.gz,[1:4, 2:9, 0.0:20.0]\n",
        "image,i,j,k,note\na/x.nii.gz,1:4,2:9,0:20,small\n",
    ],
)
def test_ways_to_write_one_box(tmp_path, text):
    assert boxes_in(tmp_path, text).within("a/x.nii.gz", (5, 10, 20)) == (np.s_[1:4, 2:9, 0:20],)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ("1:4 2:9", "has 2 axes, but the image has 3"),
        ("1:4 9:2 0:5", "is empty at 9:2"),
        ("4:15 2:9 0:5", "lies outside"),
        ("1 4 2 9 0 5", "is not made of"),
        ("1:4.5 2:9 0:5", "is not made of"),
    ],
)
def test_a_faulty_box_is_named_by_its_line(tmp_path, box, cause):
    with pytest.raises(TagSegError, match=f"line 2: the box for a/x.nii.gz {cause}"):
        boxes_in(tmp_path, f"image,box\na/x.nii.gz,{box}\n").within("a/x.nii.gz", (5, 10, 20))


def test_a_list_of_images_is_not_a_table_of_no_boxes(tmp_path):
    with pytest.raises(TagSegError, match="no column of boxes"):
        boxes_in(tmp_path, "image\na/x.nii.gz\n")


def test_a_series_is_named_by_any_file_or_its_own_folder(tmp_path):
    for folder in ("p/t1", "p/t2"):
        write_series(tmp_path / folder)
    images = {name: tmp_path / name for name in ("p/t1/IM0", "p/t2/IM0")}
    boxes = boxes_in(tmp_path, "image,box\np/t1/IM3,1:2\np/t2/,3:4\n,5:6\n", images)
    assert boxes.by_image == {"p/t1/IM0": [(2, "1:2")], "p/t2/IM0": [(3, "3:4")]}
    with pytest.raises(TagSegError, match="could be p/t1/IM0 or p/t2/IM0"):
        boxes_in(tmp_path, "image,box\np,1:2\n", images)
