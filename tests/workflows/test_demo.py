import logging

import numpy as np
import pytest
from PIL import Image

import tagseg
from tagseg.errors import TagSegError
from tagseg.formats import read_class_names
from tagseg.project import Project, edits, read_project
from tagseg.workflows import app
from tagseg_resources.demo import CLASSES, scenes
from tagseg_resources.phantom import phantom


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSEG_WEIGHTS", str(tmp_path / "no weights"))


def test_with_no_display_the_job_is_written_as_files(cache, monkeypatch, caplog):
    monkeypatch.setattr(app, "has_display", lambda: False)
    with caplog.at_level(logging.INFO, "tagseg"):
        assert tagseg.demo() == 0
    folder = cache / "demo"
    assert all(words in caplog.text for words in ("composed", "phantom", "dct", str(folder)))
    assert len(list(folder.glob("overlays/*.jpg"))) == 37
    outlined, truth = tagseg.read_image(folder / "tumor/phantom.nii.gz").pixels > 0, phantom().truth > 0
    assert 2 * (outlined & truth).sum() / (outlined.sum() + truth.sum()) > 0.8

    names = read_class_names(folder / "masks/classes.csv")
    *_, untagged = scenes(36)
    found = np.vectorize(names.get)(np.array(Image.open(folder / "masks/composed-36.png")))
    assert (found == np.array(CLASSES)[untagged.truth]).mean() > 0.7
    with pytest.raises(TagSegError, match="already exists"):
        tagseg.demo(folder)


def test_with_a_display_it_opens_a_project_and_keeps_the_users_edits(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path)
    monkeypatch.setattr(app, "has_display", lambda: True)
    monkeypatch.setattr(app, "open", lambda path, notice: opened.append((path, notice)))
    tagseg.demo()
    [(path, notice)] = opened
    assert all(word in notice for word in ("composed", "dct"))
    with Project(path) as project:
        assert (len(project.snapshot.images), project.snapshot.settings.features) == (30, "dct")
        project.apply(edits.import_tags(project.snapshot, {"composed-36.jpg": ["mine"]}))
    tagseg.demo()
    assert "composed-36.jpg" in read_project(path).snapshot.images
