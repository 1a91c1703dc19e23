from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

import tagseg
from tagseg.errors import TagSegError
from tagseg.formats import WouldReplace
from tagseg.project import Project, edits, read_project
from tagseg.segmentation import Settings, TooFewLabels
from tagseg.workflows import projects
from tagseg.workflows.exporting import export_snapshot

SHAPE = (96, 128)
ODD_MASK = np.tri(*SHAPE, dtype=np.uint16) * 2


@pytest.fixture
def project(tagged_folder):
    with Project(
        projects.create_project(tagged_folder.images, tagged_folder.tags, Settings("dct"))
    ) as project:
        yield project


def export(project, folder, names, **options):
    export_snapshot(project.root, project.snapshot, names, folder, **options)
    return {path.name: np.asarray(Image.open(path)) for path in folder.glob("*.png")}


def test_training_reads_a_project_that_is_open_and_leaves_it_alone(project):
    before = project.path.read_bytes()
    bank = projects.train_project(project.path)
    assert [each.name for each in bank.classes] == ["background", "stripes", "dots"]
    assert bank.settings.features == "dct"
    assert project.path.read_bytes() == before


def test_a_missing_image_is_named_and_its_labels_are_kept(project):
    (project.root / "00.png").unlink()
    skipped = []
    projects.train_project(project.root, skip=lambda path, error: skipped.append(path.name))
    assert skipped == ["00.png"]
    assert "00.png" in read_project(project.root).snapshot.images


def test_a_project_without_tags_says_what_to_do(tmp_path):
    with pytest.raises(TooFewLabels):
        projects.train_project(tmp_path)


def test_the_stored_bank_serves_until_a_label_or_an_image_changes(project):
    def is_reused():
        stored = projects.current_bank(project.root, project.snapshot)[1]
        reused = stored is project.snapshot.bank
        project.keep_bank(stored)
        return reused

    assert [is_reused(), is_reused()] == [False, True]
    project.apply(edits.toggle_tag(project.snapshot, ["11.png"], 1))
    assert not is_reused()
    Image.open(project.root / "00.png").rotate(180).save(project.root / "00.png")
    assert not is_reused()


def test_accepted_masks_go_out_as_they_are_and_strokes_win_in_the_rest(project, tagged_folder, tmp_path):
    project.apply(edits.accept(project.snapshot, "10.png", ODD_MASK))
    project.apply(edits.paint(project.snapshot, "11.png", SHAPE, (0, 0), np.ones((2, 3), bool), 2))
    masks = export(project, tmp_path / "masks", projects.image_names(project.root))
    assert masks.keys() == tagged_folder.tags.keys()
    assert np.array_equal(masks["10.png"], ODD_MASK)
    assert (masks["11.png"][:2, :3] == 2).all()


def test_an_export_replaces_masks_only_when_told_to_and_images_never(project, tmp_path):
    export(project, tmp_path / "masks", ["00.png"])
    with pytest.raises(WouldReplace):
        export(project, tmp_path / "masks", ["00.png"])
    assert export(project, tmp_path / "masks", ["00.png"], overwrite=True)
    with pytest.raises(TagSegError, match="is an image"):
        export(project, project.root, ["00.png"], overwrite=True)


def test_labels_of_an_image_replaced_by_another_size_are_kept_but_not_used(project, tmp_path):
    project.apply(edits.accept(project.snapshot, "10.png", ODD_MASK))
    Image.open(project.root / "10.png").resize((80, 64)).save(project.root / "10.png")
    assert export(project, tmp_path / "masks", ["10.png"])["10.png"].shape == (64, 80)
    assert project.snapshot.images["10.png"].accepted.shape == SHAPE


def test_an_export_lists_the_folder_once(project, tmp_path, monkeypatch):
    listing = Mock(wraps=projects.find_images)
    monkeypatch.setattr(projects, "find_images", listing)
    assert len(tagseg.export(project.path, tmp_path / "masks").files) == 12
    assert listing.call_count == 1
