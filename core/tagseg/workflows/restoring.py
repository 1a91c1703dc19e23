"""From damaged pictures to a folder of restored ones."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tagseg.arrays import Flags
from tagseg.errors import Skip, TagSegError, stop
from tagseg.files import replacing
from tagseg.formats.names import folded, without_extension
from tagseg.formats.outputs import WouldReplace, check_output
from tagseg.formats.png import save_marked
from tagseg.formats.restored import check_spared, restored_suffix, stamp_of, write_restored
from tagseg.images import find_images, fingerprint, read_image, relative_name
from tagseg.images.shapes import decoding_memory
from tagseg.parallel import checkpoint, each
from tagseg.progress import Progress, silent
from tagseg.restoration.atom_sheet import atom_sheet
from tagseg.restoration.library import read_lessons
from tagseg.restoration.patches import light
from tagseg.restoration.recipe import BEST_METHOD, Job, Method, Projection, Recipe
from tagseg.restoration.restorer import Restorer
from tagseg.workflows.inputs import named_images

_OPTIONS = {"denoise": {"noise", "strength"}, "fill": {"mask"}, "recover": {"share", "snr", "projection"}}
_WORKING_MEMORY = 100 << 20
_LOSSY = (".avif", ".heic", ".heif", ".jfif", ".jpe", ".jpeg", ".jpg", ".webp")
_ADVICE = "Use --overwrite to replace earlier pictures or --resume to keep them"


@dataclass(frozen=True)
class RestoredFile:
    path: Path
    summary: str
    noise: float | None
    """After denoising: the level that was given or estimated."""
    psnr: float | None
    """After recovery: against the source, in decibels."""


def restore(
    images: str | Path,
    output: str | Path,
    *,
    job: Job = "denoise",
    method: Method | None = None,
    noise: float | None = None,
    strength: float | None = None,
    mask: str | Path | None = None,
    share: float | None = None,
    snr: float | None = None,
    projection: Projection | None = None,
    learn_from: str | Path | None = None,
    atoms: bool = False,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[Path, RestoredFile]:
    """Write a restored copy of each image into the folder `output`. Returns what was written, by image.

    `Recipe` explains the numbers. `mask` is an image, or a folder of them named after the images, that is
    black but for the pixels to fill in. `atoms` also draws each dictionary, as `NAME.atoms.png`.
    """
    options = {"noise": noise, "strength": strength, "share": share, "snr": snr, "projection": projection}
    recipe = _recipe(job, method, options | {"mask": mask})
    if overwrite and resume:
        raise TagSegError("--overwrite replaces earlier pictures and --resume keeps them. Choose one.")
    output = Path(output)
    sources = _sources(Path(images), output)
    masks = _Masks(Path(mask)) if mask else None
    teachers = teachers_in(learn_from)
    others = [*(masks.files if masks else []), *teachers]
    stamp = stamp_for(recipe, others)
    targets = _targets(sources, output)
    sheets = {name: path.with_suffix(".atoms.png") for name, path in targets.items() if atoms}
    planned = [*targets.values(), *sheets.values()]
    _check_distinct(planned)
    check_spared([*sources.values(), *others], planned)
    pending = [name for name, path in targets.items() if not (resume and _is_done(path, stamp))]
    for path in (plan[name] for name in pending for plan in (targets, sheets) if name in plan):
        check_output(path, overwrite=overwrite or resume, advice=_ADVICE)

    lessons = read_lessons(teachers, progress=progress, skip=skip) if teachers and pending else None
    restorer = Restorer(recipe, lessons)

    # One picture reports its own stages, which a thread of the batch may not do to the caller.
    stage = [("Restoring", 0, 1)]

    def report(*now: Any) -> None:
        stage[0] = now
        checkpoint()

    def write(name: str) -> RestoredFile:
        source = sources[name]
        picture = read_image(source)
        with about(source):
            marked = masks.of(name, picture.shape) if masks and not picture.geometry else None
            study = restorer.study(picture, marked, report)
            restored = restorer.apply(study, picture, marked, report)
        if atoms:
            with replacing(sheets[name]) as file:
                save_marked(file, Image.fromarray(atom_sheet(study.dictionary.atoms_)))
        write_restored(targets[name], restored.picture, stamp, source)
        return RestoredFile(targets[name], restored.summary, restored.noise, restored.psnr)

    written = each(
        write,
        pending,
        stage="Restoring",
        progress=lambda *batch: progress(*(stage[0] if batch[1:] == (0, 1) else batch)),
        failed=lambda name, error: skip(sources[name], error),
        memory=lambda name: _WORKING_MEMORY + 3 * decoding_memory(sources[name]),
    )
    return {sources[name]: file for name, file in written}


def teachers_in(folder: str | Path | None) -> list[Path]:
    """The pictures to learn from. Restored copies among them would teach the dictionary its own output."""
    paths = list(named_images(Path(folder)).values()) if folder else []
    return [path for path in paths if not stamp_of(path)] or paths


@contextmanager
def about(source: Path) -> Iterator[None]:
    """Put a picture's name before the errors of its restoration."""
    try:
        yield
    except TagSegError as error:
        raise TagSegError(f"{source}: {error}") from None


def read_mask(path: Path, shape: tuple[int, ...]) -> Flags:
    """Whatever is neither black nor transparent. The errors are about the picture that has this `shape`."""
    try:
        picture = read_image(path)
    except TagSegError as error:
        raise TagSegError(f"its mask {error}") from None
    if picture.shape != shape:
        ours, its = (" x ".join(map(str, each[::-1])) for each in (shape, picture.shape))
        raise TagSegError(f"is {ours} pixels, but its mask {path} is {its}. Give a mask of the same size.")
    values = light(picture).max(axis=2)
    marked = values > (values.max() / 2 if path.suffix.lower() in _LOSSY else 0)
    if picture.has_alpha and not (opaque := picture.pixels[..., -1] > 0).all():
        return np.asarray(marked & opaque if (marked & opaque).any() else opaque)  # or black strokes
    return np.asarray(marked)


class _Masks:
    """One mask for every image, or a folder of them, matched by relative name less extension."""

    def __init__(self, root: Path) -> None:
        self._root, self.files = root, find_images(root, masks=True)
        self._named = defaultdict(list)
        for path in self.files:
            self._named[folded(without_extension(relative_name(path, root)))].append(path)

    def of(self, name: str, shape: tuple[int, ...]) -> Flags:
        named = self._named.get(folded(name)) or self._named.get(folded(without_extension(name)), [])
        found = self.files if self._root.is_file() else named
        if len(found) != 1:
            raise TagSegError(f"needs one mask of its name in {self._root}, and there are {len(found)}.")
        return read_mask(found[0], shape)


def _recipe(job: Job, method: Method | None, options: dict[str, Any]) -> Recipe:
    given = {name: value for name, value in options.items() if value is not None}
    numbers = {name: value for name, value in given.items() if name != "mask"}
    recipe = Recipe(job, method or BEST_METHOD.get(job, "robust"), **numbers)
    for other, names in _OPTIONS.items():
        if other != job and (strays := sorted(names & given.keys())):
            raise TagSegError(f"--{strays[0]} belongs to --job {other}, and this job is {job}.")
    return recipe


def _sources(root: Path, output: Path) -> dict[str, Path]:
    """Where the output lies among the images, the results of an earlier run are not restored again."""
    images, place = named_images(root), output.resolve()
    if root.is_dir() and place.is_relative_to(root.resolve()):
        earlier = {name for name, path in images.items() if path.resolve().is_relative_to(place)}
        fresh = {name: path for name, path in images.items() if not (name in earlier and stamp_of(path))}
        return fresh or images
    return images


def _targets(sources: Mapping[str, Path], output: Path) -> dict[str, Path]:
    """`x.jpg` gives `x.png`, or `x.jpg.png` if another image has the same stem."""
    stems = {name: without_extension(name) for name in sources}
    uses = Counter(map(folded, stems.values()))
    return {
        name: output / ((stem if uses[folded(stem)] == 1 else name) + restored_suffix(sources[name]))
        for name, stem in stems.items()
    }


def _check_distinct(paths: list[Path]) -> None:
    [(name, uses)] = Counter(folded(str(path)) for path in paths).most_common(1)
    if uses > 1:
        raise TagSegError(
            f"{name}: two results would have this name, but for case. Rename one of the images."
        )


def _is_done(path: Path, stamp: str) -> bool:
    if path.is_file() and stamp_of(path) != stamp:
        raise WouldReplace(f"{path}: was not restored with these settings. Remove it, or use --overwrite.")
    return path.is_file()


def stamp_for(recipe: Recipe, inputs: list[Path]) -> str:
    """What a copy records of how it was made. The `inputs` are masks and pictures to learn from."""
    digest = hashlib.sha256(repr([float(v) if isinstance(v, Real) else v for v in astuple(recipe)]).encode())
    for path in inputs:
        with suppress(TagSegError):  # reported when it is read
            digest.update(fingerprint(path).encode())
    return digest.hexdigest()[:16]
