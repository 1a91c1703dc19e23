import numpy as np
import pytest

from tagseg.arrays import UNLABELLED
from tagseg.classes import LabelClass
from tagseg.segmentation import Example, PixelLabels, Settings, predict, train_bank


class Lab:
    """The shared synthetic folder, as examples. Stripes are class 1 and dots class 2."""

    classes = (LabelClass(1, "stripes", "#ff0000"), LabelClass(2, "dots", "#0000ff"))

    def __init__(self, folder):
        self.truth = {folder.images / name: truth for name, truth in folder.truth.items()}
        self.paths = list(self.truth)
        self.tagged = [
            Example(folder.images / name, frozenset(map(folder.names.index, tags)))
            for name, tags in folder.tags.items()
        ]

    def train(self, examples=None, **settings):
        return train_bank(examples or self.tagged, self.classes, Settings(**{"features": "dct"} | settings))

    def stroke(self, path, *class_ids):
        """A dab in the middle of each class."""
        from scipy.ndimage import distance_transform_edt

        labels = np.full(self.truth[path].shape, UNLABELLED, np.uint16)
        for class_id in class_ids:
            depth = distance_transform_edt(np.pad(self.truth[path] == class_id, 1))[1:-1, 1:-1]
            labels[depth > 0.6 * depth.max()] = class_id
        return self.labels(labels)

    @staticmethod
    def labels(array):
        return PixelLabels(str(hash(array.tobytes())), lambda: array)

    def iou(self, bank, class_id):
        """On the two images that no test labels."""
        found = np.array([predict(bank, Example(path)).mask == class_id for path in self.paths[10:]])
        true = np.array([self.truth[path] == class_id for path in self.paths[10:]])
        return (found & true).sum() / (found | true).sum()


@pytest.fixture
def lab(tagged_folder):
    return Lab(tagged_folder)
