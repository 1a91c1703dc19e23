"""A folder of masks that mirrors a folder of images."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tagseg.arrays import Labels
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import Skip, TagSegError, stop
from tagseg.files import replacing
from tagseg.formats.class_lists import CLASS_TABLE, class_table
from tagseg.formats.dicom_seg import write_dicom_seg
from tagseg.formats.names import folded, without_extension
from tagseg.formats.outputs import check_output
from tagseg.formats.png import write_png
from tagseg.formats.volumes import write_nifti, write_tiff
from tagseg.images import NIFTI_SUFFIXES, container_of, is_mask, read_geometry


@dataclass(frozen=True)
class MaskFormat:
    suffix: str
    write: Callable[[BinaryIO, Labels, Sequence[LabelClass], Path], None]
    """Its last argument is the source image."""


_PNG, _NIFTI = MaskFormat(".png", write_png), MaskFormat(".nii.gz", write_nifti)
_LIKE_THE_SOURCE = {"picture": _PNG, "nifti": _NIFTI, "dicom": _NIFTI, "tiff": MaskFormat(".tif", write_tiff)}

MASK_FORMATS = {
    "auto": _LIKE_THE_SOURCE,
    "png": _LIKE_THE_SOURCE,
    "nifti": _LIKE_THE_SOURCE | {"tiff": _NIFTI},
    "dicom-seg": {"dicom": MaskFormat(".seg.dcm", write_dicom_seg)},
}
"""What each choice writes for a picture, and for each kind of volume."""


class MaskFolder:
    """Plans every file, and refuses a plan that would lose anything, before it writes the first.

    `images` maps relative POSIX names to source files. `overwrite` replaces earlier output; `resume` keeps
    it, and leaves its images out of `pending`. `skip` hears of each image whose mask can't be made in
    this format.
    """

    def __init__(
        self,
        folder: Path,
        images: Mapping[str, Path],
        classes: Iterable[LabelClass],
        *,
        format: str = "auto",
        overwrite: bool = False,
        resume: bool = False,
        skip: Skip = stop,
    ) -> None:
        if format not in MASK_FORMATS:
            raise TagSegError(f'"{format}" is not a mask format. Choose from: {", ".join(MASK_FORMATS)}.')
        if overwrite and resume:
            raise TagSegError("--overwrite replaces earlier masks and --resume keeps them. Choose one.")
        self._images, self._formats = images, _formats(images, format, skip)
        self._classes = (BACKGROUND, *(label for label in classes if label.id != BACKGROUND.id))
        self._table = folder / CLASS_TABLE
        self.paths = {name: folder / mask for name, mask in _mask_names(images, self._formats).items()}

        advice = "Use --overwrite to replace earlier masks or --resume to keep them"
        for path in self.paths.values():
            check_output(path, overwrite=True)
        _protect(images.values(), self.paths.values())
        self.pending = [name for name, path in self.paths.items() if not (resume and is_mask(path))]
        for name in self.pending:
            if resume and self.paths[name].exists():
                raise TagSegError(f"{self.paths[name]}: is not a TagSeg mask. Remove it, or use --overwrite.")
            check_output(self.paths[name], overwrite=overwrite, advice=advice)
        self._has_table = self._table.is_file() and self._table.read_bytes() == class_table(self._classes)
        if not self._has_table:
            advice = "It lists other classes. Use --overwrite to replace it"
            check_output(self._table, overwrite=overwrite, advice=advice)

    def write(self, name: str, mask: Labels) -> Path:
        if not self._has_table:  # first, so that an interrupted run leaves masks that can be read
            with replacing(self._table) as file:
                file.write(class_table(self._classes))
            self._has_table = True
        with replacing(self.paths[name]) as file:
            self._formats[name].write(file, mask, self._classes, self._images[name])
        return self.paths[name]


def _formats(images: Mapping[str, Path], format: str, skip: Skip) -> dict[str, MaskFormat]:
    formats = {}
    for name, path in images.items():
        try:
            kind = container_of(path) if read_geometry(path) else None
        except TagSegError:  # reported when the image is read
            kind = container_of(path)
        if chosen := MASK_FORMATS[format].get(kind or "picture"):
            formats[name] = chosen
        else:
            skip(
                path, TagSegError(f"{path}: is not a DICOM series, which {format} needs. Use another format.")
            )
    return formats


def _mask_names(images: Mapping[str, Path], formats: Mapping[str, MaskFormat]) -> dict[str, str]:
    """`x.jpg` gives `x.png`, or `x.jpg.png` if another image has the same stem. A NIfTI keeps its name."""
    stems = Counter(folded(without_extension(name)) for name in images)
    masks, owners = {}, dict[str, str]()
    for name, format in formats.items():
        stem = without_extension(name)
        masks[name] = (stem if stems[folded(stem)] == 1 else name) + format.suffix
        if format is _NIFTI and name.lower().endswith(NIFTI_SUFFIXES):
            masks[name] = name
        if (other := owners.setdefault(folded(masks[name]), name)) != name:
            raise TagSegError(
                f"{images[name]}: its mask would collide with that of {other} on a disk that ignores case. "
                "Rename one of them."
            )
    return masks


def _protect(images: Iterable[Path], masks: Iterable[Path]) -> None:
    """Among source images only our own masks may be replaced: the rest may be images outside this batch."""
    folders = {folder for path in images for folder in (path.parent.resolve(), path.resolve().parent)}
    guarded = {folded(str(folder)) for folder in folders}
    for path in masks:
        if path.exists() and folded(str(path.parent.resolve())) in guarded and not is_mask(path):
            raise TagSegError(f"{path}: is an image, and a mask would replace it. Choose another folder.")
