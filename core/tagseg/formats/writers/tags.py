"""`tags.csv`: the classes in each image."""

import numpy as np

from tagseg.formats.writers.format import Result, Rows, table


def _rows(result: Result) -> Rows:
    present = set(np.unique(result.mask).tolist())
    names = [label.name for label in result.classes[1:] if label.id in present]
    return [(result.name, ";".join(names) or result.classes[0].name)]


TAGS = table(
    "Tags (CSV)", "tags.csv", ("image", "tags"), _rows, "it says which classes are in an image, but not where"
)
