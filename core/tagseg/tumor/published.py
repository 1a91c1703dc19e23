"""The three methods of Thiagarajan et al., "Kernel sparse models for automated tumor segmentation", 2013.

    ksca      codes in the product of an intensity and a locality kernel, then a linear SVM
    spectral  codes in the intensity kernel, an SVM, then spectral clustering of what it detects
    kscsa     in the user's box, whichever of a tumor and a normal dictionary codes a voxel better

Each judges a voxel by its intensity and position alone. So a model is a table of scores over those, with
axes (intensity, i, j, k), and segmenting interpolates in it. A slice is a volume that is one voxel deep.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import find_objects, map_coordinates

from tagseg.arrays import Arrays, Flags, Floats, Indices, Labels
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent
from tagseg.tumor.frame import extent, overlap, padded, whole
from tagseg.tumor.published_tables import Samples, dictionary_tables, svm_tables
from tagseg.tumor.scan import Box, Case, Scan
from tagseg.tumor.spectral import densest_cluster

_SAMPLES = 8000
"""Drawn round the tumors, and as many again from whole heads."""
_WHITE = 4
"""Intensity 1 is this many times that of typical tissue."""
_AIR = 0.15 / _WHITE
_MARGIN = 0.15
_LOCALITY_NODES = 9
_CUT_IN_BOX, _CUT_ANYWHERE = 0.001, 0.03


def fit(cases: Sequence[Case], ids: Sequence[int], method: str, progress: Progress = silent) -> Arrays:
    """`ids[0]` is the background. Voxels whose label is not among `ids` are ignored."""
    rng = np.random.default_rng(0)
    drawn, largest = [], np.ones(3, int)
    for done, case in enumerate(cases):
        progress("Sampling scans", done, len(cases))
        drawn.append(_draw(case, ids, -(-_SAMPLES // len(cases)), rng))
        largest = np.maximum(largest, np.atleast_3d(case.labels).shape)
    if {bool(index) for some in drawn for index in np.unique(some.classes)} != {False, True}:
        raise TagSegError("Training needs both tumor and normal tissue. Add masks that show each.")
    samples = Samples(*map(np.concatenate, zip(*drawn, strict=True)))
    if method == "kscsa":
        return dictionary_tables(samples, rng)
    nodes = np.where((largest > 1) & (method == "ksca"), _LOCALITY_NODES, 1)
    return svm_tables(samples, nodes, rng, progress)


def apply(
    arrays: Arrays,
    scan: Scan,
    boxes: Sequence[Box],
    ids: Sequence[int],
    method: str,
    progress: Progress = silent,
) -> Labels:
    """Label the voxels in the boxes or, with none, in the whole scan. Air is never tumor."""
    if method == "kscsa" and not boxes:
        raise TagSegError("The kscsa method works inside a box. Draw one round the tumor.")
    intensity = _intensity(scan)
    head = intensity > _AIR
    labels = np.full(intensity.shape, ids[0], np.uint16)
    part_ids = np.asarray(ids)[arrays["part_classes"]]
    for done, box in enumerate(boxes or [None]):
        progress("Outlining", done, len(boxes) or 1)
        voxels = np.flatnonzero(head & _inside(box, head.shape) if box else head)
        points = _points(intensity, voxels)
        found = np.flatnonzero(_look_up(arrays["in_box" if box else "anywhere"], points) > 0)
        if method == "spectral" and len(found):
            places = np.column_stack(np.unravel_index(voxels[found], labels.shape)) * scan.spacing
            side = np.multiply(labels[box or ...].shape, scan.spacing).max()
            found = found[densest_cluster(places, side, _CUT_IN_BOX if box else _CUT_ANYWHERE)]
        scores = [_look_up(table, points[found]) for table in arrays["parts"]]
        labels.flat[voxels[found]] = part_ids[np.argmax(scores, axis=0)]
    return labels


def check(arrays: Arrays, class_count: int, method: str) -> None:
    """Raise ValueError unless `apply` can use these arrays. `class_count` includes the background."""
    searches = {"in_box"} if method == "kscsa" else {"in_box", "anywhere"}
    if set(arrays) != {"parts", "part_classes", *searches}:
        raise ValueError(f"not the arrays of a {method} model")
    parts, classes = arrays["parts"], arrays["part_classes"]
    if not (
        parts.ndim == 5
        and parts.size
        and all(arrays[name].shape == parts.shape[1:] for name in searches)
        and all(arrays[name].dtype == np.float32 for name in ("parts", *searches))
        and classes.shape == parts.shape[:1]
        and classes.dtype.kind == "i"
        and ((classes > 0) & (classes < class_count)).all()
    ):
        raise ValueError("the tables don't fit each other, or the classes")


def _intensity(scan: Scan) -> Floats:
    """In [0, 1], and the same whatever the scanner's gain and offset."""
    voxels = scan.voxels
    black = np.quantile(voxels, 0.01)
    tissue = voxels[voxels > max(black, voxels.mean())]
    scale = _WHITE * (np.median(tissue) - black) if len(tissue) else 1
    return np.asarray(np.clip((voxels - black) / scale, 0, 1), np.float32)


def _inside(box: Box, shape: tuple[int, ...]) -> Flags:
    inside = np.zeros(shape, bool)
    inside[box] = True
    return inside


def _points(intensity: Floats, voxels: Indices) -> Floats:
    """A row of (intensity, i, j, k), all in [0, 1], for each flat index."""
    shape = np.atleast_3d(intensity).shape
    points = np.empty((len(voxels), 4), np.float32)
    points[:, 0] = intensity.flat[voxels]
    for axis, index in enumerate(np.unravel_index(voxels, shape)):
        points[:, 1 + axis] = (index + 0.5) / shape[axis]
    return points


def _look_up(table: Floats, points: Floats) -> Floats:
    last = np.array(table.shape, np.float32) - 1
    return np.asarray(map_coordinates(table, (points * last).T, order=1, mode="nearest"))


def _draw(case: Case, ids: Sequence[int], count: int, rng: np.random.Generator) -> Samples:
    """The box is made from the mask, so that cases need none and nobody's way of drawing one is learned."""
    intensity, known = _intensity(case.scan), np.isin(case.labels, ids)
    near = np.zeros(known.shape, bool)
    for tight in find_objects((known & (case.labels != ids[0])).view(np.uint8)):
        loose = padded(tight, (1 + round(_MARGIN * extent(side)) for side in tight))
        near[overlap(loose, whole(near.shape))] = True
    pools = (np.flatnonzero(known & region) for region in (near, intensity > _AIR))
    boxed, anywhere = (rng.choice(pool, min(count, len(pool)), replace=False) for pool in pools)
    voxels = np.concatenate([boxed, anywhere])
    classes = (case.labels.flat[voxels][:, None] == np.asarray(ids)).argmax(axis=1)
    return Samples(_points(intensity, voxels), classes, np.arange(len(voxels)) < len(boxed))
