"""What is known of one pixel, as a line of text."""

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg_app.current.review import Review
from tagseg_app.current.subject import Voxel

_MOST_VALUES = 6


def describe(review: Review, voxel: Voxel) -> str:
    """Its position from 0, its value as the file has it, its class, and how sure that is."""
    subject = review.subject
    assert subject
    if subject.source:  # its values are not at hand
        place = f"x {voxel[1] * subject.step}, y {voxel[0] * subject.step}"
        return "  ·  ".join(filter(None, (place, _class_at(review, voxel))))
    place = f"voxel {', '.join(map(str, voxel))}" if review.is_volume else f"x {voxel[1]}, y {voxel[0]}"
    pixels = subject.scan.voxels if subject.scan and subject.native is None else subject.native
    assert pixels is not None
    values = np.atleast_1d(pixels[voxel]).tolist()
    shown = [f"{each:.6g}" if isinstance(each, float) else str(int(each)) for each in values[:_MOST_VALUES]]
    value = " ".join(shown) + " …" * (len(values) > _MOST_VALUES)
    return "  ·  ".join(filter(None, (place, value, _class_at(review, voxel))))


def _class_at(review: Review, voxel: Voxel) -> str:
    names = {each.id: each.name for each in review.outliner.classes}
    strokes, mask, maps = review.strokes, review.mask, review.maps
    if mask is not None and mask is review.accepted:
        return f"{names.get(int(mask[voxel]), names[0])}, accepted"
    if strokes is not None and strokes[voxel] != UNLABELLED:
        return f"{names.get(int(strokes[voxel]), names[0])}, painted"
    if mask is None or review.subject is None:
        return ""
    name, first = names.get(int(mask[voxel]), names[0]), review.subject.planes[0]
    if maps and (first.normal is None or voxel[first.normal] == review.viewpoint.index):
        return f"{name}, {maps.confidence_at(*first.in_slice(voxel)):.0%} sure"
    return name if review.is_whole or review.sweeper.is_done else ""
