"""A folder of results, in any export format, that mirrors a folder of images."""

import hashlib
import posixpath
import threading
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from tagseg.arrays import Labels
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import Skip, TagSegError, stop
from tagseg.files import replacing
from tagseg.formats.export_record import RECORD, RECORD_HEADER, STATE, Entry, Journal, record
from tagseg.formats.names import folded, without_extension
from tagseg.formats.outputs import WouldReplace, check_output
from tagseg.formats.writers import EXPORT_FORMATS
from tagseg.formats.writers.format import Chances, Origin, Result, Writer
from tagseg.formats.writers.masks import NIFTI_WRITER
from tagseg.images import NIFTI_SUFFIXES, container_of, is_image_name, is_mask, large_picture, read_geometry
from tagseg.parallel import behind
from tagseg.tiles import TiledLabels

_BYTES_A_PIXEL = 48  # with the source picture or the probabilities, which some formats need
_ADVICE = "Use --overwrite to replace earlier masks or --resume to keep them"


class MaskFolder:
    """Plans every file, and refuses a plan that would lose anything, before it writes the first.

    `images` maps relative POSIX names to source files, of which `only` may choose some. `model` is the
    content of whatever makes the masks, or None for boxes alone, after which any model may resume.
    `overwrite` replaces earlier output; `resume` keeps it, and leaves its images out of `pending`. `skip`
    hears of each image that this format can't hold. Leaving a `with` block writes the files that cover all
    the images.
    """

    def __init__(
        self,
        folder: Path,
        images: Mapping[str, Path],
        classes: Iterable[LabelClass],
        *,
        format: str = "auto",
        only: Collection[str] | None = None,
        model: bytes | None = b"",
        overwrite: bool = False,
        resume: bool = False,
        skip: Skip = stop,
    ) -> None:
        self._key = "png" if format == "auto" else format
        if self._key not in EXPORT_FORMATS:
            raise TagSegError(
                f'"{format}" is not a mask format. Choose from: auto, {", ".join(EXPORT_FORMATS)}.'
            )
        if overwrite and resume:
            raise TagSegError("--overwrite replaces earlier masks and --resume keeps them. Choose one.")
        self._folder, self._images, self._format = folder, images, EXPORT_FORMATS[self._key]
        self._classes = (BACKGROUND, *(label for label in classes if label.id != BACKGROUND.id))
        self._model = hashlib.sha256(model).hexdigest()[:16] if model is not None else ""
        self._overwrite, self._resume = overwrite, resume
        chosen = images if only is None else {name: images[name] for name in only}
        self._writers = _writers(chosen, format, skip)
        if single := self._format.single:
            self._files = {name: f"{STATE}/{self._key}/{_digest(name)}" for name in self._writers}
            self.paths = dict.fromkeys(self._writers, folder / single.name)
        else:
            self._files = _mask_names(images, self._writers)
            self.paths = {name: folder / file for name, file in self._files.items()}
        for path in set(self.paths.values()):
            check_output(path, overwrite=True)
        _protect(images.values(), self.paths.values())

        self._journal, self._written = Journal(folder), set[str]()
        self._check_none_left_over(images.keys() - chosen.keys())
        kept = self._kept() if resume else set()
        self.pending = [name for name, file in self._files.items() if (name, file) not in kept]
        self._legend = {
            folder / name: content
            for name, content in self._format.legend(self._classes).items()
            if not ((folder / name).is_file() and (folder / name).read_bytes() == content)
        }
        self._check_replacements()
        self._starting, self._has_started = threading.Lock(), False

    def write(
        self, name: str, mask: Labels | TiledLabels, origin: Origin = "predicted", chances: Chances = None
    ) -> Path:
        with self._starting:
            self._start()
        entry = Entry(name, self._files[name], self._key, origin, self._model)
        result = Result(name, self._images[name], self.paths[name], mask, self._classes, origin, chances)
        with replacing(self._folder / entry.file) as file:
            self._writers[name].write(file, result)
            self._journal.add(replace(entry, origin=""))
        self._journal.add(entry)
        self._written.add(name)
        return self.paths[name]

    def write_all(
        self, results: Iterable[tuple[str, Labels | TiledLabels, Origin, Chances]], skip: Skip
    ) -> Generator[str]:
        """`write` each, on other threads, while the next are being made. Yields the names written."""
        for (name, *_), _ in behind(
            lambda result: self.write(*result),
            results,
            failed=lambda result, error: skip(self._images[result[0]], error),
            memory=lambda result: _BYTES_A_PIXEL * result[1].size,
        ):
            yield name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if self._written:
            self._journal = Journal(self._folder)  # another run may have added to it
            self._journal.arrange(self._images)
        single, finished = self._format.single, self._journal.finished()
        own = [each for each in finished if each.format == self._key]
        if not (self._written or (self._resume and own)) or (failure and single):
            return
        if single:
            with replacing(self._folder / single.name) as file:
                single.join(file, ((self._folder / each.file).read_bytes() for each in own), self._classes)
        if self._format.index:
            listed = (each.file for each in own if each.image in self._written or not self._overwrite)
            stems = "".join(f"{without_extension(file.partition('/')[2])}\n" for file in listed)
            _save(self._folder / self._format.index, stems.encode(errors="surrogateescape"))
        shown = (each for each in map(_as_shown, finished) if (self._folder / each.file).is_file())
        _save(self._folder / RECORD, record(shown))

    def _start(self) -> None:
        while self._legend:  # first, so that an interrupted run leaves masks that can be read
            _save(*self._legend.popitem())
        if self._format.single and not (self._resume or self._has_started):
            for part in (self._folder / STATE / self._key).glob("*"):
                part.unlink()
        self._has_started = True

    def _check_none_left_over(self, unwanted: Collection[str]) -> None:
        """Earlier predictions would pass for part of an export of accepted masks."""
        if self._format.single and not self._resume:
            return
        for each in self._journal.finished():
            if each.format == self._key and each.image in unwanted:
                raise TagSegError(
                    f"{self._folder}: holds an earlier mask of {each.image}, which this export leaves out. "
                    "Choose another folder."
                )

    def _kept(self) -> set[tuple[str, str]]:
        planned = set(self._files.values())
        earlier = [
            each for each in self._journal.finished() if each.format == self._key or each.file in planned
        ]
        if any(each.model not in ("", self._model) for each in earlier):
            raise TagSegError(
                f"{self._folder}: was begun with another bank, model or state of the project, so it can't be "
                "resumed. Use --overwrite to start again, or choose another folder."
            )
        return {(each.image, each.file) for each in earlier}

    def _check_replacements(self) -> None:
        ours = {_as_shown(each).file: each for each in self._journal.entries.values()}
        for name in self.pending:
            path = self.paths[name]
            if not self._resume:
                check_output(path, overwrite=self._overwrite, advice=_ADVICE)
            elif path.exists():
                entry = ours.get(path.relative_to(self._folder).as_posix())
                if not (entry and (self._format.single or entry.image == name)):
                    raise WouldReplace(
                        f"{path}: is not a TagSeg mask of this run. Remove it, or use --overwrite."
                    )
        for path in self._legend:
            advice = "It lists other classes. Use --overwrite to replace it"
            check_output(path, overwrite=self._overwrite, advice=advice)
        if self._format.index:
            is_ours = any(each.format == self._key for each in ours.values())
            check_output(self._folder / self._format.index, overwrite=self._overwrite or is_ours)
        path = self._folder / RECORD
        is_ours = path.is_file() and path.read_bytes().startswith(RECORD_HEADER)
        check_output(path, overwrite=self._overwrite or is_ours)


def _as_shown(entry: Entry) -> Entry:
    """A part goes by the name of the file that it is joined into."""
    single = EXPORT_FORMATS[entry.format].single if entry.format in EXPORT_FORMATS else None
    return replace(entry, file=single.name) if single else entry


def _digest(name: str) -> str:
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:32]


def _save(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _writers(images: Mapping[str, Path], format: str, skip: Skip) -> dict[str, Writer]:
    formats = {}
    for name, path in images.items():
        kind = container_of(path)
        with suppress(TagSegError):  # reported when the image is read
            kind = kind if kind and read_geometry(path) else None
        is_huge = (large := large_picture(path)) is not None and large.is_huge
        key = format if format != "auto" else "tiff" if is_huge else "png"
        if chosen := EXPORT_FORMATS[key].writers.get("huge" if is_huge else kind or "picture"):
            formats[name] = chosen
        elif is_huge:
            skip(
                path,
                TagSegError(f"{path}: is too large for {format}, which needs it whole. Use tiff or png."),
            )
        else:
            cause = (
                "is not a DICOM series, which {} needs"
                if format == "dicom-seg"
                else "is a volume, which {} can't hold"
            )
            skip(path, TagSegError(f"{path}: {cause.format(format)}. Use another format."))
    return formats


def _mask_names(images: Mapping[str, Path], formats: Mapping[str, Writer]) -> dict[str, str]:
    """`x.jpg` gives `x.png`, or `x.jpg.png` if another image has the same stem. A NIfTI keeps its name."""
    stems = Counter(folded(without_extension(name)) for name in images)
    masks, owners = {}, dict[str, str]()
    for name, format in formats.items():
        stem = without_extension(name)
        masks[name] = (
            posixpath.join(format.folder, stem if stems[folded(stem)] == 1 else name) + format.suffix
        )
        if format is NIFTI_WRITER and name.lower().endswith(NIFTI_SUFFIXES):
            masks[name] = name
        if (other := owners.setdefault(folded(masks[name]), name)) != name:
            raise TagSegError(
                f"{images[name]}: its mask would collide with that of {other} on a disk that ignores case. "
                "Rename one of them."
            )
    return masks


def _protect(images: Collection[Path], masks: Iterable[Path]) -> None:
    """Among source images only our own masks may be replaced: the rest may be images outside this batch."""
    folders = {path.parent for path in images} | {
        path.resolve().parent for path in images if path.is_symlink()
    }
    guarded = {folded(str(folder.resolve())) for folder in folders}
    for path in masks:
        is_image = is_image_name(path.name) and path.exists() and not is_mask(path)
        if is_image and folded(str(path.parent.resolve())) in guarded:
            raise TagSegError(f"{path}: is an image, and a mask would replace it. Choose another folder.")
