import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tagseg import read_image
from tagseg.cli.commands import app
from tagseg_resources.phantom import phantom
from tests.scans import write_nifti

LABELS = "--labels labels --classes classes.txt"


@pytest.fixture(scope="module")
def heads():
    return [phantom(seed) for seed in range(2)]


@pytest.fixture(autouse=True)
def folder(heads, tmp_path, monkeypatch):
    """Two scans; only the first has labels and a box."""
    monkeypatch.chdir(tmp_path)
    for number, head in enumerate(heads):
        write_nifti(Path(f"scans/{number}.nii"), head.voxels[..., 20:48], head.affine)
    write_nifti(Path("labels/0.nii.gz"), heads[0].truth[..., 20:48], heads[0].affine)
    Path("classes.txt").write_text("background\nactive\nnecrotic\n")
    i, j, k = heads[0].box
    Path("boxes.csv").write_text(
        f"image,box\n0.nii,{i.start}:{i.stop} {j.start}:{j.stop} {k.start - 20}:{k.stop - 20}\n"
    )


def run(command, status=0):
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def dice(path, truth):
    found = read_image(path).pixels > 0
    return 2 * (found & (truth > 0)).sum() / (found.sum() + (truth > 0).sum())


def test_boxes_alone_then_a_model_for_the_rest(heads):
    assert "1.nii: has no box" in run("tumor segment scans --boxes boxes.csv -o masks", 1).stderr
    assert dice("masks/0.nii", heads[0].truth[..., 20:48]) > 0.8
    assert "already exists" in run("tumor segment scans --boxes boxes.csv -o masks", 1).stderr

    run(f"tumor train scans {LABELS} --boxes boxes.csv -o model.npz")
    assert "Wrote 1 mask " in run("tumor segment scans --model model.npz -o masks --resume").stdout
    assert dice("masks/1.nii", heads[1].truth[..., 20:48]) > 0.5
    rows = list(csv.DictReader(Path("masks/volumes.csv").read_text().splitlines()))
    assert [row["image"] for row in rows] == ["0.nii", "0.nii", "1.nii", "1.nii"]
    active = (read_image("masks/0.nii").pixels == 1).sum() * 1.8 * 1.8 * 2.4 / 1000
    assert (rows[0]["class"], float(rows[0]["ml"])) == ("active", pytest.approx(active, rel=1e-4))


def test_a_colour_picture_is_outlined_in_grey_and_has_no_volume(heads):
    i, j, k = heads[0].box
    middle = (k.start + k.stop) // 2
    Image.fromarray((heads[0].voxels[..., middle] // 5).astype(np.uint8)).convert("RGB").save("x.png")
    Path("boxes.csv").write_text(
        f"image,box\nx.png,{i.start}:{i.stop} {j.start}:{j.stop}\nother.png,1:2 1:2\n"
    )
    run("tumor segment x.png --boxes boxes.csv -o masks")
    found, truth = np.array(Image.open("masks/x.png")) > 0, heads[0].truth[..., middle] > 0
    assert (found & truth).sum() / (found | truth).sum() > 0.7
    assert not Path("masks/volumes.csv").exists()


def test_it_needs_boxes_or_a_model():
    assert "--boxes" in run("tumor segment scans -o masks", 1).stderr


def test_a_filter_bank_works_slice_by_slice(heads):
    Path("scans/1.nii").unlink()
    run(f"train scans {LABELS} --features dct -o bank.npz")
    Path("scans/cut.nii").write_bytes(Path("scans/0.nii").read_bytes()[:9000])
    assert run("segment bank.npz scans -o masks", 1).stderr.count("cut.nii: is damaged") == 1
    assert dice("masks/0.nii", heads[0].truth[..., 20:48]) > 0.6
