"""`tags.csv`: the classes in each image."""

import numpy as np

from tagseg.formats.writers.format import Result, Rows, table
from tagseg.tiles import TiledLabels


def _rows(result: Result) -> Rows:
    labels = result.labels
    present = labels.classes if isinstance(labels, TiledLabels) else set(np.unique(labels).tolist())
    names = [label.name for label in result.classes[1:] if label.id in present]
    return [(result.name, ";".join(names) or result.classes[0].name)]


TAGS = table(
    "Tags (CSV)",
    "tags.csv",
    ("image", "tags"),
    _rows,
    "it says which classes are in an image, but not where",
    ["huge"],
)
