from PIL import Image
from PySide6.QtWidgets import QMessageBox

from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tests.formats.annotation_samples import SAMPLES, SIZE


def test_an_import_asks_first_replaces_only_when_told_and_is_undone_at_once(user, tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", SIZE[::-1]).save(tmp_path / "images/x.png")
    create_project(tmp_path / "images", {}, Settings(features="dct"))
    user.start(tmp_path / "images")

    def offer(format, *answers):
        (tmp_path / "x.json").write_text(SAMPLES[format])
        user.pick(tmp_path / "x.json")
        asked, buttons = [], iter(QMessageBox.StandardButton[answer].value for answer in answers)
        user.monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()) or next(buttons))
        user.menu("import_annotations")
        user.wait(lambda: len(asked) == len(answers))
        return asked[-1], user.snapshot.annotation("x.png")

    plan, _ = offer("QuPath", "Cancel")
    assert "To get strokes: 1 (x.png)" in plan
    assert not user.snapshot.classes
    _, first = offer("QuPath", "Retry", "Yes")
    assert first.accepted.classes == {0, 1}
    plan, kept = offer("labelme", "Yes")
    assert "would replace: 1 (x.png)" in plan
    assert kept == first
    assert offer("CVAT", "YesToAll")[1].accepted.classes == {0, 1, 2}
    user.press("Ctrl+Z")
    assert user.snapshot.annotation("x.png") == first
