import pytest

from tagseg.errors import TagSegError
from tagseg.formats import read_tags, subfolder_tags, write_tags

IMAGES = ["a/1.jpg", "café.jpg", "3.jpg", "4.png"]
EXPECTED = {"a/1.jpg": ("cow", "grass"), "café.jpg": ("grass",), "4.png": ("background",)}
CLEAN = "image,tags\na/1.jpg,cow;grass\ncafé.jpg,grass\n3.jpg,\n4.png,background\n"


@pytest.fixture
def read(tmp_path):
    def read(text, images=IMAGES, encoding="utf-8"):
        (tmp_path / "tags.csv").write_bytes(text.encode(encoding))
        return read_tags(tmp_path / "tags.csv", images)

    return read


SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("a/1", ".\\a\\1"),
    "semicolons": CLEAN.replace("cow;grass", '"cow;grass"').replace(",", ";"),
    "semicolons, unquoted": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "title and blank rows": "Field survey, May\n,\n" + CLEAN.replace("\n", "\n\n"),
    "case and spaces": CLEAN.replace("image,tags", "Image,TAGS").replace(",", " , ").replace(";", " ; "),
    "two spellings": CLEAN.replace(",grass", ",Grass ").replace("background", "Background"),
    "no header": CLEAN.removeprefix("image,tags\n"),
    "other headings": CLEAN.replace("image,tags", "Bild,Klassen"),
    "no extensions": CLEAN.replace(".jpg", "").replace(".png", ""),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "missing value": CLEAN.replace("3.jpg,", "3.jpg,NA"),
    "row per tag": CLEAN.replace(";", "\na/1.jpg,"),
    "column per class": "image,cow,grass\na/1.jpg,1,1\ncafé.jpg,0,TRUE\n3.jpg,,\n4.png,0,0\n",
    "more columns": "n,label,file,note\n3,cow;grass,a/1.jpg,dark\n4,grass,café.jpg,\n5,background,4.png,\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    tags = read(text)
    assert (tags.by_image, tags.unmatched) == (EXPECTED, ())


def test_rows_that_match_no_image_are_reported(read):
    tags = read("image,tags\ngone.jpg,cow\n\n3.jpg,cow\n,sky\n")
    assert (tags.by_image, tags.unmatched) == ({"3.jpg": ("cow",)}, ((2, "gone.jpg"), (5, "")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names none of the images"),
        ("image,tags\nphotos/3.jpg,cow\n", "names none of the images"),
        ("image,animal,place\n3.jpg,cow,field\n", "unclear which column"),
        ('image,tags\n3.jpg,"cow, grass"\n4.png,cow\n', 'line 2: "cow, grass" may be one class or several'),
        ('image,tags\n3.jpg,"cow\n4.png,cow\n', "line 2: .* quotation marks"),
        ("image;tags;note\n3.jpg;cow;grass;dark\n", "line 2: has more cells than the header"),
        ("image,tags\n4,cow\n", r"4 could be 4\.png or 4\.jpg"),
    ],
)
def test_an_ambiguous_table_names_the_cause(read, text, cause):
    with pytest.raises(TagSegError, match=cause):
        read(text, [*IMAGES, "4.jpg"])


def test_another_encoding_is_refused(read):
    with pytest.raises(TagSegError, match="CSV UTF-8"):
        read(CLEAN, encoding="cp1252")


def test_written_tags_read_back_and_hold_no_formula(tmp_path):
    tags = {"3.jpg": ("=1+1", 'say "moo"'), "4.png": ("tench, Tinca tinca",)}
    write_tags(tmp_path / "tags.csv", tags)
    assert "'=1+1" in (tmp_path / "tags.csv").read_text()
    assert read_tags(tmp_path / "tags.csv", IMAGES).by_image == tags


def test_the_first_subfolder_is_the_tag():
    tags = subfolder_tags(["Cow/1.jpg", "cow/may/2.jpg", "3.jpg"])
    assert tags.by_image == {"Cow/1.jpg": ("Cow",), "cow/may/2.jpg": ("Cow",)}
