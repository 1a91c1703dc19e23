import pytest

from tagseg.errors import TagSegError
from tagseg.formats import read_class_names


@pytest.mark.parametrize(
    "text",
    [
        "background\ncow\ntall grass",
        "\ufeff_background_ \r\n cow\r\ntall  grass\r\n\r\n",
        "id,name,color\n0,Background,#000000\n2,tall grass,#00ff00\n1,cow,#ff0000\n",
        "color,name,id\n#000000,background,0.0\n#ff0000,cow,1.0\n#00ff00,tall grass,2.0\n",
        "My classes\nID;Name\n0;background\n1;cow\n2;tall grass\n",
    ],
)
def test_names_by_value(tmp_path, text):
    (tmp_path / "classes").write_bytes(text.encode())
    assert read_class_names(tmp_path / "classes") == {0: "background", 1: "cow", 2: "tall grass"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "names no class"),
        ("background\n\ncow", "line 2: a blank line"),
        ("Class\ncow", 'line 1: "Class"'),
        ("1: cow\n2: grass", 'line 1: "1: cow"'),
        ("id,name\n1,cow\n1,grass", "line 3: needs a whole number of its own"),
        ("id,name\n70000,cow", "above the limit"),
    ],
)
def test_whatever_could_shift_the_values_is_refused(tmp_path, text, cause):
    (tmp_path / "classes").write_text(text)
    with pytest.raises(TagSegError, match=cause):
        read_class_names(tmp_path / "classes")
