import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from typer.testing import CliRunner

import tagseg
from tagseg.cli.commands import app
from tagseg.errors import TagSegError
from tagseg.formats import EXPORT_FORMATS
from tagseg.project import Project, edits
from tagseg.segmentation import Example, Settings, predict
from tagseg.workflows.exporting import export
from tagseg.workflows.projects import create_project
from tagseg.workflows.segmenting import patch_features

PAGE = (Path(__file__).parents[2] / "docs/exporting.md").read_text()


@pytest.fixture
def project(tagged_folder):
    with Project(create_project(tagged_folder.images, tagged_folder.tags, Settings("dct"))) as project:
        project.apply(
            edits.accept(project.snapshot, "10.png", tagged_folder.truth["10.png"].astype(np.uint16))
        )
        project.apply(edits.paint(project.snapshot, "11.png", (96, 128), (0, 0), np.ones((2, 3), bool), 2))
        project.flush()
        yield project


def column(path, name):
    return {row["image"]: row[name] for row in csv.DictReader(path.read_text().splitlines())}


def assert_consistent(masks, probabilities):
    for name, path in probabilities.items():
        planes = tifffile.imread(path)
        np.testing.assert_allclose(planes.sum(axis=0), 1, atol=1e-5)
        np.testing.assert_array_equal(planes.argmax(axis=0), Image.open(masks[name]))


def test_probabilities_agree_with_the_masks_and_the_record_says_which_is_which(project, tmp_path):
    masks = export(project.path, tmp_path / "out").files
    origins = column(tmp_path / "out/export.csv", "mask")
    assert origins == dict.fromkeys(masks, "predicted") | {"10.png": "accepted"}
    files = export(project.root, tmp_path / "out", format="probabilities").files
    assert len(files) == 12
    assert_consistent(masks, files)
    with pytest.raises(TagSegError, match="which this export leaves out"):
        export(project.root, tmp_path / "out", accepted_only=True, overwrite=True)
    painted = tifffile.imread(files["11.png"])[2]
    assert (painted[:2, :3] == 1).all()
    assert ((painted > 0.01) & (painted < 0.99)).any()


def test_tags_are_the_users_own(project, tagged_folder, tmp_path):
    export(project.root, tmp_path / "out", format="tags", accepted_only=True)
    expected = {name: ";".join(tags) for name, tags in tagged_folder.tags.items() if tags}
    assert column(tmp_path / "out/tags.csv", "tags") == expected | {"10.png": "stripes;dots"}


def test_the_command_says_what_is_lossy_and_does_not_resume_a_changed_project(project, tmp_path):
    command = [
        "export",
        str(project.root),
        "-o",
        str(tmp_path / "out"),
        "--format",
        "yolo",
        "--accepted-only",
    ]
    result = CliRunner().invoke(app, command)
    assert "1 image (1 accepted)" in result.stdout
    assert result.stderr.count("lossy") == 1
    assert CliRunner().invoke(app, [*command, "--resume"]).exit_code == 0
    project.apply(edits.accept(project.snapshot, "10.png", np.zeros((96, 128), np.uint16)))
    project.flush()
    assert "can't be resumed" in CliRunner().invoke(app, [*command, "--resume"]).stderr


def test_the_page_and_the_help_know_every_format():
    usage = CliRunner().invoke(app, "export --help").stdout
    for key, format in EXPORT_FORMATS.items():
        row = next(line for line in PAGE.splitlines() if line.startswith(f"| `{key}`"))
        assert ("Lossy" in row) == bool(format.loss) == (usage.rindex(key) > usage.index("Lossy"))


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_bank_gives_the_scores_of_the_pages_numpy_and_probabilities_like_its_masks(
    tagged_folder, tmp_path, method
):
    file, image = tmp_path / "bank.npz", tmp_path / "large.png"
    bank = tagseg.train(
        tagged_folder.images, file, tags=tagged_folder.tags_csv, features="dct", method=method
    )
    Image.open(tagged_folder.images / "10.png").resize((1000, 750)).save(image)
    (code,), names = re.findall(r"```python\n(.*?)```", PAGE, re.S), {}
    assert len(code.splitlines()) <= 15
    exec(code, names)
    for path in (image, tagged_folder.images / "11.png"):
        scores = names["patch_scores"](file, patch_features(file, path))
        np.testing.assert_allclose(scores, predict(bank, Example(path)).scores.logits, atol=2e-3)

    masks = tagseg.segment(bank, image, tmp_path / "out")
    assert_consistent(masks, tagseg.segment(bank, image, tmp_path / "out", format="probabilities"))
    assert tagseg.segment(file, image, tmp_path / "out", resume=True) == {}
    with pytest.raises(TagSegError, match="another bank"):
        tagseg.segment(replace(bank, bias=bank.bias + 1), image, tmp_path / "out", resume=True)
