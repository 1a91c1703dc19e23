"""A float TIFF with a channel for each class, in the order of `classes.csv`."""

from typing import BinaryIO

import numpy as np

from tagseg.arrays import UNLABELLED, Floats
from tagseg.errors import TagSegError
from tagseg.formats.writers.format import Format, Result, Writer
from tagseg.formats.writers.masks import class_legend
from tagseg.images import MASK_MARK, resized


def _write(file: BinaryIO, result: Result) -> None:
    import tifffile

    metadata = {"axes": "CYX", "software": MASK_MARK}
    tifffile.imwrite(file, _planes(result), imagej=True, compression="zlib", metadata=metadata)


def _planes(result: Result) -> Floats:
    channels = np.zeros(UNLABELLED + 1, np.uint16)  # a class that has been deleted counts as background
    channels[[label.id for label in result.classes]] = range(len(result.classes))
    winners = channels[result.mask][None]
    planes = np.zeros((len(result.classes), *result.mask.shape), np.float32)
    if result.origin == "accepted":
        np.put_along_axis(planes, winners, 1, axis=0)
        return planes
    if not result.chances:
        raise TagSegError(f"{result.source}: a tumor outline has no probabilities. Use another format.")
    for class_id, chances in result.chances().items():
        planes[channels[class_id]] += resized(chances, result.mask.shape)
    # The mask is enlarged along the picture's edges, so beside a boundary it may overrule the smooth maps.
    # There its class draws level with the leader, and a little ahead.
    np.put_along_axis(planes, winners, 1.001 * planes.max(axis=0, keepdims=True), axis=0)
    planes /= planes.sum(axis=0)
    return planes


PROBABILITIES = Format(
    "Probabilities (TIFF)", {"picture": Writer(".probabilities.tif", _write)}, class_legend
)
