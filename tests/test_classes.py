import re

from tagseg.classes import class_key, default_color


def test_spellings_of_one_name_share_a_key():
    assert class_key("Cow") == class_key(" cow ") != class_key("cows")
    assert class_key("For\u00eat  noire") == class_key("fore\u0302t noire")


def test_dozens_of_classes_get_distinct_colors():
    colors = [default_color(class_id) for class_id in range(100)]
    assert all(re.fullmatch("#[0-9a-f]{6}", color) for color in colors)
    assert len(set(colors)) == 100
