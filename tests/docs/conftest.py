"""A tiny folder that holds every file that the docs' examples name."""

import shutil

import nibabel
import numpy as np
import pytest
from PIL import Image

import tagseg
from tagseg.formats import write_tags
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tagseg_resources.demo import scenes


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """In place of an empty one for each test: the pages share their pictures' features."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def reader_files(tmp_path_factory, shared_cache, weights):
    folder = tmp_path_factory.mktemp("reader")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGSEG_CACHE", str(shared_cache))
        patch.setenv("TAGSEG_WEIGHTS", str(weights))
        _photos(folder)
        _scans(folder)
    return folder


@pytest.fixture
def reader_folder(reader_files, tmp_path, monkeypatch, shared_cache, weights):
    monkeypatch.setenv("TAGSEG_CACHE", str(shared_cache))
    monkeypatch.setenv("TAGSEG_WEIGHTS", str(weights))
    monkeypatch.chdir(shutil.copytree(reader_files, tmp_path / "reader"))


@pytest.fixture
def small_jobs(monkeypatch):
    """These jobs take as long however small their input, and have tests of their own at full size."""
    monkeypatch.setattr(
        "tagseg.workflows.demo._NAMES", ["composed-01.jpg", "composed-02.jpg", "composed-36.jpg"]
    )
    monkeypatch.setattr("tagseg.workflows.demo._UNTAGGED", 1)
    monkeypatch.setattr("tagseg.tumor.finder._SLICES", 4)
    monkeypatch.setattr("tagseg.tumor.learning._ENOUGH_CUBES", 1)
    monkeypatch.setattr("tagseg.tumor.learning._ROWS", 4000)
    monkeypatch.setattr("tagseg.restoration.library.SAMPLES", 1500)


def _save(picture, *paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path)


def _photos(folder):
    tags = {}
    for number, scene in enumerate(scenes(6), 1):
        picture, name = scene.picture.resize((64, 48)), f"field/{number}.jpg"
        tags[name] = scene.tags
        kind = "cat" if number < 4 else "other"
        _save(picture, folder / "photos" / name, folder / "tagged" / kind / f"{number}.jpg")
    _save(
        picture,
        *(folder / name for name in ("new-photos/7.jpg", "photo.jpg", "query.jpg", "scan.png", "slide.tif")),
    )
    _save(Image.fromarray(np.eye(48, 64, dtype=bool)), folder / "scratches.png")
    write_tags(folder / "tags.csv", tags)
    bank = tagseg.train(folder / "photos", folder / "bank.npz", tags=folder / "tags.csv")
    tagseg.segment(bank, folder / "photos", folder / "drawn")
    create_project(folder / "photos", tags, Settings())
    tagseg.import_labels(folder / "drawn", folder / "photos")


def _scans(folder):
    radius = np.linalg.norm(np.indices((32, 32, 8)).T - (16, 16, 4), axis=-1).T
    truth = (radius < 7).astype(np.uint8) + (radius < 3)
    voxels = np.array([300, 900, 200])[truth] + np.random.default_rng(0).integers(0, 30, truth.shape)
    for name, values in {"scans": voxels, "new-scans": voxels, "corrected": truth}.items():
        (folder / name).mkdir()
        nibabel.save(nibabel.Nifti1Image(values.astype(np.int16), np.eye(4)), folder / name / "head.nii.gz")
    (folder / "boxes.csv").write_text("image,box\nhead.nii.gz,7:25 7:25 0:8\n")
    (folder / "classes.txt").write_text("background\nactive\nnecrotic\n")
