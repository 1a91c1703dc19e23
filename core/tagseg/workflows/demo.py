"""The whole job on a sample that needs no outside data."""

import gzip
import logging
from pathlib import Path

import numpy as np
import platformdirs
from PIL import Image

from tagseg.features import FeatureKind, WeightsUnavailable, fetch_weights
from tagseg.files import cache_folder, replacing
from tagseg.formats import check_output, write_tags
from tagseg.formats.tables import as_csv
from tagseg.images import Picture, overlay, read_image, read_slice, read_volume, to_rgb
from tagseg.progress import Progress, silent
from tagseg.project import DEFAULT_NAME
from tagseg.segmentation import Settings
from tagseg.tumor import PARTS
from tagseg.workflows import app
from tagseg.workflows.projects import create_project
from tagseg.workflows.segmenting import write_masks
from tagseg.workflows.training import train
from tagseg.workflows.tumors import segment_tumor
from tagseg_resources.demo import scenes
from tagseg_resources.phantom import phantom

log = logging.getLogger(__name__)

_NAMES = [f"composed-{number:02}.jpg" for number in range(1, 37)]
_UNTAGGED = 6
_PHANTOM = "phantom.nii.gz"
_COMPOSED = (
    "The demo's pictures are composed from photos and textures that come with scikit-image. "
    f"The last {_UNTAGGED} start untagged. {_PHANTOM} is a phantom: a made-up head with a made-up tumor."
)
_OFFLINE = "The deep encoder's weights are not available, so the demo uses the weaker, built-in dct features."


def demo(output: str | Path | None = None, *, overwrite: bool = False, progress: Progress = silent) -> int:
    """Open the window on the sample or, given `output` or no display, write the same job as files.

    Returns an exit status.
    """
    if output:
        _write(Path(output), overwrite, progress)
    elif app.has_display():
        return _show(platformdirs.user_data_path("tagseg") / "demo", progress)
    else:
        log.info("There is no display, so the demo is written as files.")
        _write(cache_folder() / "demo", True, progress)
    return 0


def make_demo(folder: Path) -> dict[str, list[str]]:
    """Write the sample as `images/`, `tags.csv` and `boxes.csv` in `folder`, and return the tags."""
    tags = {}
    for name, scene in zip(_NAMES, scenes(len(_NAMES)), strict=True):
        _save(scene.picture, folder / "images" / name)
        tags[name] = [] if name in _NAMES[-_UNTAGGED:] else scene.tags
    write_tags(folder / "tags.csv", tags)
    _make_phantom(folder)
    return tags


def _make_phantom(folder: Path) -> None:
    import nibabel

    head = phantom()
    image = nibabel.Nifti1Image(head.voxels, head.affine)
    image.header.set_xyzt_units("mm")
    with replacing(folder / "images" / _PHANTOM) as file:
        file.write(gzip.compress(image.to_bytes(), 1, mtime=0))
    with replacing(folder / "boxes.csv") as file:
        box = " ".join(f"{side.start}:{side.stop}" for side in head.box)
        file.write(as_csv([("image", "box"), (_PHANTOM, box)]))


def _show(folder: Path, progress: Progress) -> int:
    notice, project = _COMPOSED, folder / "images" / DEFAULT_NAME
    if project.exists():  # with whatever the user has done to it since
        log.info("Reopening the demo. Delete %s to start it afresh.", folder)
    else:
        features = _best_features(progress)
        create_project(project.parent, make_demo(folder), Settings(features=features))
        notice += f" {_OFFLINE}" if features == "dct" else ""
    return app.open(project, notice=notice)


def _write(folder: Path, overwrite: bool, progress: Progress) -> None:
    images, tags, bank_file = folder / "images", folder / "tags.csv", folder / "bank.npz"
    for path in (
        tags,
        bank_file,
        folder / "boxes.csv",
        images / _PHANTOM,
        folder / "overlays" / "phantom.jpg",
        *(folder / part / name for part in ("images", "overlays") for name in _NAMES),
    ):
        check_output(path, overwrite=overwrite)
    log.info(_COMPOSED)
    features = _best_features(progress)
    make_demo(folder)
    bank = train(images, bank_file, tags=tags, features=features, overwrite=overwrite, progress=progress)
    pictures = {name: images / name for name in _NAMES}
    for image, mask in write_masks(
        bank, pictures, folder / "masks", overwrite=overwrite, progress=progress
    ).items():
        # On grey, so that every colour in the overlay is a class.
        grey = Picture(read_image(image).pixels.mean(axis=2))
        tinted = overlay(to_rgb(grey), read_image(mask, indices=True).pixels, bank.classes)
        _save(Image.fromarray(tinted), folder / "overlays" / image.name)
    _outline_phantom(folder, overwrite, progress)
    log.info("Wrote images/, tags.csv, boxes.csv, bank.npz, masks/, tumor/ and overlays/ in %s", folder)


def _outline_phantom(folder: Path, overwrite: bool, progress: Progress) -> None:
    scan = folder / "images" / _PHANTOM
    written = segment_tumor(
        scan, folder / "tumor", boxes=folder / "boxes.csv", overwrite=overwrite, progress=progress
    )
    geometry = read_volume(scan).geometry
    planes = geometry.slices(read_image(written[scan]).pixels)
    widest = int(np.count_nonzero(planes, axis=(1, 2)).argmax())
    tinted = geometry.views[0].shown(overlay(read_slice(scan, widest), planes[widest], PARTS))
    _save(Image.fromarray(tinted.repeat(4, axis=0).repeat(4, axis=1)), folder / "overlays" / "phantom.jpg")


def _best_features(progress: Progress) -> FeatureKind:
    try:
        fetch_weights(None, progress)
    except WeightsUnavailable:
        log.warning(_OFFLINE)
        return "dct"
    return "deep"


def _save(picture: Image.Image, path: Path) -> None:
    with replacing(path) as file:
        picture.save(file, "JPEG", quality=92)
