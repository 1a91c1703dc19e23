import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import tagseg
from tagseg.cli.commands import app
from tagseg.formats import read_class_names
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project

TRAIN = "train images --tags tags.csv --features dct -o bank.npz"
SEGMENT = "segment bank.npz images -o masks"


@pytest.fixture
def run(tagged_folder, tmp_path, monkeypatch):
    """Runs a command beside `images` and `tags.csv`; an exception that escapes it fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tagseg", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "segment" in result.stdout
    assert "numpy" not in result.stderr


def test_every_python_name_resolves():
    assert [getattr(tagseg, name).__name__ for name in tagseg.__all__] == tagseg.__all__


def test_train_then_segment(run, tagged_folder, tmp_path):
    assert "for dots, stripes" in run(TRAIN).stdout
    result = run(SEGMENT)
    assert (result.stdout, result.stderr) == ("Wrote 12 masks to masks.\n", "")
    names = read_class_names(tmp_path / "masks/classes.csv")
    found = np.vectorize(names.get)(np.array(Image.open("masks/10.png")))
    assert (found == np.array(tagged_folder.names)[tagged_folder.truth["10.png"]]).mean() > 0.85


def test_existing_output_stops_a_command(run, tmp_path):
    for command in (TRAIN, SEGMENT):
        run(command)
        assert "already exists" in run(command, 1).stderr
        run(f"{command} --overwrite")
    (tmp_path / "masks/03.png").unlink()
    assert "Wrote 1 mask " in run(f"{SEGMENT} --resume").stdout


def test_exported_masks_serve_as_labels(run):
    run(TRAIN)
    run("segment bank.npz images -o images/masks")
    result = run("train images --labels images/masks --features dct -o second.npz")
    assert "255 is unlabelled" in result.stderr
    assert tagseg.Bank.load("second.npz").classes == tagseg.Bank.load("bank.npz").classes


@pytest.mark.parametrize("source", ["images", "images/tagseg.project"])
def test_a_project_trains_with_its_own_settings_unless_told_otherwise(run, tagged_folder, tmp_path, source):
    create_project(tagged_folder.images, tagged_folder.tags, Settings(features="dct"))
    run(f"train {source} --detail coarse -o bank.npz")
    assert tagseg.Bank.load(tmp_path / "bank.npz").settings == Settings(features="dct", detail="coarse")


def test_bad_files_are_named_and_the_rest_finish(run, tagged_folder, tmp_path):
    (tagged_folder.images / "00.png").write_text("not a picture")
    (tagged_folder.images / "01.png").unlink()
    errors = run(TRAIN, 1).stderr
    assert errors.count("00.png: is damaged") == 1
    assert "tags.csv, line 3: 01.png is not among the images" in errors
    assert "00.png: is damaged" in run(SEGMENT, 1).stderr
    assert len(list(tmp_path.glob("masks/*.png"))) == 10


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train empty -o bank.npz", "empty: holds no images"),
        ("train nowhere -o bank.npz", "nowhere: cannot be opened"),
        ("train images -o bank.npz", "no image is tagged"),
        ("train images --tags nowhere.csv -o bank.npz", "nowhere.csv: cannot be opened"),
        ("train images --labels empty -o bank.npz", "--labels needs --classes"),
        ("train images --tags tags.csv --weights empty -o bank.npz", "--features dct"),
        ("train images --tags tags.csv -o empty", "empty: is a folder"),
        ("train images --tags tags.csv -o tags.csv/bank.npz", "tags.csv: is a file"),
        ("train images --tags tags.csv -o images/00.png --overwrite", "could replace your data"),
        ("segment tags.csv images -o masks", "tags.csv: "),
        ("open nowhere", "no such folder or project"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(run, tmp_path, command, cause):
    (tmp_path / "empty").mkdir()
    before = set(tmp_path.rglob("*"))
    assert cause in run(command, 1).stderr
    assert set(tmp_path.rglob("*")) == before


def test_ctrl_c_leaves_no_bank(run, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("tagseg.cli.terminal.Terminal.progress", interrupt)
    assert "Interrupted" in run(TRAIN, 130).stderr
    assert not (tmp_path / "bank.npz").exists()


def test_no_command_opens_the_window_through_its_entry_point(run, monkeypatch):
    window = SimpleNamespace(load=lambda: lambda path, notice: 7 if path is None else 8)
    monkeypatch.setattr("tagseg.workflows.app.entry_points", lambda group: [window])
    run("", 7)
    run("open images", 8)
